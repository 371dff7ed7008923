import { dig, digList, digString, isObject, type Json, type JsonObject } from "../../object/json.js";
import { canonicalJson, parseJson } from "../../object/json-text.js";
import { type FieldSet, LEAF, NO_FIELDS } from "./field-set.js";

/** One entry of managedFields. */
export interface Owner {
  readonly manager: string;
  readonly operation: "Apply" | "Update";
  readonly apiVersion: string;
  readonly subresource?: string | undefined;
  readonly time?: string | undefined;
  readonly fields: FieldSet;
}

const decoded = new WeakMap<readonly Json[], readonly Owner[]>();

export function ownersOf(object: JsonObject | undefined): readonly Owner[] {
  const entries = digList(object, "metadata", "managedFields");
  let owners = decoded.get(entries);
  if (!owners) {
    owners = entries.map((entry) => ({
      manager: digString(entry, "manager") ?? "",
      operation: digString(entry, "operation") === "Apply" ? "Apply" : "Update",
      apiVersion: digString(entry, "apiVersion") ?? "",
      subresource: digString(entry, "subresource") || undefined,
      time: digString(entry, "time"),
      fields: decodeRoot(dig(entry, "fieldsV1")),
    }));
    decoded.set(entries, owners);
  }
  return owners;
}

export function isApplyOf(owner: Owner, manager: string): boolean {
  return owner.manager === manager && owner.operation === "Apply" && !owner.subresource;
}

export function describeOwner({ manager, subresource }: Owner): string {
  return subresource ? `${manager} through /${subresource}` : manager;
}

/** A set as FieldsV1. */
export function encodeFields({ member, children }: FieldSet): JsonObject {
  const entries = [...children].map(([token, child]) => [token, encodeFields(child)]);
  return Object.fromEntries(member && entries.length > 0 ? [[".", {}], ...entries] : entries);
}

function decodeRoot(fieldsV1: Json | undefined): FieldSet {
  return isObject(fieldsV1) ? { member: false, children: decodeFields(fieldsV1).children } : NO_FIELDS;
}

function decodeFields(node: Json): FieldSet {
  if (!isObject(node)) return LEAF;
  let children: Map<string, FieldSet> | undefined;
  for (const token in node) {
    if (token === ".") continue;
    children ??= new Map();
    children.set(canonicalToken(token), decodeFields(node[token] as Json));
  }
  return children ? { member: "." in node, children } : LEAF;
}

/** Go and JavaScript escape JSON differently, so a token with an escape or a fraction is spelled anew. */
function canonicalToken(token: string): string {
  if (!/^[kv]:.*(?:[\\,]|\d[.e])/.test(token)) return token;
  try {
    return token.slice(0, 2) + canonicalJson(parseJson(token.slice(2)));
  } catch {
    return token;
  }
}
