import { buildDiffReport, type Findings } from "../../diff/report.js";
import { groupBy } from "../../object/collections.js";
import { KubedeltaError } from "../../object/errors.js";
import { describeRef, type ObjectRef, objectKey } from "../../object/identity.js";
import { describeLiveSource } from "../../object/live-source.js";
import type { SyncReport, SyncStep } from "../../report/sync-report.js";
import { commandsFor } from "../../status/commands.js";
import { withoutBlanks } from "../blank-options.js";
import { type DiffOptions, diffInput, sourcesOf } from "../diff/diff.js";
import { consultOwners } from "./ask-owner.js";
import { unapprovedBreaks } from "./guard-crds.js";
import { guardOwnedData } from "./guard-data.js";
import { guardPrunes } from "./guard-prunes.js";
import { guardRecreates } from "./guard-recreates.js";
import { type Healing, leaveRunOnce } from "./healing.js";
import { inOrder, planTasks } from "./plan.js";
import { takeSteps } from "./run.js";
import { isPlanned } from "./task.js";
import { guardUnseenDeletions } from "./unseen-deletions.js";

/** The flags of `kubedelta sync`. */
export interface SyncOptions extends Omit<DiffOptions, "live" | "base" | "cluster" | "dryRun"> {
  /** Sees the plan. Nothing is written unless it gives true. It is not asked when there is nothing to write. */
  readonly confirm: (planned: SyncReport) => boolean | Promise<boolean>;
  /** Takes fields back from other managers, in either mode. */
  readonly forceConflicts?: boolean | undefined;
  /** Deletes what has left the source. With `selector`, that is what `kubectl apply --prune -l` would. */
  readonly prune?: boolean | undefined;
  /** Deletes and creates an object whose immutable fields change. */
  readonly recreate?: boolean | undefined;
  /** Where each object is saved before a recreate. Without it, `kubedelta/backups` in `$XDG_STATE_HOME`. */
  readonly backupDir?: string | undefined;
  /** Without it, `kubedelta-approvals.yaml` in the working directory, if there is one. */
  readonly approvals?: string | undefined;
  /** Only these objects of the input. */
  readonly only?: readonly ObjectRef[] | undefined;
  /** Stops the run after the step that is under way. */
  readonly signal?: AbortSignal | undefined;
  /** Called as each step ends. */
  readonly onStep?: ((step: SyncStep) => void) | undefined;
}

/**
 * Applies what differs, or asks its owner to. A step that fails costs that step, and running it again finishes the job.
 * @throws KubedeltaError, before any write, when the options make no sense or the cluster cannot be used.
 */
export async function sync(options: SyncOptions): Promise<SyncReport> {
  return runSync(withoutBlanks(options), undefined);
}

/** `sync`, for the healer too. */
export async function runSync(options: SyncOptions, healing: Healing | undefined): Promise<SyncReport> {
  const { prune, forceConflicts, serverSide, selector, argocdApp, flux, release, applier = "kubectl" } = options;
  const prunesByLabel = prune && selector && applier === "kubectl" && (argocdApp ?? flux ?? release) === undefined;
  // Both flags are permissions here. They also shape the prediction only where kubectl's flags of those names would.
  const sources = sourcesOf(
    {
      ...options,
      prune: prunesByLabel ? true : undefined,
      forceConflicts: serverSide === false ? undefined : forceConflicts || undefined,
    },
    healing?.ignoreRules,
  );
  const cluster = await (await import("../../live/cluster/cluster-source.js")).openCluster(options);
  try {
    const inputs: Findings[] = [];
    for (const source of sources)
      inputs.push({ ...(await diffInput({ ...source, writes: true }, async () => cluster)), name: source.name });
    const hasInventory = inputs.some(({ deployments }) =>
      [...deployments.rollouts.values()].some(({ inventory }) => inventory),
    );
    if (prune && !hasInventory)
      throw new KubedeltaError(
        "--prune needs -l, --applyset, --argocd-app or --flux, which say what belongs to the input",
      );
    const plan = buildDiffReport(inputs, {
      ...options,
      against: describeLiveSource(cluster.info),
      now: new Date().toISOString(),
    });

    const permissions = { ...options, commands: commandsFor(options) };
    const planned = inputs.map((findings, index) =>
      planTasks(findings, sources[index] ?? { ignoreRules: [] }, permissions),
    );
    for (const [index, findings] of inputs.entries())
      await guardUnseenDeletions(findings, planned[index]?.tasks ?? [], cluster);
    const tasks = inOrder(planned.flatMap((one) => one.tasks));
    await guardOwnedData(tasks, cluster, permissions.commands);
    await guardRecreates(tasks, cluster, permissions.commands);
    if (healing) leaveRunOnce(tasks, inputs);
    guardPrunes(tasks);
    await consultOwners(tasks, cluster, { inputs, commands: permissions.commands, isHealing: healing !== undefined });
    guardPrunes(tasks);
    const steps = (): SyncStep[] => tasks.map(({ step }) => step);
    const blockers = [
      ...planned.flatMap((one) => one.blockers),
      ...repeats(inputs),
      ...(await unapprovedBreaks(inputs, steps(), options, healing?.policy)),
    ];
    const report = (): SyncReport => ({
      schemaVersion: 1,
      command: "sync",
      plan,
      blockers,
      steps: steps(),
      interrupted: options.signal?.aborted === true && tasks.some(isPlanned),
    });
    if (blockers.length === 0 && tasks.some(isPlanned) && (await options.confirm(report())))
      await takeSteps({ ...options, tasks, inputs, cluster, commands: permissions.commands });
    return report();
  } finally {
    cluster.close();
  }
}

/** Two sources that hold one object would undo each other, and one could prune what the other has taken over. */
function repeats(inputs: readonly Findings[]): string[] {
  const refs = inputs.flatMap(({ entries, removals }) =>
    [
      ...[...entries].flatMap(([subject, { skipped }]) => (skipped === undefined ? subject : [])),
      ...removals.filter(({ fate }) => fate === "deleted"),
    ].map(({ ref }) => ref),
  );
  return [...groupBy(refs, objectKey).values()].flatMap(([ref, other]) =>
    other ? `${describeRef(ref)} belongs to more than one source.` : [],
  );
}
