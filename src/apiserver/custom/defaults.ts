// Matches Default in k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting.

import { getKey, isList, isObject, type Json, type JsonDraft, type JsonObject, setKey } from "../../object/json.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { mapItems, mapValues } from "../../object/transform.js";
import { childSchema, type Schema } from "../../schema/schema.js";

/** Fills in a schema's defaults: for absent fields of an object that is there, and for nulls that are not allowed. */
export function applyDefaults(object: JsonObject, schema: Schema): JsonObject {
  let filled: JsonDraft | undefined;
  for (const [name, fallback] of defaultedFields(schema)) {
    if (getKey(object, name) !== undefined) continue;
    filled ??= { ...object };
    setKey(filled, name, fallback);
  }
  return mapValues(filled ?? object, (value, key) => withDefaults(value, childSchema(schema, key)));
}

export function withDefaults(stated: Json, schema: Schema | undefined): Json {
  if (!schema) return stated;
  const value = stated === null && !schema.nullable ? (schema.default ?? null) : stated;
  if (isList(value)) return mapItems(value, (item) => withDefaults(item, schema.items));
  return isObject(value) ? applyDefaults(value, schema) : value;
}

/** The name and the default of each field that has one. */
export const defaultedFields = weaklyMemoized((schema: Schema): readonly (readonly [string, Json])[] => {
  const fields: [string, Json][] = [];
  for (const [name, child] of schema.properties ?? []) {
    if (child.default !== undefined) fields.push([name, child.default]);
  }
  return fields;
});
