import type { Comparison } from "../../diff/comparison.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { KubedeltaError } from "../../object/errors.js";
import { uidOf } from "../../object/identity.js";
import { dig, type JsonObject } from "../../object/json.js";
import { restore, saveBackup, whyNotRestored } from "./backup.js";
import { whyCannotCreate } from "./can-create.js";
import {
  applyAsPlanned,
  ChangedSincePlan,
  deleteAsPlanned,
  departuresOf,
  describeFailure,
  isUndecided,
  readBack,
  readLive,
} from "./guarded-write.js";
import { retrying } from "./patience.js";
import type { StepResult, SyncTask } from "./task.js";

const DELETION_PATIENCE_MS = 60_000;
const SERVER_PATIENCE_MS = 5000;

/** Deletes an object and creates it again. Whatever goes wrong, the result says what the cluster holds now. */
export async function recreate(
  task: SyncTask,
  update: Comparison,
  cluster: ClusterSource,
  backupDir: string | undefined,
): Promise<StepResult> {
  const { live } = task;
  if (!live || !update.recreation) throw new Error("a recreate needs a live object and its replacement");
  const creation = { ...update, ...update.recreation, baseline: undefined };
  const obstacle = await whyCannotCreate(task, creation, cluster);
  if (obstacle) return failure(`it was not deleted, since it could not be created again: ${obstacle}`);
  const backupFile = await saveBackup(live, cluster.info.name, backupDir);
  const result = (await remove(task, cluster)) ?? (await createOrRestore(task, live, creation, cluster));
  return { ...result, backupFile };
}

/** Gives a result only when the object is not known to be gone. */
async function remove(task: SyncTask, cluster: ClusterSource): Promise<StepResult | undefined> {
  try {
    await deleteAsPlanned(task, cluster);
  } catch (error) {
    if (error instanceof ChangedSincePlan) return failure(error.message);
    const cause = describeFailure(error, task);
    const isUntouched = !isUndecided(error) || (await survived(task, cluster));
    if (isUntouched) return failure(`it was not deleted, and is as it was: ${cause}`);
  }
  const gracePeriodMs = 1000 * Number(dig(task.live, "spec", "terminationGracePeriodSeconds") ?? 0);
  try {
    await retrying(DELETION_PATIENCE_MS + gracePeriodMs, () => requireGone(task, cluster));
    return undefined;
  } catch (error) {
    const cause = describeFailure(error, task);
    return failure(`its deletion was requested, and it was not created again: ${cause}. Run sync again`);
  }
}

/** Whether the object has outlasted a delete whose answer was lost. False also where that cannot be found out. */
async function survived(task: SyncTask, cluster: ClusterSource): Promise<boolean> {
  const now = await retrying(SERVER_PATIENCE_MS, () => readLive(task, cluster)).catch(() => undefined);
  return uidOf(now) === uidOf(task.live) && !dig(now, "metadata", "deletionTimestamp");
}

async function requireGone(task: SyncTask, cluster: ClusterSource): Promise<void> {
  const now = await readLive(task, cluster);
  if (uidOf(now) === uidOf(task.live)) throw new KubedeltaError("it is still terminating");
}

async function createOrRestore(
  task: SyncTask,
  old: JsonObject,
  creation: Comparison,
  cluster: ClusterSource,
): Promise<StepResult> {
  try {
    await retrying(SERVER_PATIENCE_MS, () => applyAsPlanned(task, creation, cluster), isUndecided);
    return await readBack(task, creation, cluster);
  } catch (error) {
    const now = await readLive(task, cluster).catch(() => undefined);
    // An attempt whose answer was lost may have stored it.
    if (now && departuresOf(now, creation).length === 0) return { outcome: "done" };
    if (now)
      return failure("it was deleted, and an object that differs from the plan now has its name. That one stays");
    return failure(
      `it was deleted, and the create failed: ${describeFailure(error, task)}. ${await putBack(task, old, cluster)}`,
    );
  }
}

/** Gives the state that the object is left in, as a sentence. */
async function putBack(task: SyncTask, old: JsonObject, cluster: ClusterSource): Promise<string> {
  const objection = whyNotRestored(old);
  if (objection) return `It is gone now: ${objection}`;
  try {
    await retrying(SERVER_PATIENCE_MS, () => restore(task, old, cluster), isUndecided);
    return "The old object was put back, with a new uid and without its status";
  } catch (error) {
    const now = await readLive(task, cluster).catch(() => "unreadable" as const);
    const cause = `Putting the old object back failed too: ${describeFailure(error, task)}`;
    if (now === "unreadable") return `${cause}. Whether it exists now could not be read`;
    return now ? `${cause}. An object of its name exists now: check it` : `${cause}. It is gone now`;
  }
}

function failure(reason: string): StepResult {
  return { outcome: "failed", reason };
}
