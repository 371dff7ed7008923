import { jsonEqual } from "../object/json.js";
import type { Schema } from "../schema/schema.js";
import { spelled } from "./nodes.js";

/** Whether two schemas are spelled alike, down to their leaves. */
export function sameSchema(a: Schema, b: Schema): boolean {
  if (a === b) return true;
  if (!sameText(a, b) || !sameOutline(a, b)) return false;
  for (const [key, field] of a.properties ?? []) if (!sameSchema(field, b.properties?.get(key) ?? {})) return false;
  return (["items", "additionalProperties"] as const).every(
    (key) => typeof a[key] !== "object" || sameSchema(a[key], b[key] as Schema),
  );
}

export function sameText(a: Schema, b: Schema): boolean {
  return a.description === b.description && jsonEqual(a.documentation, b.documentation);
}

/**
 * Whether two nodes have the same keywords, and the same fields with the same defaults, whatever their documentation
 * and whatever lies below. Most nodes of a large CRD do, and need no rule.
 */
export function sameOutline(a: Schema, b: Schema): boolean {
  if (!sameKeywords(a, b) || a.properties?.size !== b.properties?.size) return false;
  for (const [key, field] of a.properties ?? []) {
    const other = b.properties?.get(key);
    if (field !== other && !(other && jsonEqual(field.default, other.default))) return false;
  }
  return true;
}

function sameKeywords(a: Schema, b: Schema): boolean {
  let key: keyof Schema;
  let unmatched = 0;
  // Most keywords are absent, and looking one up in the other node is what takes the time.
  for (key in a) {
    const value = a[key];
    if (value === undefined || isComparedElsewhere(key)) continue;
    if (value !== b[key] && !isAlike(key, value, b[key])) return false;
    unmatched++;
  }
  for (key in b) {
    if (b[key] !== undefined && !isComparedElsewhere(key)) unmatched--;
  }
  return unmatched === 0;
}

function isComparedElsewhere(keyword: keyof Schema): boolean {
  return keyword === "description" || keyword === "documentation" || keyword === "properties";
}

/** For two values of a keyword that are not identical. Child schemas are compared elsewhere. */
function isAlike(keyword: keyof Schema, a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object") return false;
  if (keyword === "items" || keyword === "additionalProperties") return true;
  return jsonEqual(spelled(a), spelled(b));
}
