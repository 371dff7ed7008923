import { entriesOf, isList, isObject, type Json, type JsonObject } from "../object/json.js";
import { weaklyMemoized } from "../object/memoized.js";
import type { Path } from "../object/path.js";
import type { ResourceType, Schema } from "../schema/schema.js";

/** What an undeclared key of a free-form object may hold. */
export const ANYTHING: Schema = { preserveUnknownFields: true, nullable: true };
/** What `additionalProperties: true` lets through: any value, but no key inside it. */
export const SHALLOW: Schema = { nullable: true };
const STRING: Schema = { type: "string" };

export const RESOURCE_KEYS: readonly string[] = ["apiVersion", "kind", "metadata"];

/** A schema and every `allOf` branch below it. A value must fit them all. */
export function conjunctsOf(schema: Schema): Schema[] {
  return schema.allOf ? [schema, ...schema.allOf.flatMap(conjunctsOf)] : [schema];
}

export function requiredOf(schema: Schema): string[] {
  if (!schema.allOf) return [...(schema.required ?? [])];
  return [...new Set(conjunctsOf(schema).flatMap(({ required }) => required ?? []))];
}

const requiredSetOf = weaklyMemoized((schema: Schema) => new Set(requiredOf(schema)));

export function isRequired(schema: Schema, key: string): boolean {
  return (schema.required ?? schema.allOf) !== undefined && requiredSetOf(schema).has(key);
}

/** The keys that either schema declares. */
export function declaredKeys(before: Schema, after: Schema): Set<string> {
  const keys = new Set(before.properties?.keys());
  for (const key of after.properties?.keys() ?? []) keys.add(key);
  return keys;
}

/** A change of `x-kubernetes-embedded-resource` is one finding, which covers the fields that it brings or takes. */
export function comparableKeys(before: Schema, after: Schema): Set<string> {
  const keys = declaredKeys(before, after);
  if (before.embeddedResource !== after.embeddedResource) {
    for (const key of RESOURCE_KEYS) keys.delete(key);
  }
  return keys;
}

/** The schema of every key that is not declared. Undefined when such keys are pruned. */
export function otherKeysOf({
  additionalProperties: additional,
  preserveUnknownFields,
  type,
  intOrString,
}: Schema): Schema | undefined {
  if (intOrString || (type && type !== "object") || additional === false) return undefined;
  if (additional !== undefined) return additional === true ? SHALLOW : additional;
  return preserveUnknownFields ? ANYTHING : undefined;
}

/** The schema under a key, with what the parent's `allOf` asks of it. Undefined when the key is pruned. */
export function fieldOf(schema: Schema, key: string): Schema | undefined {
  const field = schema.properties?.get(key) ?? otherKeysOf(schema);
  return field && constrained(field, schema, (branch) => branch.properties?.get(key));
}

export function itemsOf(schema: Schema): Schema | undefined {
  if (schema.intOrString || (schema.type && schema.type !== "array")) return undefined;
  if (!schema.items) return schema.preserveUnknownFields ? ANYTHING : SHALLOW;
  const items = schema.preserveUnknownFields ? { ...schema.items, preserveUnknownFields: true } : schema.items;
  return constrained(items, schema, (branch) => branch.items);
}

function constrained(child: Schema, parent: Schema, pick: (branch: Schema) => Schema | undefined): Schema {
  if (!parent.allOf) return child;
  const demands = parent.allOf.flatMap(conjunctsOf).flatMap((branch) => pick(branch) ?? []);
  return demands.length > 0 ? { ...child, allOf: [...(child.allOf ?? []), ...demands] } : child;
}

export const OBJECT_NAME: Schema = {
  maxLength: 253,
  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
};

/** The root schema, with the fields that every object has whether or not the CRD declares them. */
export function rootOf({ schema, kind }: ResourceType): Schema {
  const root = withResourceFields(schema, OBJECT_NAME);
  const kindField = { ...root.properties?.get("kind"), allOf: [{ enum: [kind] }] };
  return {
    ...root,
    properties: new Map(root.properties).set("kind", kindField),
    allOf: [...(root.allOf ?? []), { required: RESOURCE_KEYS }],
  };
}

export function withResourceFields(schema: Schema, name: Schema = {}): Schema {
  const metadata = schema.properties?.get("metadata");
  const names = new Map([["generateName", STRING], ...(metadata?.properties ?? [])]);
  const stated = names.get("name") ?? STRING;
  names.set("name", { ...stated, allOf: [...(stated.allOf ?? []), name] });
  const properties = new Map([["apiVersion", STRING], ["kind", STRING], ...(schema.properties ?? [])]);
  // The server keeps all of an object's metadata, whatever the schema says.
  properties.set("metadata", { ...metadata, type: "object", properties: names, preserveUnknownFields: undefined });
  return { ...schema, properties };
}

/** Value validations as a CRD spells them. */
export function spelled(value: unknown): Json {
  const json = value instanceof Map ? Object.fromEntries(value) : (value as Json);
  if (isList(json)) return json.map(spelled);
  if (!isObject(json)) return json;
  const stated = entriesOf(json).filter(([, child]) => child !== undefined);
  return Object.fromEntries(stated.map(([key, child]) => [key, spelled(child)])) as JsonObject;
}

export function typeName({ type, intOrString }: Schema): string {
  return intOrString ? "integer or string" : (type ?? "any");
}

/** The schema at a path of field names and `EACH`. Undefined where the path is pruned. */
export function schemaAt(root: Schema, path: Path): Schema | undefined {
  let schema: Schema | undefined = root;
  for (const step of path) {
    if (!schema) return undefined;
    schema = typeof step === "string" ? fieldOf(schema, step) : (itemsOf(schema) ?? otherKeysOf(schema));
  }
  return schema;
}
