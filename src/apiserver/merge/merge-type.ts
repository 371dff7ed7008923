// Matches ToSchemaFromOpenAPI in k8s.io/kube-openapi/pkg/schemaconv.

import type { Json } from "../../object/json.js";
import { objectMetaSchema } from "../../schema/builtin/index.js";
import type { ResourceType, Schema } from "../../schema/schema.js";

/** All that server-side apply knows of a schema. A type that admits several forms has several of these. */
export interface MergeType {
  readonly scalar?: "string" | "number" | "boolean" | "any";
  readonly list?: ListType;
  readonly map?: MapType;
}

export interface ListType {
  /** An atomic list is one value. Any other is merged by `keys` or, without keys, as a set. */
  readonly atomic: boolean;
  readonly keys: readonly ListKey[];
  readonly item: () => MergeType;
}

export interface ListKey {
  readonly name: string;
  readonly default: Json | undefined;
}

export interface MapType {
  readonly atomic: boolean;
  readonly fields: ReadonlyMap<string, () => MergeType>;
  /** The type under any other key. Absent when the map is closed. */
  readonly other: (() => MergeType) | undefined;
}

/** Any value, as one piece. */
export const OPAQUE: MergeType = untyped(true, () => OPAQUE);
/** Undeclared content: maps merge key by key, and lists are atomic. */
export const FREE_FORM: MergeType = untyped(false, () => FREE_FORM);

function untyped(atomic: boolean, other: () => MergeType): MergeType {
  return {
    scalar: "any",
    list: { atomic: true, keys: [], item: () => OPAQUE },
    map: { atomic, fields: new Map(), other },
  };
}

const roots = new WeakMap<Schema, MergeType>();

export function mergeTypeOf({ schema, origin }: ResourceType): MergeType {
  let type = roots.get(schema);
  if (!type) {
    type = derive(origin === "custom" ? { ...schema, embeddedResource: true } : schema, false);
    roots.set(schema, type);
  }
  return type;
}

/** The type under a key. Undefined for a key that a closed map does not declare. */
export function fieldType(type: MergeType, key: string): MergeType | undefined {
  return (type.map?.fields.get(key) ?? type.map?.other)?.();
}

/** Unlike the pruner, the merge hands preserve-unknown-fields down to every descendant. */
function derive(schema: Schema, inheritsOpen: boolean): MergeType {
  if (schema.mergesAs) return schema.mergesAs === "scalar" ? { scalar: "any" } : OPAQUE;
  const open = inheritsOpen || schema.preserveUnknownFields === true;
  switch (schema.type) {
    case "object":
      return { map: deriveMap(schema, open) };
    case "array":
      return { list: deriveList(schema, open) };
    case "string":
      return { scalar: schema.format && schema.format !== "byte" ? "any" : "string" };
    case "boolean":
      return { scalar: "boolean" };
    case "integer":
    case "number":
      return { scalar: "number" };
    default:
      return { scalar: "any", list: deriveList(schema, open), map: deriveMap(schema, open) };
  }
}

function deriveMap(schema: Schema, open: boolean): MapType {
  const fields = new Map<string, () => MergeType>();
  for (const [name, child] of schema.properties ?? []) fields.set(name, deferred(child, open));
  if (schema.embeddedResource) {
    for (const name of ["apiVersion", "kind"]) fields.set(name, deferred({ type: "string" }, false));
    fields.set("metadata", deferred(objectMetaSchema(), false));
  }
  // An object that declares no field is free-form.
  const additional = schema.additionalProperties ?? (open || fields.size === 0);
  return { atomic: schema.mapType === "atomic", fields, other: deriveOther(additional, open) };
}

function deriveOther(additional: Schema | boolean, open: boolean): MapType["other"] {
  if (typeof additional === "object") return deferred(additional, open);
  return additional ? () => FREE_FORM : undefined;
}

/** The list type decides. Without one, the patch strategy does. */
function deriveList(schema: Schema, open: boolean): ListType {
  const { listType, patch, items } = schema;
  return {
    atomic: listType ? listType === "atomic" : !patch?.merge,
    keys: keyNames(schema).map((name) => ({ name, default: items?.properties?.get(name)?.default })),
    item: items ? deferred(items, open) : () => OPAQUE,
  };
}

function keyNames({ listType, listMapKeys = [], patch }: Schema): readonly string[] {
  if (listType) return listType === "map" ? listMapKeys : [];
  return patch?.merge && patch.mergeKey ? [patch.mergeKey] : [];
}

/** Built-in schemas are large and hold cycles, so a type is derived only when a value needs it. */
function deferred(schema: Schema, open: boolean): () => MergeType {
  let type: MergeType | undefined;
  return () => {
    type ??= derive(schema, open);
    return type;
  };
}
