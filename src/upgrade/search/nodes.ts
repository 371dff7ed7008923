import type { Json } from "../../object/json.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { childSchema, type ResourceType, type Schema } from "../../schema/schema.js";
import { ANYTHING, OBJECT_NAME, otherKeysOf, SHALLOW } from "../nodes.js";

/** The most characters that an example may take up. The server refuses a larger object anyway. */
export const SIZE_LIMIT = 1_500_000;

const favourites = new WeakMap<Schema, Json>();

/** The value that reads best at a node that the server describes and the CRD need not. */
export function favouriteOf(schema: Schema): Json | undefined {
  return favourites.get(schema);
}

function textNode(declared: Schema | undefined, favourite: string, ...limits: Schema[]): Schema {
  const allOf = [...(declared?.allOf ?? []), ...limits];
  const node: Schema = { ...declared, type: "string", allOf: allOf.length > 0 ? allOf : undefined };
  favourites.set(node, (declared && favourites.get(declared)) ?? favourite);
  return node;
}

/** The fields that an object may have by name. A resource has three that it need not declare. */
export const fieldsOf = weaklyMemoized((schema: Schema): ReadonlyMap<string, Schema> => {
  const declared = schema.properties ?? new Map<string, Schema>();
  if (!schema.embeddedResource) return declared;
  const metadata = declared.get("metadata");
  const name = textNode(metadata?.properties?.get("name"), "witness");
  const properties = new Map([...(metadata?.properties ?? []), ["name", name]]);
  return new Map(declared)
    .set("apiVersion", textNode(declared.get("apiVersion"), "v1"))
    .set("kind", textNode(declared.get("kind"), "Example"))
    .set("metadata", { ...metadata, type: "object", preserveUnknownFields: true, properties });
});

export function requiredOf({ required = [], embeddedResource }: Schema): readonly string[] {
  return embeddedResource ? [...new Set(["apiVersion", "kind", ...required])] : required;
}

export function fieldOf(schema: Schema, key: string): Schema | undefined {
  return fieldsOf(schema).get(key) ?? otherKeysOf(schema);
}

export function defaultOf(schema: Schema, key: string): Json | undefined {
  return schema.properties?.get(key)?.default;
}

/** Items inherit a list's freedom to keep unknown fields, and nothing drops a null from a list. */
export const itemsOf = weaklyMemoized(({ items, preserveUnknownFields }: Schema): Schema => {
  if (!items) return preserveUnknownFields ? ANYTHING : SHALLOW;
  const keepsNull = !items.type && !items.intOrString && items.default === undefined;
  if (!keepsNull && !preserveUnknownFields) return items;
  return {
    ...items,
    nullable: keepsNull || items.nullable,
    preserveUnknownFields: preserveUnknownFields || items.preserveUnknownFields,
  };
});

/** Keys for a map: example, example2, example3 and so on, but none that is `taken`. */
export function* freshKeys(taken: (key: string) => boolean): Generator<string, never> {
  for (let count = 1; ; count++) {
    const key = count === 1 ? "example" : `example${count}`;
    if (!taken(key)) yield key;
  }
}

/** The root of a kind with all that the server implies there: its own `apiVersion` and `kind`, and a valid name. */
export const resourceSchema = weaklyMemoized(({ schema, apiVersion, kind }: ResourceType): Schema => {
  const metadata = schema.properties?.get("metadata");
  const name = textNode(childSchema(metadata, "name"), "witness", OBJECT_NAME);
  const properties = new Map(schema.properties)
    .set("apiVersion", textNode(schema.properties?.get("apiVersion"), apiVersion, { enum: [apiVersion] }))
    .set("kind", textNode(schema.properties?.get("kind"), kind, { enum: [kind] }))
    .set("metadata", {
      ...metadata,
      type: "object",
      required: ["name"],
      properties: new Map(metadata?.properties).set("name", name),
    });
  const required = [...new Set(["metadata", ...(schema.required ?? [])])];
  return { ...schema, type: "object", embeddedResource: true, properties, required };
});
