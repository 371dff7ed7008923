import { type Comparison, digestsToHide } from "../../diff/comparison.js";
import { departures } from "../../diff/server-answer.js";
import { refusalText, sendApply } from "../../engine/send-apply.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { failedWith, RequestFailure } from "../../live/cluster/request-failure.js";
import { withoutManagedFields } from "../../object/bookkeeping.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { uidOf } from "../../object/identity.js";
import { digList, digString, isObject, type JsonObject, jsonEqual, withValue } from "../../object/json.js";
import { formatPath } from "../../object/path.js";
import { withoutDigestsIn } from "../../report/mask-digests.js";
import type { StepResult, SyncTask } from "./task.js";

const ATTEMPTS = 5;

/** The object is no longer the one that the plan was made for, so nothing was written. */
export class ChangedSincePlan extends KubedeltaError {
  readonly isGone: boolean;

  constructor(now: JsonObject | undefined) {
    super(`it ${now ? "changed" : "was deleted"} after the plan was made, so it was left alone. Run sync again`);
    this.isGone = now === undefined;
  }
}

export async function readLive({ resource, step }: SyncTask, cluster: ClusterSource): Promise<JsonObject | undefined> {
  const [answer] = await cluster.get(resource, [step]);
  if (answer?.state === "unreadable") throw new KubedeltaError(answer.reason);
  return answer?.state === "found" ? answer.value : undefined;
}

/** Sends the apply that was predicted, on the condition that the object is as the plan found it, or still absent. */
export async function applyAsPlanned(task: SyncTask, comparison: Comparison, cluster: ClusterSource): Promise<void> {
  const sending = { dryRun: false, strict: task.strict };
  if (comparison.baseline) {
    return whileAsPlanned(task, cluster, (resourceVersion) =>
      sendApply(cluster, task.step, comparison, { ...sending, resourceVersion }),
    );
  }
  try {
    await sendApply(cluster, task.step, comparison, sending);
  } catch (error) {
    const rival = failedWith(error, 409) && (await readLive(task, cluster));
    throw rival ? new ChangedSincePlan(rival) : error;
  }
}

export function deleteAsPlanned(task: SyncTask, cluster: ClusterSource): Promise<void> {
  return whileAsPlanned(task, cluster, (resourceVersion) =>
    cluster.write(task.resource, task.step, {
      method: "DELETE",
      body: { propagationPolicy: "Background", preconditions: { uid: uidOf(task.live), resourceVersion } },
    }),
  );
}

/** A write to the status raises the resourceVersion too. Only a change to what was planned on is a reason to stop. */
async function whileAsPlanned(
  task: SyncTask,
  cluster: ClusterSource,
  write: (resourceVersion: string) => Promise<unknown>,
): Promise<void> {
  let live = task.live;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      await write(digString(live, "metadata", "resourceVersion") ?? "");
      return;
    } catch (error) {
      live = await readForRetry(error, task, cluster);
    }
  }
  throw new ChangedSincePlan(live);
}

/** The object as it is now, if the write failed only over its resourceVersion. Any other failure is thrown. */
async function readForRetry(error: unknown, task: SyncTask, cluster: ClusterSource): Promise<JsonObject | undefined> {
  const mayHaveChanged = [404, 409, 422].some((code) => failedWith(error, code));
  if (!mayHaveChanged) throw error;
  const live = await readLive(task, cluster);
  if (!isAsPlanned(task, live)) throw new ChangedSincePlan(live);
  if (!isStaleVersion(error)) throw error;
  return live;
}

/** A conflict over field ownership has the same code, and lists its fields as causes. */
function isStaleVersion(error: unknown): boolean {
  return failedWith(error, 409) && digList(error.status, "details", "causes").length === 0;
}

function isAsPlanned({ live, comparison }: SyncTask, now: JsonObject | undefined): boolean {
  const hasStatusSubresource = comparison?.type.hasStatusSubresource ?? true;
  const before = live && plannedPart(live, hasStatusSubresource);
  const after = now && plannedPart(now, hasStatusSubresource);
  return jsonEqual(before, after);
}

/** Ownership counts, since it decides which fields an apply removes. */
function plannedPart(object: JsonObject, hasStatusSubresource: boolean): JsonObject {
  const managedFields = digList(object, "metadata", "managedFields")
    .filter(isObject)
    .filter(({ subresource }) => subresource !== "status");
  const unversioned = withValue(object, ["metadata", "resourceVersion"], undefined);
  const planned = withValue(unversioned, ["metadata", "managedFields"], managedFields);
  return hasStatusSubresource ? withValue(planned, ["status"], undefined) : planned;
}

/** Reads what a write has stored, and holds it against the prediction. */
export async function readBack(task: SyncTask, comparison: Comparison, cluster: ClusterSource): Promise<StepResult> {
  let stored: JsonObject | undefined;
  try {
    stored = await readLive(task, cluster);
  } catch (error) {
    return { outcome: "failed", reason: `it was written, but cannot be read back: ${messageOf(error)}` };
  }
  if (!stored) return { outcome: "failed", reason: "it was written, but is gone again" };
  const paths = departuresOf(stored, comparison);
  return { outcome: "done", ...(paths.length > 0 && { departures: paths }) };
}

export function departuresOf(stored: JsonObject, comparison: Comparison): string[] {
  return departures(comparison, withoutManagedFields(stored)).map(formatPath);
}

/** No answer, or an error of the server itself: the write may or may not have been stored. */
export function isUndecided(error: unknown): boolean {
  return error instanceof RequestFailure && (error.code === undefined || error.code >= 500);
}

export function describeFailure(error: unknown, { comparison }: SyncTask): string {
  if (!(error instanceof RequestFailure) || !error.status) return messageOf(error);
  const refusal = refusalText(error, comparison?.sensitive ?? false);
  return `the server refused it: ${comparison ? withoutDigestsIn(refusal, digestsToHide(comparison)) : refusal}`;
}
