import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));

/** A folder with these files, and ways to run the built command in it, out of reach of any real kubeconfig. */
export function workspace(files: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "kubedelta-cli-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const spawn = (program: string, args: string[], input = "") =>
    new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
      const env = { PATH: process.env.PATH, HOME: cwd, CI: "true", CLI };
      const child = execFile(program, args, { cwd, env, maxBuffer: 2 ** 28 }, (_, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin.on("error", () => {}).end(input);
    });
  return {
    cwd,
    run: (args: string, input = "") => spawn(process.execPath, [CLI, ...args.split(" ").filter(Boolean)], input),
    /** The command is `"$CLI"` in the script. */
    shell: (script: string) => spawn("bash", ["-o", "pipefail", "-c", script]),
  };
}
