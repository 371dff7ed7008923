import type { JsonObject } from "../object/json.js";
import type { Path, Step } from "../object/path.js";
import { objectMetaSchema } from "./builtin/index.js";
import { childSchema, type ResourceType, type Schema } from "./schema.js";

/** Where a path leaves a schema. */
export interface Gap {
  /** The index of the step that cannot be taken. */
  readonly depth: number;
  /** The field that this step names, and those that it could have named. */
  readonly field: string | undefined;
  readonly known: readonly string[];
}

const ANYTHING: Schema = { preserveUnknownFields: true };

/** Undefined when an object of this type can hold a value at the path. `[*]` stands for any item or key. */
export function gapIn(type: ResourceType, path: Path): Gap | undefined {
  let schemas: Schema[] = [{ ...type.schema, embeddedResource: true }];
  for (const [depth, step] of path.entries()) {
    const next = schemas.flatMap((schema) => follow(schema, step));
    if (next.length === 0) return { depth, ...unknownFieldOf(step, schemas) };
    schemas = [...new Set(next)];
  }
  return undefined;
}

function follow(schema: Schema, step: Step): Schema[] {
  if (typeof step === "string") return [fieldOf(schema, step) ?? []].flat();
  if (typeof step !== "number") return childrenOf(schema).filter((child) => unknownKeyOf(step, child) === undefined);
  if (schema.items) return [schema.items];
  return isOpen(schema) && schema.type !== "object" ? [ANYTHING] : [];
}

function fieldOf(schema: Schema, name: string): Schema | undefined {
  // A CRD need not declare these, and cannot narrow them.
  if (schema.embeddedResource && name === "metadata") return objectMetaSchema();
  if (schema.embeddedResource && (name === "apiVersion" || name === "kind")) return { type: "string" };
  return childSchema(schema, name) ?? (isOpen(schema) ? ANYTHING : undefined);
}

function childrenOf(schema: Schema): Schema[] {
  if (isOpen(schema)) return [ANYTHING];
  const values = typeof schema.additionalProperties === "object" ? schema.additionalProperties : undefined;
  return [schema.items, values, ...(schema.properties?.values() ?? [])].filter((child) => child !== undefined);
}

/** Whether the schema allows more than it declares. One without a type holds any JSON, as a default in a CRD does. */
function isOpen(schema: Schema): boolean {
  if (schema.preserveUnknownFields || schema.additionalProperties === true || schema.mergesAs === "atomic") return true;
  return schema.type === undefined && !schema.intOrString && schema.mergesAs !== "scalar";
}

function unknownKeyOf(keyFields: JsonObject, item: Schema): string | undefined {
  return Object.keys(keyFields).find((name) => !fieldOf(item, name));
}

function unknownFieldOf(step: Step, parents: readonly Schema[]): Omit<Gap, "depth"> {
  const fieldsOf = (schema: Schema | undefined): string[] => [...(schema?.properties?.keys() ?? [])];
  if (typeof step === "string") return { field: step, known: parents.flatMap(fieldsOf) };
  const item = parents.find(({ items }) => items)?.items;
  const field = typeof step === "object" && item ? unknownKeyOf(step, item) : undefined;
  return { field, known: fieldsOf(item) };
}
