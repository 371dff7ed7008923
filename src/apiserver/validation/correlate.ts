// Matches CorrelatedObject and its CachedDeepEqual in k8s.io/apiserver/pkg/cel/common.

import { getKey, isList, isObject, type Json, jsonEqual } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { childSchema, type Schema } from "../../schema/schema.js";

/** The key of an item of a `map` list, as text. */
export function mapKeyOf(item: Json, { listMapKeys = [] }: Schema): string {
  return listMapKeys
    .map((name) => (isObject(item) ? getKey(item, name) : undefined))
    .map((value) => (value === undefined ? "" : canonicalJson(value)))
    .join("\n");
}

/** For each item of a list, the stored item that it is a new version of. Only the items of a `map` list have one. */
export function storedItems(items: readonly Json[], stored: Json | undefined, schema: Schema): (Json | undefined)[] {
  if (schema.listType !== "map" || !isList(stored)) return [];
  const byKey = new Map(stored.toReversed().map((item) => [mapKeyOf(item, schema), item]));
  return items.map((item) => byKey.get(mapKeyOf(item, schema)));
}

/**
 * Whether validation ratcheting takes a value as unchanged. A `map` list may be reordered.
 * An object with undeclared keys never is, since the server cannot pair them.
 */
export function isUnchanged(value: Json, stored: Json | undefined, schema: Schema): boolean {
  if (isObject(value) && isObject(stored)) {
    const keys = Object.keys(value);
    return (
      keys.length === Object.keys(stored).length &&
      keys.every((key) => {
        const child = childSchema(schema, key);
        return child !== undefined && isUnchanged(value[key] as Json, getKey(stored, key), child);
      })
    );
  }
  if (isList(value) && isList(stored) && schema.listType === "map") {
    const paired = storedItems(value, stored, schema);
    return (
      value.length === stored.length &&
      value.every((item, index) => isUnchanged(item, paired[index], schema.items ?? {}))
    );
  }
  return jsonEqual(value, stored);
}
