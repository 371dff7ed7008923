import { setTimeout as sleep } from "node:timers/promises";
import { isForbidden } from "../../live/cluster/read-failure.js";
import { groupBy, uniqueBy } from "../../object/collections.js";
import { describeRef, kindKey, type ObjectRef, objectKey, refOf } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { AUTOSCALER } from "../../object/kinds.js";
import {
  ABSENT,
  type ApiResource,
  found,
  type LiveSource,
  type Lookup,
  type ServedKinds,
} from "../../object/live-source.js";
import { type Clock, overdue } from "../../status/diagnose.js";
import { type Examination, examine } from "../../status/examine.js";
import { Inventory, itemOf, targetOf } from "../../status/inventory.js";
import { CAUSE_KINDS } from "../../status/stuck/descent.js";
import { needsOnlyMetadata } from "./gather.js";

/** Long enough for a working controller to catch up with a change that left no time in managedFields. */
export const SECOND_LOOK_MS = 3000;

/** Lists are read at different moments, and some edits leave no time. Only what is still wrong a little later is reported. */
export async function lookAgain(
  examinations: Examination[],
  clock: Clock,
  source: LiveSource,
  served: ServedKinds,
  onProgress: ((message: string) => void) | undefined,
): Promise<Examination[]> {
  const suspects = examinations.filter((examination) => overdue(examination, clock).length > 0);
  if (suspects.length === 0) return examinations;
  onProgress?.("Reading the suspects again");
  await sleep(SECOND_LOOK_MS);
  const second = await reexamine(suspects, source, served);
  return examinations.flatMap((first) => {
    if (!second.has(first)) return first;
    const again = second.get(first);
    if (!again) return [];
    const rules = first.suspicions.map(({ rule }) => rule);
    return { ...again, suspicions: again.suspicions.filter(({ rule }) => rules.includes(rule)) };
  });
}

/** Examines objects anew, after reading them and all that was held against them again. One that is gone maps to undefined. */
export async function reexamine(
  suspects: readonly Examination[],
  source: LiveSource,
  served: ServedKinds,
): Promise<Map<Examination, Examination | undefined>> {
  const earlier = suspects[0]?.subject.inventory;
  if (!earlier) return new Map();
  const items = new Map(earlier.items.map((item) => [item.key, item]));
  const failures = new Map<string, string>();
  const byKind = groupBy(uniqueBy(suspects.flatMap(involvedIn), objectKey), kindKey);
  await Promise.all(
    served.resources.map(async (resource) => {
      const refs = byKind.get(kindKey(resource)) ?? [];
      const answers = refs.length > 0 ? await readAgain(source, resource, refs) : [];
      for (const [index, ref] of refs.entries()) {
        const answer = answers[index];
        if (answer?.state === "found") items.set(objectKey(ref), itemOf(answer.value));
        else if (answer?.state !== "unreadable") items.delete(objectKey(ref));
        else if (!isListedOnly(ref, answer.reason)) failures.set(objectKey(ref), answer.reason);
      }
    }),
  );
  const inventory = new Inventory([...items.values()], earlier.gap);
  return new Map(suspects.map((suspect) => [suspect, examineIn(inventory, suspect, failures)]));
}

/** A role may let pods or events be listed and not got. Their first reading stands. */
function isListedOnly(ref: ObjectRef, reason: string): boolean {
  return isForbidden(reason) && CAUSE_KINDS.some((kind) => kindKey(kind) === kindKey(ref));
}

/** `failures` says, by object, why it could not be read again. */
function examineIn(
  inventory: Inventory,
  suspect: Examination,
  failures: ReadonlyMap<string, string>,
): Examination | undefined {
  const item = inventory.find(suspect.subject.item);
  if (!item) return undefined;
  const again = examine(item, inventory, suspect.subject.commands);
  const reason = involvedIn(suspect)
    .map((ref) => failures.get(objectKey(ref)))
    .find(Boolean);
  if (!reason) return again;
  const unread = { what: `a second reading of ${describeRef(item)}`, reason };
  return { ...again, unchecked: [...again.unchecked, unread] };
}

/** A get would fetch a Secret's data, so such kinds are listed as they were at first. */
async function readAgain(
  source: LiveSource,
  resource: ApiResource,
  refs: readonly ObjectRef[],
): Promise<readonly Lookup<JsonObject>[]> {
  if (!resource.namespaced || !needsOnlyMetadata(resource)) return source.get(resource, refs);
  const answers = new Map<string, Lookup<JsonObject>>(refs.map((ref) => [objectKey(ref), ABSENT]));
  const onPage = (objects: readonly JsonObject[]): void => {
    for (const object of objects) {
      const key = objectKey(refOf(object));
      if (answers.has(key)) answers.set(key, found(object));
    }
  };
  for (const [namespace, wanted] of groupBy(refs, (ref) => ref.namespace ?? "")) {
    const outcome = await source.stream(resource, namespace, onPage, { metadataOnly: true });
    if (outcome.state === "unreadable") for (const ref of wanted) answers.set(objectKey(ref), outcome);
  }
  return refs.map((ref) => answers.get(objectKey(ref)) ?? ABSENT);
}

function involvedIn({ subject: { item, inventory }, suspicions }: Examination): ObjectRef[] {
  return [
    item,
    ...(item.kindKey === kindKey(AUTOSCALER) ? [targetOf(item)] : []),
    ...inventory.autoscalersOf(item),
    ...inventory.workloadsOf(item),
    ...suspicions.flatMap(({ evidence }) => evidence.map((one) => one.item)),
  ];
}
