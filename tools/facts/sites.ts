import { isList, isObject, type Json, type JsonObject, jsonEqual } from "../../src/object/json.js";
import { type BuiltinSchema, QUANTITY, RAW_EXTENSION } from "../../src/schema/builtin/table.js";

export type Position = readonly (string | number)[];

/** A place where a struct occurs in a kind. */
export interface Site {
  readonly schema: BuiltinSchema;
  /** With the first item of each list, and `MAP_KEY` for each map. */
  readonly position: Position;
  /** The field names alone. */
  readonly names: readonly string[];
}

const MAP_KEY = "key";

/** Finer than a thousandth, to show rounding. */
export const FINE_QUANTITY = "1500u";

/** Every struct under a schema. A type that holds itself is entered once. */
export function sitesOf(schema: BuiltinSchema, position: Position = [], names = [], above = []): Site[] {
  if (schema.items) return sitesOf(schema.items, [...position, 0], names, above);
  if (schema.additionalProperties) return sitesOf(schema.additionalProperties, [...position, MAP_KEY], names, above);
  if (!schema.properties || above.includes(schema.typeName)) return [];
  const below = fieldsOf({ schema, position, names }).flatMap(([name, field]) =>
    sitesOf(field, [...position, name], [...names, name], [...above, schema.typeName]),
  );
  return [{ schema, position, names }, ...below];
}

/** The handler rewrites an object's own type and metadata, so those are left to the templates that hold them too. */
export function fieldsOf({ schema, position }: Site): [string, BuiltinSchema][] {
  const skipped = position.length === 0 ? ["apiVersion", "kind", "metadata"] : [];
  return [...schema.properties].filter(([name]) => !skipped.includes(name));
}

/** The zero of a field whose Go type may or may not be a pointer. */
export function zeroOf({ type, format }: BuiltinSchema): Json | undefined {
  return format === "date-time" ? undefined : { string: "", integer: 0, number: 0, boolean: false }[type];
}

/** Values other than zero: each value of an enum, and one of anything else. */
export function samplesOf(schema: BuiltinSchema): Json[] {
  if (schema.enum) return schema.enum.filter((value) => value !== "");
  if (schema.items) return [[samplesOf(schema.items)[0]]];
  if (schema.additionalProperties) return [{ [MAP_KEY]: samplesOf(schema.additionalProperties)[0] }];
  if (schema.typeName === QUANTITY) return [FINE_QUANTITY];
  if (schema.typeName === RAW_EXTENSION) return [{ any: "thing" }];
  if (schema.typeName === "meta.v1.MicroTime") return ["2020-01-02T03:04:05.000006Z"];
  if (schema.format === "date-time") return ["2020-01-02T03:04:05Z"];
  if (schema.format === "byte") return ["eA=="];
  if (schema.intOrString) return [3];
  return [{ string: "x", integer: 3, number: 1.5, boolean: true }[schema.type] ?? {}];
}

export function valueAt(root: Json | undefined, position: Position): Json | undefined {
  return position.reduce((node, step) => node?.[step], root);
}

/** A copy with a value at a position, and whatever leads to it. An undefined value removes the field. */
export function withValueAt(root: Json | undefined, [step, ...rest]: Position, value: Json | undefined): JsonObject {
  if (step === undefined) return value;
  const child = withValueAt(root?.[step], rest, value);
  return typeof step === "number" ? [child] : { ...root, [step]: child };
}

/** The deepest positions at which two values differ. */
export function differences(a: Json | undefined, b: Json | undefined, position: Position = []): Position[] {
  if (jsonEqual(a, b)) return [];
  if (isList(a) && isList(b) && a.length === 1 && b.length === 1) return differences(a[0], b[0], [...position, 0]);
  if (!isObject(a) || !isObject(b)) return [position];
  return Object.keys({ ...a, ...b }).flatMap((key) => differences(a[key], b[key], [...position, key]));
}
