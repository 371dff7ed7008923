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
import type { Job, StepResult } from "./job.js";
import { retrying } from "./patience.js";

const DELETION_PATIENCE_MS = 60_000;
const SERVER_PATIENCE_MS = 5000;

/** Deletes an object and creates it again. Whatever goes wrong, the result says what the cluster holds now. */
export async function recreate(
  job: Job,
  update: Comparison,
  cluster: ClusterSource,
  backupDir: string | undefined,
): Promise<StepResult> {
  const { live } = job;
  if (!live || !update.recreation) throw new Error("a recreate needs a live object and its replacement");
  const creation = { ...update, ...update.recreation, baseline: undefined };
  const obstacle = await whyCannotCreate(job, creation, cluster);
  if (obstacle) return failure(`it was not deleted, since it could not be created again: ${obstacle}`);
  const backupFile = await saveBackup(live, cluster.info.name, backupDir);
  const result = (await remove(job, cluster)) ?? (await createOrRestore(job, live, creation, cluster));
  return { ...result, backupFile };
}

/** Gives a result only when the object is not known to be gone. */
async function remove(job: Job, cluster: ClusterSource): Promise<StepResult | undefined> {
  try {
    await deleteAsPlanned(job, cluster);
  } catch (error) {
    if (error instanceof ChangedSincePlan) return failure(error.message);
    const cause = describeFailure(error, job);
    const isUntouched = !isUndecided(error) || (await survived(job, cluster));
    if (isUntouched) return failure(`it was not deleted, and is as it was: ${cause}`);
  }
  const gracePeriodMs = 1000 * Number(dig(job.live, "spec", "terminationGracePeriodSeconds") ?? 0);
  try {
    await retrying(DELETION_PATIENCE_MS + gracePeriodMs, () => requireGone(job, cluster));
    return undefined;
  } catch (error) {
    const cause = describeFailure(error, job);
    return failure(`its deletion was requested, and it was not created again: ${cause}. Run sync again`);
  }
}

/** Whether the object has outlasted a delete whose answer was lost. False also where that cannot be found out. */
async function survived(job: Job, cluster: ClusterSource): Promise<boolean> {
  const now = await retrying(SERVER_PATIENCE_MS, () => readLive(job, cluster)).catch(() => undefined);
  return uidOf(now) === uidOf(job.live) && !dig(now, "metadata", "deletionTimestamp");
}

async function requireGone(job: Job, cluster: ClusterSource): Promise<void> {
  const now = await readLive(job, cluster);
  if (uidOf(now) === uidOf(job.live)) throw new KubedeltaError("it is still terminating");
}

async function createOrRestore(
  job: Job,
  old: JsonObject,
  creation: Comparison,
  cluster: ClusterSource,
): Promise<StepResult> {
  try {
    await retrying(SERVER_PATIENCE_MS, () => applyAsPlanned(job, creation, cluster), isUndecided);
    return await readBack(job, creation, cluster);
  } catch (error) {
    const now = await readLive(job, cluster).catch(() => undefined);
    // An attempt whose answer was lost may have stored it.
    if (now && departuresOf(now, creation).length === 0) return { outcome: "done" };
    if (now)
      return failure("it was deleted, and an object that differs from the plan now has its name. That one stays");
    return failure(
      `it was deleted, and the create failed: ${describeFailure(error, job)}. ${await putBack(job, old, cluster)}`,
    );
  }
}

/** Gives the state that the object is left in, as a sentence. */
async function putBack(job: Job, old: JsonObject, cluster: ClusterSource): Promise<string> {
  const objection = whyNotRestored(old);
  if (objection) return `It is gone now: ${objection}`;
  try {
    await retrying(SERVER_PATIENCE_MS, () => restore(job, old, cluster), isUndecided);
    return "The old object was put back, with a new uid and without its status";
  } catch (error) {
    const now = await readLive(job, cluster).catch(() => "unreadable" as const);
    const cause = `Putting the old object back failed too: ${describeFailure(error, job)}`;
    if (now === "unreadable") return `${cause}. Whether it exists now could not be read`;
    return now ? `${cause}. An object of its name exists now: check it` : `${cause}. It is gone now`;
  }
}

function failure(reason: string): StepResult {
  return { outcome: "failed", reason };
}
