import { isObject, type Json, withValue } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";
import { isUnique, lengthen } from "./lists.js";
import { fieldOf, itemsOf } from "./nodes.js";
import type { Solver } from "./solver.js";

/**
 * A value that has everything at some paths, with `size` items in each list on the way where it may have so many.
 * Rules on duplicates and on totals only fail on such a value. It may break the node's keywords.
 */
export function filled(
  solver: Solver,
  node: Schema,
  paths: readonly (readonly string[])[],
  size: number,
  scalarFor: (node: Schema) => Json | undefined,
): Json | undefined {
  const below = (step: string): string[][] => paths.filter(([head]) => head === step).map((path) => path.slice(1));
  if (node.type !== "array" && node.type !== "object") return scalarFor(node);
  let value = solver.values(node, []).at(0);
  if (node.type === "array") {
    const length = Math.min(node.maxItems ?? size, size);
    if (length === 0 || length < (node.minItems ?? 0)) return value;
    // Lists inside lists share the size, so that the whole stays small.
    const item = filled(solver, itemsOf(node), below("*"), Math.max(Math.floor(size / length), 2), scalarFor);
    if (item === undefined) return value;
    return isUnique(node) ? (lengthen(solver, node, [item], length) ?? [item]) : new Array<Json>(length).fill(item);
  }
  for (const key of new Set(paths.flatMap((path) => path.slice(0, 1)))) {
    const name = key === "*" ? "example" : key;
    const child = fieldOf(node, name);
    if (child && isObject(value)) value = withValue(value, [name], filled(solver, child, below(key), size, scalarFor));
  }
  return value;
}
