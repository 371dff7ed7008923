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
  return isObject(value) ? mapValues(value, (child) => (child === null ? undefined : withoutNullKeys(child))) : value;
}

/** `value`, with each part that equals the same part of `other` replaced by that part, so that identity tells what differs. */
export function sharingWith(value: Json, other: Json | undefined): Json {
  if (typeof value !== "object" || value === null || value === other) return value;
  if (isList(value)) {
    if (!isList(other)) return value;
    const items = value.map((item, index) => sharingWith(item, other[index]));
    return items.length === other.length && items.every((item, index) => item === other[index]) ? other : items;
  }
  if (!isObject(other)) return value;
  let copy: JsonDraft | undefined;
  let equalKeys = 0;
  let equal = true;
  for (const key in value) {
    const counterpart = getKey(other, key);
    const shared = sharingWith(value[key] as Json, counterpart);
    if (shared !== value[key]) {
      copy ??= { ...value };
      setKey(copy, key, shared);
    }
    if (shared === counterpart) equalKeys++;
    else equal = false;
  }
  return equal && equalKeys === Object.keys(other).length ? other : (copy ?? value);
}
