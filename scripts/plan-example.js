// Makes a repository of examples/gitops, applies examples/gitops.patch, and plans that change. Further arguments go to plan.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "kubedelta-example-"));
const SETTINGS = ["user.name=example", "user.email=example@example.com", "commit.gpgsign=false", "core.hooksPath=none"];
const git = (...args) => execFileSync("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], { cwd });

try {
  cpSync(inProject("examples/gitops"), cwd, { recursive: true });
  git("init", "--quiet", "--initial-branch=main");
  git("remote", "add", "origin", "https://git.example.com/shop.git");
  git("add", "--all");
  git("commit", "--quiet", "--message=Deploy the shop");
  git("apply", inProject("examples/gitops.patch"));
  const args = [
    inProject(process.env.KUBEDELTA_EXAMPLE_RUNNER ?? "dist/cli.cjs"),
    "plan",
    "--base=main",
    "--exit-zero",
    ...process.argv.slice(2),
  ];
  process.exitCode = spawnSync(process.execPath, args, { cwd, stdio: "inherit" }).status ?? 2;
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
