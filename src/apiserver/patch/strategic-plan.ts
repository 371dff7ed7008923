// Matches CreateThreeWayMergePatch in k8s.io/apimachinery/pkg/util/strategicpatch.

import { firstPositions, groupBy } from "../../object/collections.js";
import { dig, entriesOf, getKey, isList, isObject, type Json, type JsonObject, jsonEqual } from "../../object/json.js";
import type { Step } from "../../object/path.js";
import { type BuiltinSchema, RAW_EXTENSION } from "../../schema/builtin/table.js";
import { childSchema, type Schema } from "../../schema/schema.js";
import type { Refusal } from "../outcome.js";
import { type Edit, type ListEdit, literal, type ObjectEdit, patchKey } from "./strategic-patch.js";

/** One place in the last applied manifest, in the new one, and in the live object. */
interface Sides<T extends Json> {
  readonly previous: Json | undefined;
  readonly desired: T;
  readonly live: Json | undefined;
}

/** The three sides of a merged list. A side that is no list counts as empty. */
type Lists = Readonly<Record<keyof Sides<Json>, readonly Json[]>>;

interface Planning {
  readonly path: Step[];
  readonly refusals: Refusal[];
}

/** The strategic merge patch that kubectl sends for a built-in kind, or why it cannot make one. */
export function threeWayStrategicPatch(
  sides: Sides<JsonObject>,
  schema: Schema,
): { patch: ObjectEdit; refusals: Refusal[] } {
  const planning: Planning = { path: [], refusals: [] };
  return { patch: planObject(sides, schema, false, planning), refusals: planning.refusals };
}

function planValue(
  { previous, desired, live }: Sides<Json>,
  schema: Schema | undefined,
  planning: Planning,
): Edit | undefined {
  if (isObject(desired) && !schema?.patch?.replace && (isObject(previous) || isObject(live))) {
    const edit = planObject({ previous, desired, live }, schema, schema?.patch?.retainKeys, planning);
    return isObject(live) && changesNothing(edit) ? undefined : edit;
  }
  if (isList(desired) && schema?.patch?.merge && (isList(previous) || isList(live))) {
    return planList({ previous, desired, live }, schema, planning);
  }
  return jsonEqual(desired, live) ? undefined : literal(desired);
}

function planObject(
  { previous, desired, live }: Sides<JsonObject>,
  schema: Schema | undefined,
  retainKeys: boolean | undefined,
  planning: Planning,
): ObjectEdit {
  const fields = new Map<string, Edit>();
  const dropped = keysBeyond(desired, previous);
  for (const key of dropped) fields.set(key, literal(null));
  for (const [key, value] of entriesOf(desired)) {
    planning.path.push(key);
    const sides = { previous: dig(previous, key), desired: value, live: dig(live, key) };
    if (changesWithoutStrategy(sides, schema)) {
      refuse(planning, "has no patch strategy that client-side apply can look up, so the apply fails when it changes");
    }
    const edit = planValue(sides, childSchema(schema, key), planning);
    planning.path.pop();
    if (edit) fields.set(key, edit);
  }
  const stated = retainKeys ? Object.keys(desired).filter((key) => desired[key] !== null) : [];
  const retains = stated.length > 0 && dropped.length + keysBeyond(desired, live).length > 0;
  return { op: "object", fields, retain: retains ? stated : undefined };
}

/** The keys of another side that the manifest lacks. */
function keysBeyond(desired: JsonObject, side: Json | undefined): string[] {
  return isObject(side) ? Object.keys(side).filter((key) => getKey(desired, key) === undefined) : [];
}

/** kubectl finds no strategy inside raw JSON, nor for a list in a map. For a kind that it does not know, it needs none. */
function changesWithoutStrategy({ previous, desired, live }: Sides<Json>, parent: Schema | undefined): boolean {
  const { facts, typeName } = (parent ?? {}) as BuiltinSchema;
  if (!facts || !(isList(desired) || isObject(desired))) return false;
  const isListInMap = isList(desired) && childSchema(parent, "")?.type === "array";
  if (typeName !== RAW_EXTENSION && !isListInMap) return false;
  const isAlike = isList(desired) ? isList : isObject;
  return [previous, live].some((side) => isAlike(side) && !jsonEqual(side, desired));
}

function planList(sides: Sides<readonly Json[]>, schema: Schema, planning: Planning): Edit | undefined {
  const { desired } = sides;
  const mergeKey = schema.patch?.mergeKey;
  const previous = isList(sides.previous) ? sides.previous : [];
  const live = isList(sides.live) ? sides.live : [];
  if (previous.length + live.length === 0) return jsonEqual(desired, sides.live) ? undefined : literal(desired);
  const lists = { previous, desired, live };
  if (!checkKeys(lists, mergeKey, planning)) return literal(desired);

  const edit = planItems(lists, schema, planning);
  checkListEdit(edit, sides.live, mergeKey, planning);
  const { upserts, removals, order } = edit;
  const isUnchanged = upserts.length + removals.size === 0 && jsonEqual(order, orderOf(live, mergeKey));
  if (isUnchanged) return isList(sides.live) ? undefined : literal(desired);
  return mergeKey ? { ...edit, upserts: upserts.filter(({ key }) => !removals.has(key)) } : edit;
}

/** kubectl sorts a live list of scalars before it compares the order. */
function orderOf(live: readonly Json[], mergeKey: string | undefined): Json[] {
  return mergeKey ? live.map((item) => patchKey(item, mergeKey)) : live.toSorted();
}

function planItems({ previous, desired, live }: Lists, schema: Schema, planning: Planning): ListEdit {
  const mergeKey = schema.patch?.mergeKey;
  const previousByKey = groupLastFirst(previous, mergeKey);
  const desiredByKey = groupLastFirst(desired, mergeKey);
  const liveByKey = groupLastFirst(live, mergeKey);
  const removals = new Set<Json>();
  for (const [key, items] of previousByKey) {
    if (items.length > (desiredByKey.get(key)?.length ?? 0)) removals.add(key);
  }
  const positions = firstPositions(desired);
  const upserts: { key: Json; edit: Edit }[] = [];
  for (const [key, items] of desiredByKey) {
    items.forEach((item, rank) => {
      const sides = { previous: previousByKey.get(key)?.[rank], desired: item, live: liveByKey.get(key)?.[rank] };
      planning.path.push(positions.get(item) ?? -1);
      const edit = planItem(sides, schema, planning);
      planning.path.pop();
      if (edit) upserts.push({ key, edit });
    });
  }
  const order = desired.map((item) => patchKey(item, mergeKey));
  return { op: "list", upserts, removals, order };
}

function checkListEdit(edit: ListEdit, live: Json | undefined, mergeKey: string | undefined, planning: Planning): void {
  if (isList(live) && live.length > 0 && !followsOrder(edit)) {
    refuse(planning, `repeats a ${mergeKey ?? "value"} apart from its twin, for which kubectl cannot order a patch`);
  }
  if (live === null && edit.removals.size > 0) {
    refuse(planning, "is null in the live object, so the server refuses the patch that removes an item of it");
  }
}

function planItem({ previous, desired, live }: Sides<Json>, list: Schema, planning: Planning): Edit | undefined {
  if (!isObject(desired)) return live === undefined ? literal(desired) : undefined;
  if (previous === undefined && live === undefined) return literal(desired);
  const edit = planObject({ previous, desired, live }, list.items, list.patch?.retainKeys, planning);
  return changesNothing(edit) ? undefined : edit;
}

/** kubectl pairs items that share a key from the last one backwards. */
function groupLastFirst(items: readonly Json[], mergeKey: string | undefined): Map<Json, Json[]> {
  const groups = groupBy(items, (item) => patchKey(item, mergeKey));
  for (const group of groups.values()) group.reverse();
  return groups;
}

/** Refuses an item that cannot be merged, on any side. True when there is none. */
function checkKeys({ previous, desired, live }: Lists, mergeKey: string | undefined, planning: Planning): boolean {
  const lacksKey = (item: Json): boolean => (mergeKey ? dig(item, mergeKey) === undefined : typeof item === "object");
  const flaw = mergeKey ? `has no ${mergeKey}, by which client-side apply merges this list` : "must be a scalar";
  const index = desired.findIndex(lacksKey);
  if (index >= 0) {
    refuse(planning, flaw, index);
    return false;
  }
  if (!previous.some(lacksKey) && !live.some(lacksKey)) return true;
  const where = live.some(lacksKey) ? "the live object" : "the last-applied annotation";
  refuse(planning, `holds, in ${where}, an item that ${flaw}`);
  return false;
}

/** Whether the items of a patch come in the order that it states. */
function followsOrder({ upserts, order = [] }: ListEdit): boolean {
  let from = 0;
  return upserts.every(({ key }) => {
    from = order.indexOf(key, from) + 1;
    return from > 0;
  });
}

function changesNothing(edit: ObjectEdit): boolean {
  return edit.fields.size === 0 && !edit.retain;
}

function refuse({ path, refusals }: Planning, reason: string, ...below: Step[]): void {
  refusals.push({ cause: "invalid", path: [...path, ...below], reason });
}
