// Matches Updater.prune, addBackOwnedItems and addBackDanglingItems in sigs.k8s.io/structured-merge-diff/merge, and
// TypedValue.RemoveItems in its typed.

import { isEmptyContainer, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { mapValues } from "../../object/transform.js";
import { below, difference, type FieldSet, intersection, isEmpty, union } from "./field-set.js";
import { fieldsOf, withDeclaredParents } from "./fields-of.js";
import { FREE_FORM, fieldType, type MergeType } from "./merge-type.js";
import { fieldToken, isLeaf, itemToken } from "./parts.js";

/**
 * Removes what the applier claimed last time and nobody claims now. Unowned values, such as defaults, survive
 * as long as their parent does. A list item goes even when another manager owns a field inside it.
 */
export function dropReleasedFields(
  merged: JsonObject,
  type: MergeType,
  claims: { readonly previous: FieldSet; readonly current: FieldSet },
): JsonObject {
  const presentIn = (value: Json): FieldSet => withDeclaredParents(fieldsOf(value, type), type);
  const present = presentIn(merged);
  const previous = withDeclaredParents(claims.previous, type);

  // First take out all that was claimed last time, then put back what anyone claims now.
  const untouched = presentIn(without(merged, previous, type));
  const held = union(untouched, withDeclaredParents(claims.current, type));
  const remaining = presentIn(without(merged, difference(present, held), type));
  // Of what is gone by then, only what the applier had claimed really goes.
  const released = intersection(difference(present, remaining), previous);
  const result = without(merged, released, type);
  return isObject(result) ? result : {};
}

/** A container that loses all that it holds becomes null, not `{}` or `[]`. */
function without(value: Json, removed: FieldSet, type: MergeType): Json {
  if (isEmpty(removed) || typeof value !== "object" || value === null) return value;
  if (isLeaf(value, type)) return null;
  const { list } = type;
  let rest: Json = value;
  if (isObject(value)) {
    rest = mapValues(value, (child, key) => {
      const inner = below(removed, fieldToken(key));
      return inner.member ? undefined : without(child, inner, fieldType(type, key) ?? FREE_FORM);
    });
  } else if (isList(value) && list) {
    rest = value.flatMap((item) => {
      const inner = below(removed, itemToken(item, list));
      return inner.member ? [] : [without(item, inner, list.item())];
    });
  }
  return isEmptyContainer(rest) ? null : rest;
}
