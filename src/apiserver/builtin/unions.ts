// Matches k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1/marshal.go.

import { isList, isObject, type Json } from "../../object/json.js";
import { type BuiltinSchema, JSON_SCHEMA } from "../../schema/builtin/table.js";
import { type Decode, refuse, type Walk } from "./walk.js";

const STRINGS: BuiltinSchema = { type: "array", items: { type: "string" } };

/** Decodes what OpenAPI leaves untyped: the unions in a CRD's schema, and raw JSON, which is kept as it is. */
export function decodeUnion(value: Json, schema: BuiltinSchema, walk: Walk, decode: Decode): Json | undefined {
  const { objectForm, typeName } = schema;
  if (!objectForm) return value;
  let form = objectForm;
  if (!isObject(value)) {
    if (typeName === `${JSON_SCHEMA}OrBool`) {
      return typeof value === "boolean" ? value : refuse(walk, "a boolean or a schema", value);
    }
    // The other two unions take anything else for nothing, without complaint.
    if (!isList(value) || value.length === 0) return null;
    form = typeName === `${JSON_SCHEMA}OrArray` ? { type: "array", items: objectForm } : STRINGS;
  }
  const { lenient } = walk;
  walk.lenient = true;
  const decoded = decode(value, form, walk);
  walk.lenient = lenient;
  return decoded;
}
