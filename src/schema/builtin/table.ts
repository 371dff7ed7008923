// The format of `facts.generated.json`, and of the schemas that are built from it.

import type { KindRef } from "../../object/identity.js";
import type { Json } from "../../object/json.js";
import type { PatchStrategy, Schema, SchemaType } from "../schema.js";

/** What a real server was seen to do with a field, and OpenAPI does not tell. */
export interface FieldFacts {
  /** What the field becomes when it is absent or null. A struct's value is decoded in turn. */
  readonly absent?: Json | undefined;
  /** `""`, `0` or `false` is stored. Otherwise it counts as absent. */
  readonly keepsZero?: boolean | undefined;
  /** The quantities in this map are rounded up to thousandths. */
  readonly roundsToMilli?: boolean | undefined;
}

/** A named type, or one use of a type, as OpenAPI describes it. */
export interface Row {
  /** A named type, whose row lies under this one. */
  readonly ref?: string | undefined;
  readonly type?: SchemaType | undefined;
  readonly format?: string | undefined;
  readonly default?: Json | undefined;
  readonly enum?: readonly Json[] | undefined;
  readonly required?: readonly string[] | undefined;
  readonly items?: Row | undefined;
  readonly values?: Row | undefined;
  readonly fields?: Rows | undefined;
  readonly listType?: Schema["listType"];
  readonly listMapKeys?: readonly string[] | undefined;
  readonly mapType?: Schema["mapType"];
  readonly preserveUnknownFields?: boolean | undefined;
  readonly patch?: PatchStrategy | undefined;
  readonly facts?: FieldFacts | undefined;
}

export type Rows = Readonly<Record<string, Row>>;

export interface KindRow {
  /** The name of the root type. */
  readonly ref: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly status: boolean;
  readonly scale: boolean;
  /** Facts that hold in this kind alone, by the names of the fields that lead to them, joined with dots. */
  readonly overrides?: Readonly<Record<string, FieldFacts>> | undefined;
}

export interface FactsTable {
  readonly formatVersion: 1;
  readonly kubernetes: string;
  /** By `apiVersion/kind`. */
  readonly kinds: Readonly<Record<string, KindRow>>;
  readonly types: Rows;
}

export interface BuiltinSchema extends Schema {
  readonly properties?: ReadonlyMap<string, BuiltinSchema> | undefined;
  readonly additionalProperties?: BuiltinSchema | undefined;
  readonly items?: BuiltinSchema | undefined;
  /** The Go type, such as `core.v1.PodSpec`. */
  readonly typeName?: string | undefined;
  /** For a union that OpenAPI leaves untyped, such as a CRD's `items`: the struct that an object is decoded into. */
  readonly objectForm?: BuiltinSchema | undefined;
  /** Every field that the table knows has facts. Items and map values have none. */
  readonly facts?: FieldFacts | undefined;
}

export const JSON_SCHEMA = "apiextensions.v1.JSONSchemaProps";
export const OBJECT_META = "meta.v1.ObjectMeta";
export const QUANTITY = "api.resource.Quantity";
export const RAW_EXTENSION = "runtime.RawExtension";

/** Reads a key that may come from a manifest or a cluster, so that `constructor` finds nothing. */
export function rowOf<T>(rows: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return rows !== undefined && Object.hasOwn(rows, name) ? rows[name] : undefined;
}

/** Reads a key of `FactsTable.kinds`. */
export function kindOfKey(key: string): KindRef {
  const slash = key.lastIndexOf("/");
  return { apiVersion: key.slice(0, slash), kind: key.slice(slash + 1) };
}
