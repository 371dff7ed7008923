import { CommanderError } from "commander";
import { KubedeltaError, messageOf, refuseIf } from "../object/errors.js";
import { withKubectlSpelling } from "./flags.js";
import { guardHeap } from "./heap-guard.js";
import { outOfMemory, whyOutgrown } from "./out-of-memory.js";
import { createProgram, inertLines } from "./program.js";
import { noticeShortWrites } from "./terminal.js";

const FAILED = 2;

function reportFailure(cause: unknown): void {
  const outgrown = whyOutgrown(cause);
  const error = outgrown ? new KubedeltaError(outgrown) : cause;
  const debug = process.env.KUBEDELTA_DEBUG === "1";
  const text = debug && error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
  const expected = error instanceof KubedeltaError || (error instanceof Error && "syscall" in error);
  const advice =
    expected || debug ? "" : "\nThis is a bug in kubedelta. Set KUBEDELTA_DEBUG=1 to see where it happened.";
  process.stderr.write(`error: ${inertLines(text)}${advice}\n`);
  process.exitCode = FAILED;
}

// Node's own exit code for a crash is 1, which would read as "something would change".
process.on("uncaughtException", (error) => {
  reportFailure(error);
  process.exit();
});
guardHeap((limit) => {
  reportFailure(new KubedeltaError(outOfMemory(limit)));
  process.exit();
});
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough. A report's exit code is set before it is written, and stands.
  if (error.code !== "EPIPE") reportFailure(new KubedeltaError(`cannot write the output: ${error.message}`));
  process.exit();
});

/** Helm's `--version 1.2.3` would print ours and exit with 0, which reads as "nothing would change". */
function refuseStrayVersion(args: readonly string[]): void {
  const [command = "", ...rest] = args;
  refuseIf(
    !command.startsWith("-") && rest.length > 1 && rest.includes("--version"),
    "--version only prints kubedelta's own version. For that of a chart, give --chart-version",
  );
}

async function main(): Promise<void> {
  noticeShortWrites();
  const args = process.argv.slice(2);
  refuseStrayVersion(args);
  const program = createProgram();
  await program.parseAsync(withKubectlSpelling(args, program), { from: "user" });
}

main().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : FAILED;
  else reportFailure(error);
});
