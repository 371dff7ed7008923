import type { Subject } from "../../diff/live-state.js";
import type { UnitFindings } from "../../engine/predict.js";
import { type Survey, survey } from "../../engine/survey.js";
import { messageOf } from "../../object/errors.js";
import { describeRef, objectKey, uidOf } from "../../object/identity.js";
import { digList, digString, type JsonObject, jsonEqual } from "../../object/json.js";
import type { LiveSource, Lookup } from "../../object/live-source.js";
import { isDestructive, isPlanned, leave, type SyncTask } from "./task.js";

/**
 * Nothing says which object replaces or still needs a pruned one. So a deletion is left for as long as any other step
 * is, or is only asked of another owner, which may take any time.
 */
export function guardPrunes(tasks: readonly SyncTask[]): void {
  const others = tasks.filter(({ step }) => step.action !== "delete");
  const left = others.find(({ step }) => step.outcome === "left");
  const asked = others.filter(({ managedBy }) => managedBy);
  for (const task of plannedDeletions(tasks)) {
    const awaited = left ?? asked.find((other) => !mayShareOwner(other, task));
    if (!awaited) continue;
    const { step } = awaited;
    leave(task, { reason: `it may be needed until the ${step.action} of ${describeRef(step)} is done` });
  }
}

/** Until the owners have been read, only their tools can be compared. */
function mayShareOwner(a: SyncTask, b: SyncTask): boolean {
  if (a.step.owner && b.step.owner) return objectKey(a.step.owner) === objectKey(b.step.owner);
  return a.managedBy?.tool === b.managedBy?.tool;
}

export function plannedDeletions(tasks: readonly SyncTask[]): SyncTask[] {
  return tasks.filter((task) => isPlanned(task) && task.step.action === "delete");
}

/** The garbage collector would take an object of the input along, which the plan shows as staying. */
export function guardDependents(tasks: readonly SyncTask[], inputs: readonly UnitFindings[]): void {
  const dependents = new Map<string | undefined, Subject>();
  for (const subject of inputs.flatMap(({ state }) => state.subjects)) {
    const owners = subject.live.state === "found" ? digList(subject.live.value, "metadata", "ownerReferences") : [];
    for (const owner of owners) dependents.set(digString(owner, "uid"), subject);
  }
  for (const task of tasks.filter((one) => isPlanned(one) && isDestructive(one))) {
    const dependent = dependents.get(uidOf(task.live));
    if (dependent) leave(task, { reason: `it owns ${describeRef(dependent.ref)}, which would go with it` });
  }
}

/** Makes a unit's lookups again before anything is pruned. An object that was rolled back may need what would go. */
export async function whyPrunesAreStale(
  planned: UnitFindings,
  tasks: readonly SyncTask[],
  source: LiveSource,
): Promise<string | undefined> {
  let now: Survey;
  try {
    now = await survey(planned.unit, planned.input, { source, earlier: planned.state.earlier });
  } catch (error) {
    return `what the plan stood on has changed: ${messageOf(error)}`;
  }
  const [problem] = now.problems;
  if (problem) return problem.message;
  const stepped = new Set(tasks.map(({ step }) => objectKey(step)));
  const lives = new Map(now.state.subjects.map(({ ref, live }) => [objectKey(ref), live]));
  for (const [{ ref, live }, { skipped }] of planned.entries) {
    const key = objectKey(ref);
    if (skipped || stepped.has(key) || isStill(live, lives.get(key))) continue;
    return `${describeRef(ref)} is not as the plan found it, and may need it. Run sync again`;
  }
  return undefined;
}

function isStill(before: Lookup<JsonObject>, now: Lookup<JsonObject> | undefined): boolean {
  if (before.state !== "found" || now?.state !== "found") return before.state === now?.state;
  return uidOf(before.value) === uidOf(now.value) && jsonEqual(desiredPart(before.value), desiredPart(now.value));
}

function desiredPart({ metadata: _metadata, status: _status, ...rest }: JsonObject): JsonObject {
  return rest;
}
