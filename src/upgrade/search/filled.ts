import { isObject, type Json, withValue } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";
import { isUnique, lengthen } from "./lists.js";
import { fieldOf, itemsOf } from "./nodes.js";
import type { ValueSource } from "./value-source.js";

/**
 * A value that has everything at some paths, with `size` items in each list on the way where it may have so many.
 * Rules on duplicates and on totals only fail on such a value. It may break the node's keywords.
 */
export function filled(
  solver: ValueSource,
  node: Schema,
  paths: readonly (readonly string[])[],
  size: number,
  scalarFor: (node: Schema) => Json | undefined,
): Json | undefined {
  if (node.type !== "array" && node.type !== "object") return scalarFor(node);
  const fillChild = (child: Schema, step: string, childSize: number): Json | undefined => {
    const below = paths.filter(([head]) => head === step).map((path) => path.slice(1));
    return filled(solver, child, below, childSize, scalarFor);
  };
  let value = solver.values(node, []).at(0);
  if (node.type === "array") {
    return filledList(solver, node, size, (itemSize) => fillChild(itemsOf(node), "*", itemSize)) ?? value;
  }
  for (const key of new Set(paths.flatMap((path) => path.slice(0, 1)))) {
    const name = key === "*" ? "example" : key;
    const child = fieldOf(node, name);
    if (child && isObject(value)) value = withValue(value, [name], fillChild(child, key, size));
  }
  return value;
}

function filledList(
  solver: ValueSource,
  list: Schema,
  size: number,
  fillItem: (size: number) => Json | undefined,
): Json[] | undefined {
  const length = Math.min(list.maxItems ?? size, size);
  if (length === 0 || length < (list.minItems ?? 0)) return undefined;
  // Lists inside lists share the size, so that the whole stays small.
  const item = fillItem(Math.max(Math.floor(size / length), 2));
  if (item === undefined) return undefined;
  if (!isUnique(list)) return new Array<Json>(length).fill(item);
  return lengthen(solver, list, [item], length) ?? [item];
}
