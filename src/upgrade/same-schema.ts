import { type Json, jsonEqual } from "../object/json.js";
import type { Schema } from "../schema/schema.js";

/** Whether two schemas are spelled alike, down to their leaves. It lets a walk skip most of a large CRD. */
export function sameSchema(a: Schema, b: Schema): boolean {
  return same(a, b);
}

function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return jsonEqual(a as Json, b as Json);
  if (a instanceof Map || b instanceof Map) {
    if (!(a instanceof Map && b instanceof Map) || a.size !== b.size) return false;
    for (const [key, value] of a) if (!same(value, b.get(key))) return false;
    return true;
  }
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  const [left, right] = [a, b] as [Record<string, unknown>, Record<string, unknown>];
  let size = 0;
  for (const key in left) {
    if (left[key] !== right[key] && !(Object.hasOwn(right, key) && same(left[key], right[key]))) return false;
    size++;
  }
  return size === Object.keys(right).length;
}
