import { isList, isObject, type Json, type JsonObject } from "../../../src/object/json.js";
import { type BuiltinSchema, QUANTITY, RAW_EXTENSION } from "../../../src/schema/builtin/table.js";
import { valueAt } from "../sites.js";

export type Position = readonly (string | number)[];

/** A field of a kind. In `steps`, each item of a list is 0 and each value of a map is `MAP_KEY`. */
export interface SchemaField {
  readonly steps: Position;
  readonly schema: BuiltinSchema;
  readonly parent: BuiltinSchema;
}

/** A place for a field in one object. */
export interface Site {
  readonly object: JsonObject;
  readonly position: Position;
}

/** A resource name, so that it suits resource lists as well as labels. */
const MAP_KEY = "example.com/probe";
export const POD_SPEC = "core.v1.PodSpec";

export function patternOf(steps: Position): string {
  return steps.map((step) => (typeof step === "number" || step === MAP_KEY ? "*" : step)).join(".");
}

/** Every field under a schema, parents first. It does not descend where `isEnd` says so. */
export function fieldsOf(parent: BuiltinSchema, isEnd: (field: SchemaField) => boolean, from: Position = []) {
  const children: [string | number, BuiltinSchema][] = [...(parent.properties ?? [])];
  if (parent.items) children.push([0, parent.items]);
  if (parent.additionalProperties) children.push([MAP_KEY, parent.additionalProperties]);
  return children.flatMap(([step, schema]): SchemaField[] => {
    const field = { steps: [...from, step], schema, parent };
    const isOpaque = /JSONSchemaProps|ManagedFieldsEntry/.test(schema.typeName ?? "");
    return isOpaque || isEnd(field) ? [field] : [field, ...fieldsOf(schema, isEnd, field.steps)];
  });
}

export function isLeaf({ properties, items, additionalProperties }: BuiltinSchema): boolean {
  return !properties?.size && !items && !additionalProperties;
}

/** A copy with a value at a position, whose parents are made as needed. Undefined removes the value. */
export function graft(node: Json | undefined, [step, ...rest]: Position, value: Json | undefined) {
  if (step === undefined) return value;
  const child = graft(node?.[step], rest, value);
  if (typeof step === "string") {
    const { [step]: _, ...others } = node ?? {};
    return child === undefined ? others : { ...node, [step]: child };
  }
  return (node ?? []).toSpliced(step, 1, ...(child === undefined ? [] : [child]));
}

/** The sites of a field that the objects come closest to having, and whether the field's parent is there. */
export function sitesOf(objects: readonly JsonObject[], steps: Position): { sites: Site[]; hasParent: boolean } {
  let reached = objects.map((object): Site => ({ object, position: [] }));
  let depth = 0;
  for (; depth < steps.length - 1; depth++) {
    const deeper = reached.flatMap(({ object, position }) => {
      const node = valueAt(object, position);
      const next = isList(node) ? [...node.keys()] : [steps[depth]];
      return next.filter((step) => node[step] != null).map((step) => ({ object, position: [...position, step] }));
    });
    if (deeper.length === 0) break;
    reached = deeper;
  }
  const sites = reached.map(({ object, position }) => ({ object, position: [...position, ...steps.slice(depth)] }));
  return { sites, hasParent: depth === steps.length - 1 };
}

/** A well-typed value that is neither zero nor `current`. */
export function otherValue(schema: BuiltinSchema, current?: Json): Json {
  if (schema.typeName === QUANTITY) return current === "7" ? "8" : "7";
  if (schema.typeName === RAW_EXTENSION) return { probe: true };
  if (schema.items) return [otherValue(schema.items)];
  if (schema.additionalProperties) return { [MAP_KEY]: otherValue(schema.additionalProperties) };
  if (schema.type === "object" || isObject(current)) return {};
  return otherScalar(schema, current);
}

function otherScalar(schema: BuiltinSchema, current: Json | undefined): Json {
  if (schema.type === "boolean") return !current;
  if (schema.type === "integer" || schema.intOrString) return typeof current === "number" ? current + 1 : 7;
  if (schema.format === "byte") return "cHJvYmU=";
  if (schema.format === "date-time") return `2030-01-01T00:00:00${/Micro/.test(schema.typeName) ? ".000000" : ""}Z`;
  return schema.enum?.find((value) => value && value !== current) ?? "probe";
}
