import { basename } from "node:path";
import { Command } from "commander";
import { inert } from "../render/text/inert.js";
import { checkBlanks } from "./blank-flags.js";
import { addCompletionCommand } from "./completion.js";
import { addDiffCommand } from "./diff.js";
import { addExplainCommand } from "./explain.js";
import { optionTerm } from "./flags.js";
import { addLintCommand } from "./lint.js";
import { addPlanCommand } from "./plan.js";
import { addRenderCommand } from "./render.js";
import { addServeCommand } from "./serve.js";
import { addSnapshotCommand } from "./snapshot.js";
import { addStatusCommand } from "./status.js";
import { addSyncCommand } from "./sync.js";
import { addUpgradeCommand } from "./upgrade.js";
import { VERSION } from "./version.js";

export function createProgram(): Command {
  const isKubectlPlugin = basename(process.argv[1] ?? "") === "kubectl-delta";
  const program = new Command(isKubectlPlugin ? "kubectl delta" : "kubedelta")
    .description(
      "Says what a commit or an apply would change in Kubernetes, whether a CRD upgrade hurts, and whether a status is true.",
    )
    .version(VERSION, "--version", "print the version")
    .helpOption("-h, --help", "print this help")
    .helpCommand("help [COMMAND]", "print the help of a command")
    .configureHelp({ optionTerm })
    .configureOutput({ outputError: (message, write) => write(inertLines(message)) })
    .showHelpAfterError("Run with --help for usage.")
    .exitOverride();
  addPlanCommand(program);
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
  for (const command of program.commands) checkBlanks(command);
  return program;
}

export function inertLines(text: string): string {
  return text.split("\n").map(inert).join("\n");
}
