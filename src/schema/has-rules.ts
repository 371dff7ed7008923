import type { Schema } from "./schema.js";

const known = new WeakMap<Schema, boolean>();

/** Whether a custom kind's schema has a CEL rule at or below this node. */
export function hasRules(schema: Schema): boolean {
  let found = known.get(schema);
  if (found === undefined) {
    const children = [schema.items, schema.additionalProperties, ...(schema.properties?.values() ?? [])];
    found = Boolean(schema.rules?.length) || children.some((child) => typeof child === "object" && hasRules(child));
    known.set(schema, found);
  }
  return found;
}
