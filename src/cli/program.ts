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

const MORE_HELP = `
Which one?
  You changed a GitOps repository       kubedelta plan
  You are about to kubectl apply        kubedelta diff -R manifests/
  You are about to helm upgrade         kubedelta diff --chart ./web --release web
  An operator has new CRDs              kubedelta upgrade old-crds/ new-crds/
  A rollout is stuck                    kubedelta status -n shop --health

Only sync, status --repair and serve --heal write to a cluster. A check exits with
0 when it finds nothing, 1 for a change or a finding, and 2 when it fails or
something is refused or not checked. "kubedelta COMMAND --help" has the flags.`;

export function createProgram(): Command {
  const isKubectlPlugin = basename(process.argv[1] ?? "") === "kubectl-delta";
  const program = new Command(isKubectlPlugin ? "kubectl delta" : "kubedelta")
    .description(
      "Says what a commit or an apply would change in Kubernetes, whether a CRD upgrade hurts, and whether a status is true.",
    )
    .version(VERSION, "--version", "print the version")
    .helpOption("-h, --help", "print this help")
    .addHelpText("after", MORE_HELP)
    .configureHelp({ optionTerm, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: (message, write) => write(inertLines(message)) })
    .showHelpAfterError("Run with --help for usage.")
    .exitOverride();
  program.commandsGroup("Check:");
  addPlanCommand(program);
  addDiffCommand(program);
  addUpgradeCommand(program);
  addStatusCommand(program);
  addLintCommand(program);
  program.commandsGroup("Apply and watch:");
  addSyncCommand(program);
  addServeCommand(program);
  program.commandsGroup("Other:");
  addSnapshotCommand(program);
  addRenderCommand(program);
  addExplainCommand(program);
  addCompletionCommand(program);
  program.helpCommand("help [COMMAND]", "print the help of a command");
  for (const command of program.commands) checkBlanks(command);
  // The commands have inherited the general advice. kubectl, unlike kubedelta, takes flags before its command.
  return program.showHelpAfterError("Name a command first, and then its flags. Run with --help for the commands.");
}

export function inertLines(text: string): string {
  return text.split("\n").map(inert).join("\n");
}
