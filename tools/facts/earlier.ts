// `npm run facts:earlier -- 1.33.4`: probes an earlier release, and records how its facts differ from the committed ones.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { recordEarlierRelease } from "./release-edits.js";

for (const version of process.argv.slice(2)) {
  // The generator overwrites the tables that it then reads, so it runs in a copy.
  const copy = mkdtempSync(join(tmpdir(), "kubedelta-facts-"));
  try {
    for (const part of ["src", "test", "tools", "package.json"]) cpSync(part, join(copy, part), { recursive: true });
    symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
    const env = { ...process.env, KUBEDELTA_TEST_KUBERNETES: version };
    execFileSync("npx", ["tsx", "tools/facts/main.ts"], { cwd: copy, env, stdio: "inherit" });
    recordEarlierRelease(copy);
  } finally {
    rmSync(copy, { recursive: true });
  }
}
