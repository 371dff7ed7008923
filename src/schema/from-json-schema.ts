// Matches NewStructural in k8s.io/apiextensions-apiserver/pkg/apiserver/schema.

import { isList, isNumber, isObject, type Json, type JsonObject } from "../object/json.js";
import { weaklyMemoized } from "../object/memoized.js";
import { oneOf } from "./openapi.js";
import type { CelRule, Schema, SchemaType } from "./schema.js";

const TYPES: readonly SchemaType[] = ["object", "array", "string", "integer", "number", "boolean"];

/**
 * Reads a structural schema, as a CRD or OpenAPI v3 spells it. A keyword with its zero value reads as absent,
 * as it does on the server. A node is read once, so it must not change afterwards.
 */
export const schemaFromJson: (json: JsonObject) => Schema = weaklyMemoized(readSchema);

function readSchema(json: JsonObject): Schema {
  const { properties, additionalProperties: additional, "x-kubernetes-validations": rules } = json;
  return {
    type: oneOf(json.type, TYPES),
    properties: isObject(properties) ? propertiesOf(properties) : undefined,
    additionalProperties: typeof additional === "boolean" ? additional : child(additional),
    items: child(json.items),
    default: json.default ?? undefined,
    nullable: flag(json.nullable),
    description: text(json.description),
    documentation: documentationOf(json),

    listType: oneOf(json["x-kubernetes-list-type"], ["atomic", "set", "map"]),
    listMapKeys: filled(json["x-kubernetes-list-map-keys"])?.map(String),
    mapType: oneOf(json["x-kubernetes-map-type"], ["atomic", "granular"]),
    preserveUnknownFields: flag(json["x-kubernetes-preserve-unknown-fields"]),
    embeddedResource: flag(json["x-kubernetes-embedded-resource"]),
    intOrString: flag(json["x-kubernetes-int-or-string"]),

    format: text(json.format),
    enum: filled(json.enum),
    required: filled(json.required)?.map(String),
    pattern: text(json.pattern),
    minimum: number(json.minimum),
    maximum: number(json.maximum),
    exclusiveMinimum: flag(json.exclusiveMinimum),
    exclusiveMaximum: flag(json.exclusiveMaximum),
    multipleOf: number(json.multipleOf),
    minLength: number(json.minLength),
    maxLength: number(json.maxLength),
    minItems: number(json.minItems),
    maxItems: number(json.maxItems),
    minProperties: number(json.minProperties),
    maxProperties: number(json.maxProperties),
    allOf: children(json.allOf),
    anyOf: children(json.anyOf),
    oneOf: children(json.oneOf),
    not: child(json.not),
    rules: filled(rules)?.filter(isObject).map(ruleOf),
  };
}

function propertiesOf(properties: JsonObject): Map<string, Schema> | undefined {
  const schemas = new Map<string, Schema>();
  for (const name in properties) schemas.set(name, child(properties[name]) ?? {});
  return schemas.size > 0 ? schemas : undefined;
}

function documentationOf({ title, example = null, externalDocs = null }: JsonObject): JsonObject | undefined {
  return text(title) || example !== null || externalDocs
    ? { title: text(title) ?? null, example, externalDocs }
    : undefined;
}

function ruleOf(json: JsonObject): CelRule {
  return {
    rule: text(json.rule) ?? "",
    message: text(json.message),
    messageExpression: text(json.messageExpression),
    reason: text(json.reason),
    fieldPath: text(json.fieldPath),
    optionalOldSelf: flag(json.optionalOldSelf),
  };
}

function child(json: Json | undefined): Schema | undefined {
  return isObject(json) ? schemaFromJson(json) : undefined;
}

function children(json: Json | undefined): Schema[] | undefined {
  return filled(json)?.map((branch) => child(branch) ?? {});
}

function filled(json: Json | undefined): readonly Json[] | undefined {
  return isList(json) && json.length > 0 ? json : undefined;
}

function text(json: Json | undefined): string | undefined {
  return typeof json === "string" && json !== "" ? json : undefined;
}

function number(json: Json | undefined): number | undefined {
  return isNumber(json) ? Number(json) : undefined;
}

function flag(json: Json | undefined): true | undefined {
  return json === true ? true : undefined;
}
