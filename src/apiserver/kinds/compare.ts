// Matches ValidateImmutableField in k8s.io/apimachinery/pkg/api/validation, and the semantic equality on which it
// rests.

import { isEmptyContainer, isList, isObject, type Json, jsonEqual } from "../../object/json.js";
import { type BuiltinSchema, QUANTITY } from "../../schema/builtin/table.js";
import type { Field } from "./field.js";

/** Says that a difference at this pair of fields does not count. */
export type Exemption = (field: Field, live: Field) => boolean;

/** The deepest fields that differ as the server sees it: quantities go by amount, and an empty list or map is absent. */
export function differences(field: Field, live: Field, isExempt?: Exemption): Field[] {
  if (jsonEqual(field.value, live.value) || isExempt?.(field, live)) return [];
  const schema = field.schema as BuiltinSchema | undefined;
  if (field.exists && live.exists && schema?.typeName === QUANTITY) {
    return field.amount === live.amount ? [] : [field];
  }
  if (differsAsAWhole(field.value, live.value, schema)) return [field];
  const steps = new Set([...field.children, ...live.children].map(({ step }) => step));
  return [...steps].flatMap((step) => differences(field.at(step), live.at(step), isExempt));
}

/** Of two unequal values: false where only their items or entries can tell. */
function differsAsAWhole(a: Json | undefined, b: Json | undefined, schema: BuiltinSchema | undefined): boolean {
  if (a === undefined || b === undefined) {
    // A pointer to an empty struct is not a nil pointer.
    if (schema?.properties) return true;
    const present = a ?? b;
    return !isEmptyContainer(present) && !isObject(present);
  }
  if (isList(a) && isList(b)) return a.length !== b.length;
  return !isObject(a) || !isObject(b);
}

export function isSame(field: Field, live: Field): boolean {
  return differences(field, live).length === 0;
}

export function checkImmutable(field: Field, live: Field, reason = "cannot be changed", isExempt?: Exemption): void {
  for (const changed of differences(field, live, isExempt)) changed.refuse(reason, "immutable");
}

export function checkImmutableOnceSet(field: Field, live: Field): void {
  if (!live.isEmpty) checkImmutable(field, live, "cannot be changed once it is set");
}
