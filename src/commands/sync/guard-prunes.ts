import type { Subject } from "../../diff/live-state.js";
import type { Findings } from "../../diff/report.js";
import { groupBy } from "../../object/collections.js";
import { describeRef, kindKey, objectKey, uidOf } from "../../object/identity.js";
import { type JsonObject, jsonEqual } from "../../object/json.js";
import { ABSENT, type LiveSource, type Lookup } from "../../object/live-source.js";
import { isPlanned, leave, type SyncTask } from "./task.js";

/**
 * Nothing says which object replaces or still needs a pruned one. So a deletion is left for as long as any other step
 * is, or is only asked of an owner, which may take any time.
 */
export function guardPrunes(tasks: readonly SyncTask[]): void {
  const others = tasks.filter(({ step }) => step.action !== "delete");
  const left = others.find(({ step }) => step.outcome === "left");
  const delegated = others.find(({ managedBy }) => managedBy);
  for (const task of plannedDeletions(tasks)) {
    const awaited = left ?? (task.managedBy ? undefined : delegated);
    if (!awaited) continue;
    const { step } = awaited;
    leave(task, { reason: `it may be needed until the ${step.action} of ${describeRef(step)} is done` });
  }
}

export function plannedDeletions(tasks: readonly SyncTask[]): SyncTask[] {
  return tasks.filter((task) => isPlanned(task) && task.step.action === "delete");
}

/** Reads the input's objects again before anything is pruned. One that was rolled back may need what would go. */
export async function whyPrunesAreStale(
  inputs: readonly Findings[],
  tasks: readonly SyncTask[],
  source: LiveSource,
): Promise<string | undefined> {
  const stepped = new Set(tasks.map(({ step }) => objectKey(step)));
  const settled = inputs.flatMap(({ entries }) =>
    [...entries].flatMap(([subject, { skipped }]) => (skipped || stepped.has(objectKey(subject.ref)) ? [] : subject)),
  );
  for (const subjects of groupBy(settled, ({ ref }) => kindKey(ref)).values()) {
    const { resource } = subjects[0].kind;
    if (resource.state !== "found") continue;
    const refs = subjects.map(({ ref }) => ref);
    const answers = await source.get(resource.value, refs);
    const moved = subjects.find((subject, index) => !isStill(subject, answers[index] ?? ABSENT));
    if (moved) return `${describeRef(moved.ref)} is not as the plan found it, and may need it. Run sync again`;
  }
  return undefined;
}

function isStill({ live }: Subject, now: Lookup<JsonObject>): boolean {
  if (live.state !== "found" || now.state !== "found") return live.state === now.state;
  return uidOf(live.value) === uidOf(now.value) && jsonEqual(desiredPart(live.value), desiredPart(now.value));
}

function desiredPart({ metadata: _metadata, status: _status, ...rest }: JsonObject): JsonObject {
  return rest;
}
