import { isEmptyContainer, isList, isObject, jsonEqual } from "../../object/json.js";
import { type BuiltinSchema, QUANTITY } from "../../schema/builtin/table.js";
import type { Field } from "./field.js";

/** Says that a difference at this pair of fields does not count. */
export type Exemption = (field: Field, live: Field) => boolean;

/** The deepest fields that differ as the server sees it: quantities go by amount, and an empty list or map is absent. */
export function differences(field: Field, live: Field, isExempt?: Exemption): Field[] {
  if (jsonEqual(field.value, live.value) || isExempt?.(field, live)) return [];
  const { value } = field;
  const schema = field.schema as BuiltinSchema | undefined;
  if (value !== undefined && live.exists && schema?.typeName === QUANTITY) {
    return field.amount === live.amount ? [] : [field];
  }
  if (value === undefined || live.value === undefined) {
    // A pointer to an empty struct is not a nil pointer.
    if (schema?.properties) return [field];
    if (isEmptyContainer(value ?? live.value)) return [];
    if (!isObject(value ?? live.value)) return [field];
  } else if (isList(value) && isList(live.value)) {
    if (value.length !== live.value.length) return [field];
  } else if (!isObject(value) || !isObject(live.value)) {
    return [field];
  }
  const steps = new Set([...field.children, ...live.children].map(({ step }) => step));
  return [...steps].flatMap((step) => differences(field.at(step), live.at(step), isExempt));
}

export function isSame(field: Field, live: Field): boolean {
  return differences(field, live).length === 0;
}

export function freeze(field: Field, live: Field, reason = "cannot be changed", isExempt?: Exemption): void {
  for (const changed of differences(field, live, isExempt)) changed.refuse(reason, "immutable");
}

export function freezeOnceSet(field: Field, live: Field): void {
  if (!live.isEmpty) freeze(field, live, "cannot be changed once it is set");
}
