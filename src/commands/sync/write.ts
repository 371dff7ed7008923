import type { Comparison } from "../../diff/comparison.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { failedWith } from "../../live/cluster/request-failure.js";
import { KubedeltaError } from "../../object/errors.js";
import { CRD_KIND, sameKind } from "../../object/identity.js";
import { digList, digString } from "../../object/json.js";
import {
  applyAsPlanned,
  ChangedSincePlan,
  deleteAsPlanned,
  describeFailure,
  isUndecided,
  readBack,
  readLive,
} from "./guarded-write.js";
import { retrying } from "./patience.js";
import { recreate } from "./recreate.js";
import type { StepResult, SyncTask } from "./task.js";

const CRD_PATIENCE_MS = 15_000;

export interface WriteSetting {
  readonly cluster: ClusterSource;
  /** This run has just written the CRD of the task's kind. */
  readonly crdIsFresh: boolean;
  readonly backupDir: string | undefined;
}

export async function carryOut(task: SyncTask, setting: WriteSetting): Promise<StepResult> {
  const { step, comparison } = task;
  try {
    if (!comparison) return await prune(task, setting.cluster);
    if (step.action === "recreate") return await recreate(task, comparison, setting.cluster, setting.backupDir);
    return await apply(task, comparison, setting);
  } catch (error) {
    const doubt = isUndecided(error) ? ". It may have been written all the same: run sync again" : "";
    return { outcome: "failed", reason: describeFailure(error, task) + doubt };
  }
}

async function prune(task: SyncTask, cluster: ClusterSource): Promise<StepResult> {
  try {
    await deleteAsPlanned(task, cluster);
  } catch (error) {
    const isGoneAlready = error instanceof ChangedSincePlan && error.isGone;
    if (!isGoneAlready) throw error;
    return { outcome: "done" };
  }
  const finalizers = digList(task.live, "metadata", "finalizers");
  if (finalizers.length === 0) return { outcome: "done" };
  return { outcome: "done", reason: `it stays terminating until its finalizer ${finalizers.join(" and ")} is removed` };
}

async function apply(
  task: SyncTask,
  comparison: Comparison,
  { cluster, crdIsFresh }: WriteSetting,
): Promise<StepResult> {
  // For a moment, the server may still go by the old CRD, or by none.
  const isPremature = (error: unknown): boolean =>
    crdIsFresh && [400, 404, 422, 500].some((code) => failedWith(error, code));
  await retrying(CRD_PATIENCE_MS, () => applyAsPlanned(task, comparison, cluster), isPremature);
  if (sameKind(task.step, CRD_KIND)) await retrying(CRD_PATIENCE_MS, () => requireEstablished(task, cluster));
  return readBack(task, comparison, cluster);
}

async function requireEstablished(task: SyncTask, cluster: ClusterSource): Promise<void> {
  const conditions = digList(await readLive(task, cluster), "status", "conditions");
  const established = conditions.find((condition) => digString(condition, "type") === "Established");
  if (digString(established, "status") === "True") return;
  throw new KubedeltaError("it was written, but the server does not serve it: see its status.conditions");
}
