import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";

/** Makes a new folder the working directory and HOME of one test, with `programs` first on PATH. */
export function enterFolder(programs: string | undefined, files: Record<string, string> = {}) {
  const [before, folder] = [process.cwd(), realpathSync(mkdtempSync(join(tmpdir(), "kubedelta-render-")))];
  onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  mkdirSync(join(folder, "work"));
  process.chdir(join(folder, "work"));
  for (const name of Object.keys(process.env)) if (/^(?:HELM|XDG|GIT|KUBE)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", folder);
  if (programs) vi.stubEnv("PATH", `${programs}${delimiter}${process.env.PATH}`);
  writeFiles(files);
  return folder;
}

export function writeFiles(files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(name), { recursive: true });
    writeFileSync(name, content);
  }
}

export const git = (...args: string[]) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
    encoding: "utf8",
    stdio: "pipe",
  });

export function commitAll() {
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=state");
}

export const configMap = (name: string, data = "{}", metadata = "") =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${metadata && `  ${metadata}\n`}data: ${data}\n`;

export const CHART_YAML = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";
