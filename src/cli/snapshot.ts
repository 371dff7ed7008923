import { type Command, Option } from "commander";
import { inert } from "../render/text/inert.js";
import { countOf } from "../render/text/style.js";
import { addDeploymentFlags, type DeploymentFlags, deploymentOptions } from "./deployment-flags.js";
import { addConnectionFlags, type ConnectionFlags, connectionOptions, parseNameOrBoolean } from "./flags.js";
import { printProblems, readsKeyboard, withProgress } from "./terminal.js";

interface SnapshotFlags extends DeploymentFlags, ConnectionFlags {
  readonly allNamespaces?: boolean;
  readonly plan?: boolean | string;
  readonly customResources?: boolean;
  readonly outputFile?: string;
  readonly includeSecrets?: boolean;
}

/** A narrow role on a cluster with many CRDs is refused hundreds of kinds. */
const MAX_REASONS = 10;

const MORE_HELP = `
With manifests, --config or --source, it saves what a diff with the same flags needs.
Without, it saves a namespace.

Secret values are left out. With KUBEDELTA_SNAPSHOT_KEY set, it stores digests of them,
by which a diff with the same key compares Secrets and Helm releases.

Examples:
  kubedelta snapshot -R manifests/ --output-file cluster.snapshot
  kubedelta snapshot -n shop > shop.snapshot
  kubedelta snapshot --plan --context prod-admin > production.snapshot
  kubedelta diff -R manifests/ --live cluster.snapshot

Exit codes:
  0  the snapshot is saved, with a record of anything that could not be captured
  2  part of the input could not be read, or the run failed`;

export function addSnapshotCommand(program: Command): void {
  const command = program
    .command("snapshot")
    .summary("save the state of a cluster, to diff with no credentials")
    .description("Saves the state of a cluster for `--live`, with which plan, diff and upgrade need no credentials.")
    .usage("[options] [[-f] FILE|DIR|- ...]")
    .addHelpText("after", MORE_HELP)
    .action(runSnapshot);
  addDeploymentFlags(command, "the namespace to save, or that of manifests that state none")
    .optionsGroup("Scope:")
    .addOption(new Option("-A, --all-namespaces", "save every namespace").conflicts("namespace"))
    .option(
      "--plan [CLUSTER]",
      "save what a plan of any commit needs; CLUSTER picks its context from the configuration",
      parseNameOrBoolean,
    )
    .option("--custom-resources", "also save every object of the input's CRDs, for upgrade");
  addConnectionFlags(command)
    .optionsGroup("Output:")
    .option("--output-file <FILE>", "where to save it (default: standard output)")
    .option("--include-secrets", "store the values of Secrets, in a file that only its owner can read");
}

async function runSnapshot(paths: readonly string[], flags: SnapshotFlags): Promise<void> {
  const deployment = deploymentOptions(flags, paths);
  const printsToTerminal = flags.outputFile === undefined && process.stdout.isTTY;
  // A reader that closes the pipe ends the run, and half a snapshot is a failure.
  process.exitCode = 2;
  const { snapshot } = await import("../commands/snapshot/snapshot.js");
  const { objects, notCaptured, errors, warnings } = await withProgress(
    !printsToTerminal && !readsKeyboard(deployment.files ?? []),
    (onProgress) =>
      snapshot({
        ...connectionOptions(flags),
        ...deployment,
        allNamespaces: flags.allNamespaces,
        plan: flags.plan,
        customResources: flags.customResources,
        outputFile: flags.outputFile,
        includeSecrets: flags.includeSecrets,
        onProgress,
      }),
  );
  printProblems(errors);
  const lines = [
    ...notCapturedLines(notCaptured),
    ...warnings.map((warning) => `Warning: ${warning}`),
    `Saved ${countOf(objects, "object")}${flags.outputFile === undefined ? "" : ` to ${flags.outputFile}`}.`,
  ];
  process.stderr.write(`${lines.map(inert).join("\n")}\n`);
  process.exitCode = errors.length > 0 ? 2 : 0;
}

export function notCapturedLines(reasons: readonly string[]): string[] {
  const lines = reasons.slice(0, MAX_REASONS).map((reason) => `Not captured: ${reason}`);
  const rest = reasons.length - lines.length;
  if (rest > 0) lines.push(`The snapshot lists ${countOf(rest, "more reason")}, in its lines with "unreadable".`);
  return lines;
}
