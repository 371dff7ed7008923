import { getKey, isList, isObject, type Json, withValue } from "./json.js";
import type { Path } from "./path.js";

/**
 * Sets or removes the value at a path of keys and indexes, and shares all that does not change. It makes the objects
 * that are missing on the way, but no list and no item.
 */
export function withValueAt(node: Json | undefined, path: Path, value: Json | undefined): Json | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  if (node === undefined && value === undefined) return undefined;
  if (typeof step === "string") {
    const object = isObject(node) ? node : {};
    return withValue(object, [step], withValueAt(getKey(object, step), rest, value));
  }
  if (typeof step !== "number" || !isList(node) || step >= node.length) return node;
  const item = withValueAt(node[step], rest, value);
  return item === node[step] ? node : node.with(step, item ?? null);
}
