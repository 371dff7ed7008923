// Matches TypedValue.ToFieldSet, TypedValue.Compare and ReconcileFieldSetWithSchema in
// sigs.k8s.io/structured-merge-diff/typed, and Set.EnsureNamedFieldsAreMembers in its fieldpath.

import {
  getKey,
  isEmptyContainer,
  isEmptyObject,
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
} from "../../object/json.js";
import { type FieldSet, LEAF, NO_FIELDS, nodeOf } from "./field-set.js";
import { canonicalToken, encodeFields, hasChildren } from "./fields-v1.js";
import { FREE_FORM, fieldType, type MergeType } from "./merge-type.js";
import { isLeaf, partsOf } from "./parts.js";

/**
 * What applying a value claims: its leaves, its list items and map keys, and whatever is null or `{}`.
 * It does not claim a declared field that merely holds others.
 */
export function fieldsOf(value: Json, type: MergeType, claimed = false): FieldSet {
  if (value === null || isLeaf(value, type) || isEmptyObject(value)) return LEAF;
  return nodeOf(claimed, partsOf(value, type), (part) => fieldsOf(part.value, part.type, !part.declared));
}

/** Whether `fieldsOf` would hold the whole set. It builds and decodes nothing, since most applies release nothing. */
export function claimsAll(set: FieldSet, object: JsonObject, type: MergeType): boolean {
  return claimsBelow(encodeFields(set), object, type);
}

function claimsBelow(node: JsonObject, value: Json, type: MergeType): boolean {
  if (value === null || isLeaf(value, type)) return false;
  return isObject(value) ? claimsFields(node, value, type) : claimsItems(node, value, type);
}

function claimsFields(node: JsonObject, object: JsonObject, type: MergeType): boolean {
  for (const token in node) {
    if (token === ".") continue;
    const key = token.slice(2);
    const value = token.startsWith("f:") ? getKey(object, key) : undefined;
    if (value === undefined || !claimsField(node[token], key, value, type)) return false;
  }
  return true;
}

function claimsField(node: Json | undefined, key: string, value: Json, parent: MergeType): boolean {
  const mayHoldOthers = typeof value === "object" && value !== null;
  if (!mayHoldOthers) return !hasChildren(node);
  const declared = parent.map?.fields.get(key)?.();
  if (!declared) return !hasChildren(node) || claimsBelow(node, value, parent.map?.other?.() ?? FREE_FORM);
  // A declared field is itself claimed only when it holds no others.
  if (!hasChildren(node)) return isLeaf(value, declared) || isEmptyObject(value);
  return !("." in node) && claimsBelow(node, value, declared);
}

function claimsItems(node: JsonObject, list: Json, type: MergeType): boolean {
  const items = partsOf(list, type);
  for (const token in node) {
    if (token === ".") continue;
    const item = items.get(token) ?? items.get(canonicalToken(token));
    if (!item) return false;
    const child = node[token];
    if (hasChildren(child) && !claimsBelow(child, item.value, type.list?.item() ?? FREE_FORM)) return false;
  }
  return true;
}

/** The paths at which `after` adds to `before` or differs from it. */
export function fieldsWritten(before: Json | undefined, after: Json, type: MergeType): FieldSet {
  if (jsonEqual(before, after)) return NO_FIELDS;
  const earlier = partsOf(before, type);
  return nodeOf(isReplaced(before, after, type), partsOf(after, type), (part, token) => {
    const was = earlier.get(token);
    return fieldsWritten(was?.type === part.type ? was.value : undefined, part.value, part.type);
  });
}

/** Whether the value itself is written, and not only parts of it. */
function isReplaced(before: Json | undefined, after: Json, type: MergeType): boolean {
  if (before === undefined) return true;
  if (isLeaf(before, type) || isLeaf(after, type)) return true;
  return isNullOrEmpty(before) && isNullOrEmpty(after);
}

/** The paths that `before` has and `after` lacks. */
export function fieldsRemoved(before: Json, after: Json | undefined, type: MergeType): FieldSet {
  if (before === after) return NO_FIELDS;
  const later = partsOf(after, type);
  return nodeOf(after === undefined, partsOf(before, type), (part, token) =>
    fieldsRemoved(part.value, later.get(token)?.value, part.type),
  );
}

function isNullOrEmpty(value: Json): boolean {
  return value === null || isEmptyContainer(value);
}

/** The set, plus each declared field that leads to one of its members. */
export function withDeclaredParents(set: FieldSet, type: MergeType, declared = false): FieldSet {
  return nodeOf(set.member || declared, set.children, (child, token) => {
    if (child.children.size === 0) return child;
    const named = token.startsWith("f:") && type.map?.fields.has(token.slice(2));
    return withDeclaredParents(child, typeUnder(type, token) ?? FREE_FORM, named);
  });
}

/** Where the schema has made a value atomic since a set was stored, owning a part of it means owning all of it. */
export function withAtomicValuesWhole(set: FieldSet, type: MergeType | undefined): FieldSet {
  if (!type || type === FREE_FORM || set.children.size === 0) return set;
  const container = type.map ?? type.list;
  if (container?.atomic) return LEAF;
  return nodeOf(set.member, set.children, (child, token) => withAtomicValuesWhole(child, typeUnder(type, token)));
}

export function typeUnder(type: MergeType, token: string): MergeType | undefined {
  return token.startsWith("f:") ? fieldType(type, token.slice(2)) : type.list?.item();
}
