import type { ConfiguredIgnoreRule } from "../../diff/ignore.js";
import { buildDiffReport, hasInventory } from "../../diff/report.js";
import { diffUnits } from "../../engine/diff-units.js";
import type { DiffSettings, UnitFindings } from "../../engine/predict.js";
import { openWorkspace, type Workspace } from "../../engine/workspace.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import type { Connection } from "../../live/open.js";
import { refuseIf } from "../../object/errors.js";
import { describeLiveSource } from "../../object/live-source.js";
import type { DiffReport } from "../../report/diff-report.js";
import { withoutLookedUp } from "../../report/mask-looked-up.js";
import type { SyncReport, SyncStep } from "../../report/sync-report.js";
import { commandsFor } from "../../status/commands.js";
import type { SyncRun } from "../../tools/controller.js";
import type { Unit } from "../../tools/unit.js";
import type { Policy } from "../upgrade/policy.js";
import { consultOwners } from "./ask-owner.js";
import { withConsequences } from "./consequences.js";
import { unapprovedBreaks } from "./guard-crds.js";
import { guardOwnedData } from "./guard-data.js";
import { guardDependents, guardPrunes } from "./guard-prunes.js";
import { guardRecreates } from "./guard-recreates.js";
import { leaveRunOnce } from "./healing.js";
import { overlapsAmong, overlapsWith } from "./overlaps.js";
import { inOrder, UnitPlan } from "./plan.js";
import { takeSteps } from "./run.js";
import { isPlanned, type SyncTask } from "./task.js";
import { guardUnseenDeletions } from "./unseen-deletions.js";
import { syncWarningsOf } from "./warnings.js";
import type { Permissions } from "./why-left.js";

/** One run of `sync`, or of the healer. */
export interface SyncRequest {
  readonly connection: Connection;
  readonly units: readonly Unit[];
  /** Units that are not synced, and whose objects must not be pruned. */
  readonly otherUnits: readonly Unit[];
  readonly permissions: Permissions;
  readonly settings: DiffSettings & { readonly ignoreRules: readonly ConfiguredIgnoreRule[] };
  /** Asked only when a CRD would change. */
  readonly policy: () => Promise<Policy>;
  readonly approvals?: string | undefined;
  readonly isHealing: boolean;
  readonly backupDir?: string | undefined;
  readonly confirm: (planned: SyncReport) => boolean | Promise<boolean>;
  readonly signal?: AbortSignal | undefined;
  readonly onStep?: ((step: SyncStep) => void) | undefined;
  /** Gets the tasks that owners were asked for. */
  readonly onRequested?: ((tasks: readonly SyncTask[]) => void) | undefined;
}

/** @throws KubedeltaError, before any write, when a unit cannot be read or the cluster cannot be used. */
export async function syncUnits(request: SyncRequest): Promise<SyncReport> {
  const { openCluster } = await import("../../live/cluster/cluster-source.js");
  const cluster = await openCluster({ ...request.connection, onProgress: request.settings.onProgress });
  const workspace = openWorkspace({ openLive: async () => cluster });
  try {
    return await planAndWrite(request, cluster, workspace);
  } finally {
    cluster.close();
    await workspace.close();
  }
}

async function planAndWrite(request: SyncRequest, cluster: ClusterSource, workspace: Workspace): Promise<SyncReport> {
  const { permissions, settings, isHealing, backupDir, signal } = request;
  const inputs = await diffUnits(request.units, workspace, settings);
  refuseIf(
    permissions.prune && !inputs.some(hasInventory),
    "--prune needs -l, --applyset, --argocd-app or --flux, which say what belongs to the input",
  );
  const run = { inputs, commands: commandsFor(request.connection), isHealing };
  const plans = inputs.map((findings) => new UnitPlan(findings, permissions, run.commands));
  const tasks = await guardedTasks(plans, run, cluster);
  const steps = (): SyncStep[] => tasks.map(({ step }) => step);
  const blockers = [
    ...plans.flatMap((plan) => plan.blockers),
    ...overlapsAmong(inputs),
    ...(await overlapsWith(request.otherUnits, tasks, workspace)),
    ...(await unapprovedBreaks(inputs, steps(), request.policy)),
  ];
  const diff = diffReportOf(inputs, request, cluster);
  const plan = isHealing ? diff : await withConsequences(diff, inputs, steps(), cluster, request.approvals);
  const report = (): SyncReport =>
    withoutLookedUp(
      {
        schemaVersion: 1,
        command: "sync",
        plan,
        blockers,
        steps: steps(),
        interrupted: signal?.aborted === true && tasks.some(isPlanned),
      },
      inputs,
    );
  const onStep = (step: SyncStep): void => request.onStep?.(withoutLookedUp(step, inputs));
  const hasWork = blockers.length === 0 && tasks.some(isPlanned);
  if (hasWork && (await request.confirm(report())))
    await takeSteps({ ...run, tasks, cluster, backupDir, signal, onStep, onProgress: settings.onProgress });
  request.onRequested?.(tasks.filter(({ step }) => step.outcome === "requested"));
  return report();
}

function diffReportOf(inputs: readonly UnitFindings[], { settings }: SyncRequest, cluster: ClusterSource): DiffReport {
  const against = describeLiveSource(cluster.info);
  const report = buildDiffReport(inputs, { ...settings, against, now: new Date().toISOString() });
  return { ...report, warnings: [...new Set([...report.warnings, ...inputs.flatMap(syncWarningsOf)])] };
}

/** The tasks in the order in which they are taken, with those left that other tasks or the cluster rule out. */
async function guardedTasks(
  plans: readonly UnitPlan[],
  run: SyncRun & { readonly inputs: readonly UnitFindings[] },
  cluster: ClusterSource,
): Promise<SyncTask[]> {
  for (const plan of plans) await guardUnseenDeletions(plan, cluster);
  const tasks = inOrder(plans.flatMap((plan) => plan.tasks));
  await guardOwnedData(tasks, cluster, run.commands);
  guardDependents(tasks, run.inputs);
  await guardRecreates(tasks, cluster, run.commands);
  if (run.isHealing) leaveRunOnce(tasks, run.inputs);
  // An owner must know of the deletions that are left, and may then leave steps that other deletions wait for.
  guardPrunes(tasks);
  await consultOwners(tasks, cluster, run);
  guardPrunes(tasks);
  return tasks;
}
