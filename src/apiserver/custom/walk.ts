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
  const descend = (value: Json, schema: Schema | undefined, step?: Step): void => {
    if (!schema || typeof value !== "object" || value === null) return;
    if (step !== undefined) path.push(step);
    visit(value, schema, path);
    if (isList(value)) for (const [index, item] of value.entries()) descend(item, schema.items, index);
    else if (isObject(value)) for (const key in value) descend(value[key] as Json, childSchema(schema, key), key);
    if (step !== undefined) path.pop();
  };
  descend(root, rootSchema);
}
