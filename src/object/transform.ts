import { getKey, isList, isObject, type Json, type JsonDraft, type JsonObject, setKey } from "./json.js";

/** Maps each value, and drops those that map to undefined. Returns `object` itself when nothing changes. */
export function mapValues(object: JsonObject, map: (value: Json, key: string) => Json | undefined): JsonObject {
  let copy: JsonDraft | undefined;
  for (const key in object) {
    const value = object[key] as Json;
    const mapped = map(value, key);
    if (mapped === value) continue;
    copy ??= { ...object };
    if (mapped === undefined) delete copy[key];
    else setKey(copy, key, mapped);
  }
  return copy ?? object;
}

/** Maps each item. Returns `list` itself when nothing changes. */
export function mapItems(list: readonly Json[], map: (item: Json, index: number) => Json): readonly Json[] {
  const mapped = list.map(map);
  return mapped.every((item, index) => item === list[index]) ? list : mapped;
}

/** Drops every key whose value is null, at any depth. Null items of a list stay. */
export function withoutNullKeys(value: JsonObject): JsonObject;
export function withoutNullKeys(value: Json): Json;
export function withoutNullKeys(value: Json): Json {
  if (isList(value)) return mapItems(value, (item) => withoutNullKeys(item));
  if (!isObject(value)) return value;
  return mapValues(value, (child) => (child === null ? undefined : withoutNullKeys(child)));
}

/** `value`, with each part that equals the same part of `other` replaced by that part, so that identity tells what differs. */
export function sharingWith(value: Json, other: Json | undefined): Json {
  if (typeof value !== "object" || value === null || value === other) return value;
  if (isList(value)) return isList(other) ? sharingItems(value, other) : value;
  return isObject(other) ? sharingFields(value, other) : value;
}

function sharingItems(list: readonly Json[], other: readonly Json[]): readonly Json[] {
  const items = list.map((item, index) => sharingWith(item, other[index]));
  const isEqual = items.length === other.length && items.every((item, index) => item === other[index]);
  return isEqual ? other : items;
}

function sharingFields(object: JsonObject, other: JsonObject): JsonObject {
  let copy: JsonDraft | undefined;
  let size = 0;
  let allShared = true;
  for (const key in object) {
    const counterpart = getKey(other, key);
    const shared = sharingWith(object[key] as Json, counterpart);
    if (shared !== object[key]) {
      copy ??= { ...object };
      setKey(copy, key, shared);
    }
    if (shared !== counterpart) allShared = false;
    size++;
  }
  if (allShared && size === Object.keys(other).length) return other;
  return copy ?? object;
}
