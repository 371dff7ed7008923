import type { Command } from "commander";
import { renderWaitResult } from "../render/status/wait-text.js";
import { type SyncReport, syncExitCode } from "../report/sync-report.js";
import { SIGNALS } from "../system/clean-up.js";
import { addDeploymentFlags, type DeploymentFlags, deploymentOptions } from "./deployment-flags.js";
import { addConnectionFlags, addOutputFlags, type ConnectionFlags, connectionOptions, parseDuration } from "./flags.js";
import { ifHeapRunsOut } from "./out-of-memory.js";
import {
  ask,
  type ColorChoice,
  printProblems,
  readsKeyboard,
  renderOptions,
  withProgress,
  writeOutput,
} from "./terminal.js";
import { waitOptions } from "./wait.js";

interface SyncFlags extends DeploymentFlags, ConnectionFlags {
  readonly yes?: boolean;
  readonly wait?: boolean;
  readonly timeout?: number;
  readonly recreate?: boolean;
  readonly backupDir?: string;
  readonly approvals?: string;
  readonly output: "text" | "json";
  readonly verbose?: boolean;
  readonly color: ColorChoice;
}

const MORE_HELP = `
It takes a field back from another manager only with --force-conflicts, deletes only
with --prune, and recreates only with --recreate. For objects that Argo CD or Flux
keep, it asks their owner instead of writing.

Examples:
  kubedelta sync -R manifests/
  kubedelta sync -k overlays/prod --argocd-app shop --yes

Exit codes:
  0  nothing differs any more, or its owner was asked
  1  something is left, was declined, or was stored otherwise than predicted,
     or --wait failed or timed out
  2  the run was blocked or interrupted, or a step failed`;

export function addSyncCommand(program: Command): void {
  const command = program
    .command("sync")
    .summary("apply what differs, or ask its owner to")
    .description("Shows the diff, asks, and applies only what differs. It writes to the cluster.")
    .usage("[options] [-f] FILE|DIR|- ...")
    .addHelpText("after", MORE_HELP)
    .action(runSync);
  addDeploymentFlags(command, "the namespace of manifests that state none")
    .optionsGroup("Sync:")
    .option("-y, --yes", "do not ask")
    .option("--wait", "then wait until what was written is healthy, or cannot recover")
    .option("--timeout <TIME>", "how long to --wait (default: 5m)", parseDuration)
    .option("--recreate", "delete and create an object whose immutable fields change")
    .option("--backup-dir <DIR>", "where --recreate saves old objects (default: ~/.local/state/kubedelta/backups)")
    .option("--approvals <FILE>", "approved CRD changes (default: ./kubedelta-approvals.yaml)");
  addConnectionFlags(command);
  addOutputFlags(command, ["text", "json"]).option(
    "--verbose",
    "list every object with all its changes, and fold nothing",
  );
}

async function runSync(paths: readonly string[], flags: SyncFlags, command: Command): Promise<void> {
  if (flags.timeout !== undefined && !flags.wait) command.error("error: --timeout only works with --wait");
  const deployment = deploymentOptions(flags, paths);
  if (deployment.files?.includes("-") && !flags.yes)
    command.error("error: with manifests on standard input there is no way to ask: add --yes");
  const [{ sync }, { renderDiffText }, text] = await Promise.all([
    import("../commands/sync/sync.js"),
    import("../render/diff/text.js"),
    import("../render/sync/text.js"),
  ]);
  const isText = flags.output === "text";
  const style = { ...(isText && renderOptions(flags.color)), verbose: flags.verbose };
  const say = (pieces: Iterable<string>): Promise<void> | boolean =>
    isText ? writeOutput(pieces) : process.stderr.write([...pieces].join(""));
  const interruption = new AbortController();
  let shown = false;
  let stepsEnded = 0;
  ifHeapRunsOut(() => "Nothing was written.");

  async function show(report: SyncReport): Promise<void> {
    shown = true;
    printProblems(report.plan.errors);
    if (isText || !flags.yes) await say([...renderDiffText(report.plan, style), text.renderSyncPlan(report, style)]);
  }
  async function confirm(report: SyncReport): Promise<boolean> {
    await show(report);
    if (!flags.yes && !(await ask("Go ahead?"))) return false;
    // The first signal lets the step that is under way end. A second one ends the process as usual.
    for (const signal of SIGNALS) process.once(signal, () => interruption.abort());
    ifHeapRunsOut(() => cutShort(report, stepsEnded));
    return true;
  }

  // A reader that closes the pipe ends the run, and half a sync is a failure.
  process.exitCode = 2;
  const report = await withProgress(!readsKeyboard(deployment.files ?? []), (onProgress, pause) =>
    sync({
      ...connectionOptions(flags),
      ...deployment,
      recreate: flags.recreate,
      backupDir: flags.backupDir,
      approvals: flags.approvals,
      wait: flags.wait ? waitOptions(flags.timeout, pause) : undefined,
      signal: interruption.signal,
      onProgress,
      confirm(planned) {
        pause();
        return confirm(planned);
      },
      onStep(step) {
        stepsEnded++;
        pause();
        (isText ? process.stdout : process.stderr).write(text.renderSyncStep(step, style));
      },
    }),
  );
  if (!shown && isText) await show(report);
  process.exitCode = syncExitCode(report);
  const waited = report.wait ? renderWaitResult(report.wait) : "";
  if (isText) return writeOutput([text.renderSyncTally(report), waited]);
  process.stderr.write(waited);
  const { renderJson } = await import("../render/formats/json.js");
  await writeOutput(renderJson(report));
}

function cutShort({ steps }: SyncReport, stepsEnded: number): string {
  const total = steps.filter(({ outcome }) => outcome === "planned").length;
  const recreates = steps.some(({ action }) => action === "recreate");
  const backups = recreates ? " An object that was being recreated may be missing: its backup is in --backup-dir." : "";
  return `The sync was cut short after ${stepsEnded} of ${total} steps, and some more may have been written. Run it again to write what still differs.${backups}`;
}
