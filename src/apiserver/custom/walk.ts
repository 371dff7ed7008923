import { isList, isObject, type Json } from "../../object/json.js";
import type { Path, Step } from "../../object/path.js";
import { childSchema, type Schema } from "../../schema/schema.js";

/** Visits each object and list that a schema describes, parents first. `path` is only valid during the call. */
export function visitContainers(
  root: Json,
  rootSchema: Schema,
  visit: (value: Json, schema: Schema, path: Path) => void,
): void {
  const path: Step[] = [];
  function walk(value: Json, schema: Schema): void {
    visit(value, schema, path);
    if (isList(value)) {
      for (const [index, item] of value.entries()) descend(index, item, schema.items);
    } else if (isObject(value)) {
      for (const key in value) descend(key, value[key] as Json, childSchema(schema, key));
    }
  }
  function descend(step: Step, value: Json, schema: Schema | undefined): void {
    if (!schema || typeof value !== "object" || value === null) return;
    path.push(step);
    walk(value, schema);
    path.pop();
  }
  if (isList(root) || isObject(root)) walk(root, rootSchema);
}
