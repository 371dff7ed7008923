// One walk in place of three: the type check, the merge, and the search for released fields. It builds nothing.

import { isEmptyObject, isList, isObject, type Json, type JsonObject, jsonEqual } from "../../object/json.js";
import type { FieldSet } from "./field-set.js";
import { encodeFields, hasChildren } from "./fields-v1.js";
import type { ListType, MapType, MergeType } from "./merge-type.js";
import { fieldToken, isLeaf, itemToken, sameKey } from "./parts.js";
import { fitsScalar, typeCheck } from "./type-check.js";

/** A value that is replaced as one piece, and that the live object has too, but not the same. */
export interface Differing {
  readonly path: (string | number)[];
  readonly applied: Json;
  readonly live: Json | undefined;
}

interface Walk {
  readonly differing: Differing[];
  readonly serverVersion: string | undefined;
}

interface Field {
  readonly token: string;
  readonly type: MergeType;
  readonly isDeclared: boolean;
}

const NOTHING_OWNED: JsonObject = {};
/** A token that is spelled anew is hashed anew, which takes longer than all else that is done with a field. */
const declaredFields = new WeakMap<MapType, Map<string, Field>>();

/**
 * The only places in which an apply changes `live`. Undefined unless it is sure that the apply passes the type check,
 * adds nothing, and still claims all that its manager `owned`.
 */
export function differingValues(
  applied: JsonObject,
  live: JsonObject,
  owned: FieldSet,
  { map }: MergeType,
  serverVersion: string | undefined,
): Differing[] | undefined {
  const walk: Walk = { differing: [], serverVersion };
  return map?.atomic === false && restatesMap(applied, live, encodeFields(owned), map, walk)
    ? walk.differing
    : undefined;
}

/** `owned` is in FieldsV1. */
function restatesMap(applied: JsonObject, live: JsonObject, owned: JsonObject, map: MapType, walk: Walk): boolean {
  const known = declaredFields.get(map) ?? new Map<string, Field>();
  if (known.size === 0) declaredFields.set(map, known);
  let released = countTokens(owned);
  for (const key in applied) {
    const field = known.get(key) ?? findField(key, map, known);
    if (!field || !Object.hasOwn(live, key)) return false;
    const node = owned[field.token];
    if (node !== undefined) released--;
    const value = applied[key] as Json;
    const stored = live[key];
    const found = walk.differing.length;
    if (!restates(value, stored, node, field.type, field.isDeclared, walk)) return false;
    if (walk.differing.length > found) placeUnder(key, walk.differing, found);
  }
  return released === 0;
}

function findField(key: string, map: MapType, known: Map<string, Field>): Field | undefined {
  const declared = map.fields.get(key);
  const type = (declared ?? map.other)?.();
  const field = type && { token: fieldToken(key), type, isDeclared: declared !== undefined };
  if (field?.isDeclared) known.set(key, field);
  return field;
}

function restates(
  applied: Json,
  live: Json | undefined,
  node: Json | undefined,
  type: MergeType,
  isDeclared: boolean,
  walk: Walk,
): boolean {
  const ownsParts = hasChildren(node);
  if (typeof applied !== "object") {
    if (applied !== live) walk.differing.push({ path: [], applied, live });
    return !ownsParts && fitsScalar(applied, type);
  }
  if (applied === null || isEmptyObject(applied) || isLeaf(applied, type))
    return !ownsParts && restatesWhole(applied, live, type, walk);
  // A declared field that holds others is not claimed itself, so an earlier claim on it is released.
  if (isDeclared && node !== undefined && (!ownsParts || "." in node)) return false;
  const owned = ownsParts ? node : NOTHING_OWNED;
  if (isList(applied)) return isList(live) && restatesItems(applied, live, owned, type.list as ListType, walk);
  return isObject(live) && restatesMap(applied, live, owned, type.map as MapType, walk);
}

function restatesWhole(applied: Json, live: Json | undefined, type: MergeType, walk: Walk): boolean {
  if (applied === null || typeCheck(applied, type, walk).length > 0) return false;
  if (jsonEqual(applied, live)) return true;
  walk.differing.push({ path: [], applied, live });
  return !isEmptyObject(applied);
}

function restatesItems(
  applied: readonly Json[],
  live: readonly Json[],
  owned: JsonObject,
  list: ListType,
  walk: Walk,
): boolean {
  if (applied.length !== live.length || list.keys.length === 0) return false;
  const tokens = new Set<string>();
  const type = list.item();
  let released = countTokens(owned);
  for (const [index, item] of applied.entries()) {
    const stored = live[index];
    if (!hasWholeKey(item, list) || !sameKey(item, stored, list)) return false;
    const token = itemToken(item, list);
    tokens.add(token);
    const node = owned[token];
    if (node !== undefined) released--;
    const found = walk.differing.length;
    if (!restates(item, stored, node, type, false, walk)) return false;
    if (walk.differing.length > found) placeUnder(index, walk.differing, found);
  }
  return released === 0 && tokens.size === applied.length;
}

function hasWholeKey(item: Json, { keys }: ListType): boolean {
  return isObject(item) && keys.every((key) => key.default !== undefined || Object.hasOwn(item, key.name));
}

/** Few values differ, so their paths are made on the way back up. */
function placeUnder(step: string | number, differing: readonly Differing[], from: number): void {
  for (const { path } of differing.slice(from)) path.unshift(step);
}

function countTokens(node: JsonObject): number {
  let count = 0;
  for (const token in node) if (token !== ".") count++;
  return count;
}
