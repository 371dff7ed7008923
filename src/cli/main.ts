import { basename } from "node:path";
import { Command, CommanderError } from "commander";
import { KubedeltaError, messageOf } from "../object/errors.js";
import { inert } from "../render/inert.js";
import { addCompletionCommand } from "./completion.js";
import { addDiffCommand } from "./diff.js";
import { addExplainCommand } from "./explain.js";
import { optionTerm, withKubectlSpelling } from "./flags.js";
import { addLintCommand } from "./lint.js";
import { addRenderCommand } from "./render.js";
import { addServeCommand } from "./serve.js";
import { addSnapshotCommand } from "./snapshot.js";
import { addStatusCommand } from "./status.js";
import { addSyncCommand } from "./sync.js";
import { addUpgradeCommand } from "./upgrade.js";
import { VERSION } from "./version.js";

const FAILED = 2;

function createProgram(): Command {
  const program = new Command(basename(process.argv[1] ?? "") === "kubectl-delta" ? "kubectl delta" : "kubedelta")
    .description(
      "Says what a Kubernetes apply would change, whether a CRD upgrade hurts, and whether a status is true.",
    )
    .version(VERSION, "--version", "print the version")
    .helpOption("-h, --help", "print this help")
    .helpCommand("help [COMMAND]", "print the help of a command")
    .configureHelp({ optionTerm })
    .configureOutput({ outputError: (message, write) => write(inertLines(message)) })
    .showHelpAfterError("Run with --help for usage.")
    .exitOverride();
  addDiffCommand(program);
  addUpgradeCommand(program);
  addStatusCommand(program);
  addLintCommand(program);
  addSyncCommand(program);
  addServeCommand(program);
  addSnapshotCommand(program);
  addRenderCommand(program);
  addExplainCommand(program);
  addCompletionCommand(program);
  return program;
}

function inertLines(text: string): string {
  return text.split("\n").map(inert).join("\n");
}

function reportFailure(error: unknown): void {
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
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough. A report's exit code is set before it is written, and stands.
  if (error.code !== "EPIPE") reportFailure(new KubedeltaError(`cannot write the output: ${error.message}`));
  process.exit();
});

try {
  const program = createProgram();
  await program.parseAsync(withKubectlSpelling(process.argv.slice(2), program), { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : FAILED;
  else reportFailure(error);
}
