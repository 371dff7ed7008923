import { type Command, InvalidArgumentError, Option } from "commander";
import { type DiffReport, diffExitCode } from "../report/diff-report.js";
import {
  addConnectionFlags,
  addInputFlags,
  appendList,
  type ConnectionFlags,
  connectionOptions,
  type InputFlags,
  parseBoolean,
  switchOption,
} from "./flags.js";
import {
  type ColorChoice,
  printProblems,
  readsKeyboard,
  renderOptions,
  withProgress,
  writeOutput,
} from "./terminal.js";

interface DiffFlags extends InputFlags, ConnectionFlags {
  readonly selector?: string;
  readonly exclude?: readonly string[];
  readonly live?: string;
  readonly serverSide?: boolean;
  readonly fieldManager?: string;
  readonly forceConflicts?: boolean;
  readonly validate?: boolean;
  readonly output: "text" | "json" | "unified";
  readonly color: ColorChoice;
  readonly explain?: boolean;
  readonly includeObjects?: boolean;
  readonly showSecrets?: boolean;
  readonly exitZero?: boolean;
}

const MORE_HELP = `
Without --server-side or --field-manager, each object is predicted as its
deploying manager would apply it. The report says which that was.

Examples:
  kubedelta diff -R manifests/
  helm template web ./chart | kubedelta diff -n shop -
  kubedelta diff --server-side --field-manager=argocd-controller -f app.yaml
  kubedelta diff manifests/ --live cluster.snapshot -o json

Exit codes:
  0  nothing would change
  1  something would change
  2  an object is rejected or unchecked, or the run failed`;

export function addDiffCommand(program: Command): void {
  const command = program
    .command("diff")
    .summary("show what applying manifests would change")
    .description("Shows what applying manifests would change. It needs only get and list.")
    .usage("[options] [-f] FILE|DIR|- ...")
    .addHelpText("after", MORE_HELP)
    .action(runDiff);
  addInputFlags(command, "the namespace of manifests that state none")
    .option("-l, --selector <LABELS>", "only manifests with these labels, such as app=web,tier!=db")
    .option("--exclude <KIND>", "leave out a kind; repeatable or comma-separated", appendList)
    .optionsGroup("The apply to predict:")
    .addOption(switchOption("--server-side [false]", "server-side apply, or with =false client-side"))
    .option("--field-manager <NAME>", "the manager that applies")
    .addOption(switchOption("--force-conflicts [false]", "with --server-side, take fields from other managers"))
    .addOption(
      switchOption(
        "--validate [MODE]",
        "strict (default) rejects unknown fields; warn and ignore drop them",
        parseValidate,
      ),
    );
  addConnectionFlags(command)
    .option("--live <FILE>", "compare with a snapshot or `kubectl get` output instead of a cluster")
    .optionsGroup("Output:")
    .addOption(new Option("-o, --output <FORMAT>", "the format").choices(["text", "json", "unified"]).default("text"))
    .addOption(new Option("--color <WHEN>", "when to use colour").choices(["auto", "always", "never"]).default("auto"))
    .option("--explain", "list the differences that the server erases, and why")
    .option("--include-objects", "add the live and predicted objects to -o json")
    .option("--show-secrets", "show the values of Secrets")
    .option("--exit-zero", "exit with 0 instead of 1 when something would change");
}

function parseValidate(text: string): boolean {
  if (text === "strict" || text === "warn" || text === "ignore") return text === "strict";
  try {
    return parseBoolean(text);
  } catch {
    throw new InvalidArgumentError("Use strict (or true), warn, or ignore (or false).");
  }
}

async function runDiff(paths: readonly string[], flags: DiffFlags, command: Command): Promise<void> {
  const files = [...(flags.filename ?? []), ...paths];
  if (files.length === 0) command.error("error: no manifests given. Name a file, a directory, or - for standard input");
  if (files.includes("")) command.error("error: a file name is empty");
  const { diff } = await import("../commands/diff.js");
  const report = await withProgress(!readsKeyboard(files), (onProgress) =>
    diff({
      ...connectionOptions(flags),
      files,
      recursive: flags.recursive,
      namespace: flags.namespace,
      selector: flags.selector,
      exclude: flags.exclude,
      live: flags.live,
      serverSide: flags.serverSide,
      fieldManager: flags.fieldManager,
      forceConflicts: flags.forceConflicts,
      validate: flags.validate,
      explain: flags.explain,
      includeObjects: flags.output === "unified" || flags.includeObjects,
      showSecrets: flags.showSecrets,
      onProgress,
    }),
  );
  const code = diffExitCode(report);
  process.exitCode = code === 1 && flags.exitZero ? 0 : code;
  // On a terminal a long report would scroll the problems away. In a pipe, the reader may end the run early.
  if (!process.stdout.isTTY) printProblems(report.errors);
  await writeOutput(await render(report, flags));
  if (process.stdout.isTTY) printProblems(report.errors);
}

async function render(report: DiffReport, { output, color }: DiffFlags): Promise<Iterable<string>> {
  if (output === "json") return (await import("../render/json.js")).renderJson(report);
  if (output === "unified")
    return (await import("../render/diff-unified.js")).renderDiffUnified(report, renderOptions(color));
  return (await import("../render/diff-text.js")).renderDiffText(report, renderOptions(color));
}
