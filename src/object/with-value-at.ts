import { getKey, isList, isObject, type Json, withValue } from "./json.js";
import { indexOfKey } from "./list-index.js";
import type { Path } from "./path.js";

/**
 * Sets or removes the value at a path, and shares all that does not change. It makes the objects that are missing on
 * the way, but no list and no item. A missing item at the end of the path is appended.
 */
export function withValueAt(node: Json | undefined, path: Path, value: Json | undefined): Json | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  if (node === undefined && value === undefined) return undefined;
  if (typeof step === "string") {
    const object = isObject(node) ? node : {};
    return withValue(object, [step], withValueAt(getKey(object, step), rest, value));
  }
  if (!isList(node)) return node;
  const index = typeof step === "number" ? step : indexOfKey(node, step);
  const before = node[index];
  if (before === undefined) return rest.length === 0 && value !== undefined ? [...node, value] : node;
  const after = withValueAt(before, rest, value);
  if (after === before) return node;
  return after === undefined ? node.toSpliced(index, 1) : node.with(index, after);
}
