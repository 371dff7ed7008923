// How a value splits into parts that have owners. The token of an item matches listItemToPathElement in
// sigs.k8s.io/structured-merge-diff/typed.

import { groupBy, uniqueBy } from "../../object/collections.js";
import {
  getKey,
  isList,
  isObject,
  type Json,
  type JsonDraft,
  type JsonObject,
  jsonEqual,
  setKey,
} from "../../object/json.js";
import { canonicalJson, parseJson } from "../../object/json-text.js";
import { indexOfKey } from "../../object/list-index.js";
import { cached, weaklyMemoized } from "../../object/memoized.js";
import { FREE_FORM, fieldType, type ListKey, type ListType, type MergeType, OPAQUE } from "./merge-type.js";

/** A piece of a value that can have an owner of its own. */
export interface Part {
  readonly value: Json;
  readonly type: MergeType;
  /** A field that the schema names, as opposed to a map key or a list item. */
  readonly declared: boolean;
}

/** True for a value that is owned and replaced as one piece. A null takes the form of its type. */
export function isLeaf(value: Json, type: MergeType): boolean {
  if (isList(value)) return type.list?.atomic ?? true;
  if (isObject(value)) return type.map?.atomic ?? true;
  if (value !== null) return true;
  if (type.map) return type.map.atomic;
  if (type.scalar !== undefined) return true;
  return type.list?.atomic ?? true;
}

/** The parts of a value by their FieldsV1 tokens. Items that share a key count as one opaque part. */
export function partsOf(value: Json | undefined, type: MergeType): Map<string, Part> {
  const parts = new Map<string, Part>();
  if (isObject(value) && type.map?.atomic === false) {
    for (const key in value) {
      const declared = type.map.fields.has(key);
      parts.set(fieldToken(key), { value: value[key] as Json, type: fieldType(type, key) ?? FREE_FORM, declared });
    }
  } else if (isList(value) && type.list?.atomic === false) {
    for (const item of value) {
      const token = itemToken(item, type.list);
      const duplicate = parts.get(token);
      if (duplicate) parts.set(token, { value: [duplicate.value, item], type: OPAQUE, declared: false });
      else parts.set(token, { value: item, type: type.list.item(), declared: false });
    }
  }
  return parts;
}

export function fieldToken(key: string): string {
  return `f:${key}`;
}

export function keyToken(key: JsonObject): string {
  return `k:${canonicalJson(key)}`;
}

/** The fields of a list's key in the order of a token, each with the text before its value. */
const keyLabelsOf = weaklyMemoized(({ keys }: ListType) =>
  uniqueBy(keys, ({ name }) => name)
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((field) => ({ field, label: `${JSON.stringify(field.name)}:` })),
);

/** For a list with keys, the same as the `keyToken` of the `itemKey`, without building that. */
export function itemToken(item: Json, list: ListType): string {
  if (list.keys.length === 0) return `v:${canonicalJson(item)}`;
  let fields = "";
  for (const { field, label } of keyLabelsOf(list)) {
    const value = keyField(item, field);
    if (value !== undefined) fields += `${fields && ","}${label}${canonicalJson(value)}`;
  }
  return `k:{${fields}}`;
}

const tokenIndexesOf = weaklyMemoized((_: readonly Json[]) => new Map<ListType, ReadonlyMap<string, number[]>>());

/** Where the items with a token stand. A list is indexed once, since each of its items may be asked for. */
export function positionsOfToken(items: readonly Json[], token: string, list: ListType): readonly number[] {
  if (items.length === 0) return [];
  const tokenAt = (position: number): string => itemToken(items[position] ?? null, list);
  const index = cached(tokenIndexesOf(items), list, () => groupBy(items.keys(), tokenAt));
  return index.get(token) ?? [];
}

/** Whether two items have the same token, without the cost of spelling it. */
export function sameKey(a: Json | undefined, b: Json | undefined, { keys }: ListType): boolean {
  if (keys.length === 0) return jsonEqual(a, b);
  return keys.every((field) => jsonEqual(keyField(a, field), keyField(b, field)));
}

function keyField(item: Json | undefined, field: ListKey): Json | undefined {
  const stated = isObject(item) ? getKey(item, field.name) : undefined;
  return stated === undefined ? field.default : stated;
}

/** A missing key field takes its default, or is left out when it has none. */
export function itemKey(item: Json, list: ListType): JsonObject {
  const key: JsonDraft = {};
  for (const field of list.keys) {
    const value = keyField(item, field);
    if (value !== undefined) setKey(key, field.name, value);
  }
  return key;
}

const setItemsOf = weaklyMemoized((items: readonly Json[]) => groupBy(items, (item) => `v:${canonicalJson(item)}`));

/** The part of a value that a token names, found without a schema. */
export function valueUnder(value: Json, token: string): Json | undefined {
  if (token.startsWith("f:")) return isObject(value) ? getKey(value, token.slice(2)) : undefined;
  if (!isList(value)) return undefined;
  if (!token.startsWith("k:")) return setItemsOf(value).get(token)?.[0];
  const key = keyOfToken(token);
  return key && value[indexOfKey(value, key)];
}

/** Undefined for a token that is not a well-formed key. */
export function keyOfToken(token: string): JsonObject | undefined {
  try {
    const key = token.startsWith("k:") ? parseJson(token.slice(2)) : undefined;
    return isObject(key) ? key : undefined;
  } catch {
    return undefined;
  }
}
