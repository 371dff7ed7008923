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
    return isObject(live) && isIdle(edit) ? undefined : edit;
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
  const extras = (side: Json | undefined): string[] =>
    isObject(side) ? Object.keys(side).filter((key) => getKey(desired, key) === undefined) : [];
  for (const key of extras(previous)) fields.set(key, literal(null));
  for (const [key, value] of entriesOf(desired)) {
    planning.path.push(key);
    const sides = { previous: dig(previous, key), desired: value, live: dig(live, key) };
    if (changesWithoutStrategy(sides, schema)) {
      const reason = "has no patch strategy that client-side apply can look up, so the apply fails when it changes";
      planning.refusals.push({ cause: "invalid", path: [...planning.path], reason });
    }
    const edit = planValue(sides, childSchema(schema, key), planning);
    planning.path.pop();
    if (edit) fields.set(key, edit);
  }
  const stated = retainKeys ? Object.keys(desired).filter((key) => desired[key] !== null) : [];
  const retains = stated.length > 0 && extras(previous).length + extras(live).length > 0;
  return { op: "object", fields, retain: retains ? stated : undefined };
}

/** kubectl finds no strategy inside raw JSON, nor for a list in a map. For a kind that it does not know, it needs none. */
function changesWithoutStrategy({ previous, desired, live }: Sides<Json>, parent: Schema | undefined): boolean {
  const { facts, typeName } = (parent ?? {}) as BuiltinSchema;
  if (!facts || !(isList(desired) || isObject(desired))) return false;
  if (typeName !== RAW_EXTENSION && !(isList(desired) && childSchema(parent, "")?.type === "array")) return false;
  const isAlike = isList(desired) ? isList : isObject;
  return [previous, live].some((side) => isAlike(side) && !jsonEqual(side, desired));
}

function planList(sides: Sides<readonly Json[]>, schema: Schema, planning: Planning): Edit | undefined {
  const { desired } = sides;
  const mergeKey = schema.patch?.mergeKey;
  const [previous = [], live = []] = [sides.previous, sides.live].map((side) => (isList(side) ? side : []));
  if (previous.length + live.length === 0) return jsonEqual(desired, sides.live) ? undefined : literal(desired);
  if (!checkKeys({ previous, desired, live }, mergeKey, planning)) return literal(desired);

  const [previousByKey, liveByKey] = [groupLastFirst(previous, mergeKey), groupLastFirst(live, mergeKey)];
  const desiredByKey = groupLastFirst(desired, mergeKey);
  const removals = new Set<Json>();
  for (const [key, items] of previousByKey) {
    if (items.length > (desiredByKey.get(key)?.length ?? 0)) removals.add(key);
  }
  const positions = firstPositions(desired);
  const upserts: { key: Json; edit: Edit }[] = [];
  for (const [key, items] of desiredByKey) {
    items.forEach((item, rank) => {
      const pair = { previous: previousByKey.get(key)?.[rank], live: liveByKey.get(key)?.[rank] };
      planning.path.push(positions.get(item) ?? -1);
      const edit = planItem({ ...pair, desired: item }, schema, planning);
      planning.path.pop();
      if (edit) upserts.push({ key, edit });
    });
  }
  const order = desired.map((item) => patchKey(item, mergeKey));
  if (live.length > 0 && !isSubsequence(upserts, order)) {
    const reason = `repeats a ${mergeKey ?? "value"} apart from its twin, for which kubectl cannot order a patch`;
    planning.refusals.push({ cause: "invalid", path: [...planning.path], reason });
  }
  if (sides.live === null && removals.size > 0) {
    const reason = "is null in the live object, so the server refuses the patch that removes an item of it";
    planning.refusals.push({ cause: "invalid", path: [...planning.path], reason });
  }
  // kubectl sorts a live list of scalars before it compares the order.
  const liveOrder = mergeKey ? live.map((item) => patchKey(item, mergeKey)) : live.toSorted();
  if (upserts.length + removals.size === 0 && jsonEqual(order, liveOrder))
    return isList(sides.live) ? undefined : literal(desired);
  const kept = mergeKey ? upserts.filter(({ key }) => !removals.has(key)) : upserts;
  return { op: "list", upserts: kept, removals, order } satisfies ListEdit;
}

function planItem({ previous, desired, live }: Sides<Json>, list: Schema, planning: Planning): Edit | undefined {
  if (!isObject(desired)) return live === undefined ? literal(desired) : undefined;
  if (previous === undefined && live === undefined) return literal(desired);
  const edit = planObject({ previous, desired, live }, list.items, list.patch?.retainKeys, planning);
  return isIdle(edit) ? undefined : edit;
}

/** kubectl pairs items that share a key from the last one backwards. */
function groupLastFirst(items: readonly Json[], mergeKey: string | undefined): Map<Json, Json[]> {
  const groups = groupBy(items, (item) => patchKey(item, mergeKey));
  for (const group of groups.values()) group.reverse();
  return groups;
}

function checkKeys(
  { previous, desired, live }: Readonly<Record<keyof Sides<Json>, readonly Json[]>>,
  mergeKey: string | undefined,
  { path, refusals }: Planning,
): boolean {
  const lacksKey = (item: Json): boolean => (mergeKey ? dig(item, mergeKey) === undefined : typeof item === "object");
  const flaw = mergeKey ? `has no ${mergeKey}, by which client-side apply merges this list` : "must be a scalar";
  const index = desired.findIndex(lacksKey);
  if (index >= 0) refusals.push({ cause: "invalid", path: [...path, index], reason: flaw });
  else if (previous.some(lacksKey) || live.some(lacksKey)) {
    const where = live.some(lacksKey) ? "the live object" : "the last-applied annotation";
    refusals.push({ cause: "invalid", path: [...path], reason: `holds, in ${where}, an item that ${flaw}` });
  } else return true;
  return false;
}

function isSubsequence(upserts: ListEdit["upserts"], order: readonly Json[]): boolean {
  let from = 0;
  return upserts.every(({ key }) => {
    from = order.indexOf(key, from) + 1;
    return from > 0;
  });
}

function isIdle(edit: ObjectEdit): boolean {
  return edit.fields.size === 0 && !edit.retain;
}
