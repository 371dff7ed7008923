// Builds the schemas of built-in kinds from the rows of a table.

import type { KindRef } from "../../object/identity.js";
import type { ResourceType, ScalePaths } from "../schema.js";
import {
  type BuiltinSchema,
  type FieldFacts,
  JSON_SCHEMA,
  type KindRow,
  QUANTITY,
  RAW_EXTENSION,
  type Row,
} from "./table.js";

export type SchemaBuilder = (row: Row) => BuiltinSchema;

const REPLICAS: ScalePaths = { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" };
const MERGES_AS = new Map<string, BuiltinSchema["mergesAs"]>([
  [QUANTITY, "scalar"],
  [RAW_EXTENSION, "atomic"],
]);

/** Turns rows into schemas. All uses of a named type share one `properties` map, which lets types hold themselves. */
export function schemaBuilder(typeNamed: (name: string) => Row | undefined): SchemaBuilder {
  const named = new Map<string, BuiltinSchema>();

  function namedSchema(typeName: string): BuiltinSchema {
    const known = named.get(typeName);
    if (known) return known;
    const row = typeNamed(typeName) ?? {};
    const properties = row.fields && new Map<string, BuiltinSchema>();
    const mergesAs = MERGES_AS.get(typeName);
    // Ends the descent for a list or an alias that holds itself with no struct in between.
    named.set(typeName, {});
    const objectForm = typeName.startsWith(`${JSON_SCHEMA}Or`) ? namedSchema(JSON_SCHEMA) : undefined;
    const schema = layOver({ typeName, properties, mergesAs, objectForm }, { ...row, fields: undefined });
    named.set(typeName, schema);
    for (const [name, field] of Object.entries(row.fields ?? {})) properties?.set(name, build(field));
    return schema;
  }

  // Every node has the same keys in the same order, which keeps the walkers' property reads monomorphic.
  function layOver(base: BuiltinSchema, row: Row): BuiltinSchema {
    const format = row.format ?? base.format;
    return {
      type: row.type ?? base.type,
      properties: row.fields
        ? new Map(Object.entries(row.fields).map(([name, field]) => [name, build(field)]))
        : base.properties,
      additionalProperties: row.values ? build(row.values) : base.additionalProperties,
      items: row.items ? build(row.items) : base.items,
      default: row.default,
      listType: row.listType ?? base.listType,
      listMapKeys: row.listMapKeys ?? base.listMapKeys,
      mapType: row.mapType ?? base.mapType,
      preserveUnknownFields: row.preserveUnknownFields ?? base.preserveUnknownFields,
      intOrString: format === "int-or-string" || undefined,
      patch: row.patch,
      mergesAs: base.mergesAs,
      format,
      enum: row.enum ?? base.enum,
      required: row.required ?? base.required,
      typeName: base.typeName,
      objectForm: base.objectForm,
      facts: row.facts,
    };
  }

  function build(row: Row): BuiltinSchema {
    return layOver(row.ref === undefined ? {} : namedSchema(row.ref), row);
  }

  return build;
}

export function buildType({ apiVersion, kind }: KindRef, row: KindRow, build: SchemaBuilder): ResourceType {
  let schema = build({ ref: row.ref });
  for (const [path, facts] of Object.entries(row.overrides ?? {})) schema = withFacts(schema, path.split("."), facts);
  return {
    apiVersion,
    kind,
    plural: row.plural,
    namespaced: row.namespaced,
    origin: "built-in",
    schema,
    hasStatusSubresource: row.status,
    scale: row.scale ? REPLICAS : undefined,
  };
}

/** Copies the nodes on the way to a field, since other kinds share them. */
function withFacts(schema: BuiltinSchema, names: readonly string[], facts: FieldFacts): BuiltinSchema {
  const [name, ...rest] = names;
  if (name === undefined) return { ...schema, facts };
  const { items, additionalProperties, properties } = schema;
  if (items) return { ...schema, items: withFacts(items, names, facts) };
  if (additionalProperties) return { ...schema, additionalProperties: withFacts(additionalProperties, names, facts) };
  const field = properties?.get(name);
  return field ? { ...schema, properties: new Map(properties).set(name, withFacts(field, rest, facts)) } : schema;
}
