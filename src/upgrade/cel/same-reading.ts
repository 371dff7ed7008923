import { TYPED_IN_CEL } from "../../apiserver/validation/formats.js";
import { jsonEqual } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";

/** The schema of a list's items or a map's values. */
export function valuesOf({ items, additionalProperties }: Schema): Schema | undefined {
  return items ?? (typeof additionalProperties === "object" ? additionalProperties : undefined);
}

export function keepsUnknown({ preserveUnknownFields, additionalProperties }: Schema): boolean {
  return preserveUnknownFields === true || additionalProperties !== undefined;
}

/** Whether a value has the same CEL type under both schemas, and a list or map the same size. */
export function hasSameShape(before: Schema, after: Schema): boolean {
  const conversion = ({ format = "" }: Schema): number => TYPED_IN_CEL.indexOf(format);
  const was = valuesOf(before);
  const now = valuesOf(after);
  return (
    before.type === after.type &&
    before.intOrString === after.intOrString &&
    before.embeddedResource === after.embeddedResource &&
    conversion(before) === conversion(after) &&
    (was && now ? fillsTheSame(was, now) : was === now)
  );
}

/** Whether no rule can tell a value under `before` from what `after` makes of it. */
export function readsTheSame(before: Schema, after: Schema, inheritsUnknown = false): boolean {
  const isOpen = inheritsUnknown || keepsUnknown(before);
  const was = valuesOf(before);
  const now = valuesOf(after);
  return (
    hasSameShape(before, after) &&
    (before.listType ?? "atomic") === (after.listType ?? "atomic") &&
    jsonEqual(before.listMapKeys, after.listMapKeys) &&
    keepsUnknown(before) === keepsUnknown(after) &&
    before.preserveUnknownFields === after.preserveUnknownFields &&
    (!was || !now || readsTheSame(was, now, before.type === "array" && isOpen)) &&
    [...(before.properties?.keys() ?? [])].every((name) => after.properties?.has(name)) &&
    [...(after.properties ?? [])].every(([name, child]) => {
      const old = before.properties?.get(name);
      return old ? fillsTheSame(old, child) && readsTheSame(old, child) : !isOpen && child.default === undefined;
    })
  );
}

export function fillsTheSame(before: Schema, after: Schema): boolean {
  return before.nullable === after.nullable && jsonEqual(before.default, after.default);
}
