// Matches Set.FromJSON and Set.ToJSON in sigs.k8s.io/structured-merge-diff/fieldpath. A token is one key of FieldsV1:
// `f:name` for a field, `k:{"name":"web"}` for an item with that key, `v:"a"` for an item of a set, and `.` for the
// node itself.

import { isObject, type Json, type JsonObject } from "../../object/json.js";
import { canonicalJson, parseJson } from "../../object/json-text.js";
import { type FieldSet, LEAF, NO_FIELDS } from "./field-set.js";

/** Each level is decoded when it is first looked at, which for most objects is never. */
class StoredFields implements FieldSet {
  private decoded: Map<string, FieldSet> | undefined;

  constructor(
    readonly encoded: JsonObject,
    readonly member: boolean,
  ) {}

  get children(): ReadonlyMap<string, FieldSet> {
    if (this.decoded) return this.decoded;
    this.decoded = new Map();
    for (const token in this.encoded) {
      if (token === ".") continue;
      const node = this.encoded[token];
      this.decoded.set(canonicalToken(token), hasChildren(node) ? new StoredFields(node, "." in node) : LEAF);
    }
    return this.decoded;
  }
}

export function decodeFields(fieldsV1: Json | undefined): FieldSet {
  return isObject(fieldsV1) ? new StoredFields(fieldsV1, false) : NO_FIELDS;
}

/** A set as FieldsV1, with its tokens as the server spelled them. */
export function encodeFields(set: FieldSet): JsonObject {
  if (set instanceof StoredFields) return set.encoded;
  const entries = [...set.children].map(([token, child]) => [token, encodeFields(child)]);
  if (set.member && entries.length > 0) entries.unshift([".", {}]);
  return Object.fromEntries(entries);
}

export function hasChildren(node: Json | undefined): node is JsonObject {
  if (!isObject(node)) return false;
  for (const token in node) if (token !== ".") return true;
  return false;
}

/** Go and JavaScript escape JSON differently, so a token with an escape or a fraction is spelled anew. */
export function canonicalToken(token: string): string {
  if (!/^[kv]:.*(?:[\\,]|\d[.e])/.test(token)) return token;
  try {
    return token.slice(0, 2) + canonicalJson(parseJson(token.slice(2)));
  } catch {
    return token;
  }
}
