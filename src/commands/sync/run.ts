import { isFoundation } from "../../diff/select.js";
import type { UnitFindings } from "../../engine/predict.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { CRD_KIND, describeRef, groupOf, sameKind } from "../../object/identity.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { SyncRun } from "../../tools/controller.js";
import { askOwner, byOwner } from "./ask-owner.js";
import { guardOwnedData } from "./guard-data.js";
import { guardPrunes, plannedDeletions, whyPrunesAreStale } from "./guard-prunes.js";
import { isPlanned, leave, type StepResult, type SyncTask } from "./task.js";
import { carryOut } from "./write.js";

export interface Run extends SyncRun {
  readonly tasks: readonly SyncTask[];
  readonly inputs: readonly UnitFindings[];
  readonly cluster: ClusterSource;
  readonly backupDir?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onStep?: ((step: SyncStep) => void) | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
}

/** Takes the planned steps: first the applies, then the deletions, and last what is asked of owners. */
export async function takeSteps(run: Run): Promise<void> {
  const own = run.tasks.filter(({ managedBy }) => !managedBy);
  const applies = own.filter(({ step }) => step.action !== "delete");
  const mayGoOn = await writeAll(applies, run);
  if (!mayGoOn) return;
  await checkDeletionsAgain(run);
  await writeAll(plannedDeletions(own), run);
  await askOwners(run);
}

/** False when the run must end here. */
async function writeAll(tasks: readonly SyncTask[], run: Run): Promise<boolean> {
  const { cluster, backupDir } = run;
  const freshCrds = new Set<string>();
  for (const task of tasks) {
    const { step, resource } = task;
    if (run.signal?.aborted) return false;
    // What replaces an object must be there before that one goes.
    if (step.action === "delete" && hasFailed(run)) return false;
    if (step.action === "recreate") await reportingLeft(run, () => guardOwnedData([task], cluster, run.commands));
    if (!isPlanned(task)) continue;
    run.onProgress?.(`Writing ${describeRef(step)}`);
    const crdIsFresh = freshCrds.has(`${resource.plural}.${groupOf(resource.apiVersion)}`);
    finish(task, await carryOut(task, { cluster, crdIsFresh, backupDir }), run);
    if (task.step.outcome === "failed" && isFoundation(step)) return false;
    if (sameKind(step, CRD_KIND)) freshCrds.add(step.name);
  }
  return !run.signal?.aborted;
}

/** A deletion rests on other objects, whose changes its own resourceVersion does not show. */
async function checkDeletionsAgain(run: Run): Promise<void> {
  const { tasks, inputs, cluster, commands } = run;
  if (plannedDeletions(tasks).length === 0 || hasFailed(run)) return;
  await reportingLeft(run, async () => {
    guardPrunes(tasks);
    await guardOwnedData(tasks, cluster, commands);
    for (const findings of inputs) {
      const reason = await whyPrunesAreStale(findings, tasks, cluster);
      if (!reason) continue;
      for (const task of plannedDeletions(tasks)) leave(task, { reason });
    }
  });
}

async function askOwners(run: Run): Promise<void> {
  for (const group of byOwner(run.tasks)) {
    const { tasks } = group;
    if (run.signal?.aborted) return;
    await reportingLeft(run, () => guardPrunes(run.tasks));
    const wouldDelete = plannedDeletions(tasks).length > 0;
    if (!tasks.some(isPlanned) || (wouldDelete && hasFailed(run))) continue;
    const result = await askOwner(group, run, run.cluster);
    for (const task of tasks.filter(isPlanned)) finish(task, result, run);
  }
}

/** Runs a guard, and tells of each step that the plan showed and the guard has now left. */
async function reportingLeft({ tasks, onStep }: Run, guard: () => unknown): Promise<void> {
  const planned = tasks.filter(isPlanned);
  await guard();
  for (const task of planned) if (!isPlanned(task)) onStep?.(task.step);
}

function hasFailed({ tasks }: Run): boolean {
  return tasks.some(({ step }) => step.outcome === "failed");
}

function finish(task: SyncTask, result: StepResult, { onStep }: Run): void {
  task.step = { ...task.step, ...result };
  onStep?.(task.step);
}
