// Widens a built-in schema to the fields that a live object has and the facts lack.

import { isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import type { ResourceType } from "../schema.js";
import type { BuiltinSchema } from "./table.js";

const FREE_FORM: BuiltinSchema = { preserveUnknownFields: true };

/** Objects with the same extra fields get the same schemas, so whatever is cached by schema is still found. */
const variants = new WeakMap<BuiltinSchema, Map<BuiltinSchema, Map<string, BuiltinSchema>>>();
const types = new WeakMap<BuiltinSchema, ResourceType>();

/**
 * For a cluster that is newer than the facts and whose OpenAPI is not at hand: a type in which the live object's
 * undeclared fields are free-form and have no facts. It is `type` itself if there are none.
 */
export function builtinTypeCovering(type: ResourceType, live: JsonObject): ResourceType {
  const schema = covering(type.schema as BuiltinSchema, live);
  if (schema === type.schema) return type;
  const covered = types.get(schema) ?? { ...type, schema };
  types.set(schema, covered);
  return covered;
}

function covering(schema: BuiltinSchema, value: Json | undefined): BuiltinSchema {
  const { items, additionalProperties: values, properties, objectForm } = schema;
  if (isList(value)) return items ? withPart(schema, "items", value.reduce(covering, items)) : schema;
  if (!isObject(value)) return schema;
  if (objectForm) return withPart(schema, "objectForm", covering(objectForm, value));
  if (values) return withPart(schema, "additionalProperties", Object.values(value).reduce(covering, values));
  if (!properties) return schema;
  let result = schema;
  for (const name in value) {
    const field = properties.get(name);
    const covered = field ? covering(field, value[name]) : FREE_FORM;
    if (covered !== field) result = withField(result, name, covered);
  }
  return result;
}

function withPart(
  schema: BuiltinSchema,
  part: "items" | "additionalProperties" | "objectForm",
  child: BuiltinSchema,
): BuiltinSchema {
  return schema[part] === child ? schema : variant(schema, child, part, () => ({ ...schema, [part]: child }));
}

function withField(schema: BuiltinSchema, name: string, field: BuiltinSchema): BuiltinSchema {
  return variant(schema, field, name, () => ({ ...schema, properties: new Map(schema.properties).set(name, field) }));
}

function variant(schema: BuiltinSchema, child: BuiltinSchema, name: string, make: () => BuiltinSchema): BuiltinSchema {
  const byChild = variants.get(schema) ?? new Map<BuiltinSchema, Map<string, BuiltinSchema>>();
  const byName = byChild.get(child) ?? new Map<string, BuiltinSchema>();
  const result = byName.get(name) ?? make();
  variants.set(schema, byChild.set(child, byName.set(name, result)));
  return result;
}
