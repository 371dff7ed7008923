import { objectKey, refOf } from "../../object/identity.js";
import { isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { mapValues } from "../../object/transform.js";
import type { SnapshotKey } from "./snapshot-key.js";

type Place = readonly (string | number)[];

/**
 * Puts back each value of a digested manifest that also occurs in one of `sources`. The rest stay digests, which equal
 * nothing there. That is enough for a three-way patch, which only compares the old manifest with the new and the live one.
 */
export function restoreManifest(
  manifest: JsonObject,
  sources: readonly JsonObject[],
  record: JsonObject,
  key: SnapshotKey,
): JsonObject {
  const scope = scopeOf(manifest, record);
  const known = new Map<string, Json>();
  for (const value of new Set(sources.flatMap(scalarsIn)))
    known.set(key.digest("scalar", scope, value).toString("base64"), value);
  return mapContent(manifest, (stored, place) => {
    const digest = masked(Buffer.from(String(stored), "base64"), key.digest("place", scope, place));
    return known.get(digest) ?? stored;
  });
}

/**
 * A value's digest is masked with that of its place, so equal values look unrelated. With the key the mask comes off,
 * and a list item that has moved is found by one look-up.
 */
export function digestManifest(manifest: JsonObject, record: JsonObject, key: SnapshotKey): JsonObject {
  const scope = scopeOf(manifest, record);
  return mapContent(manifest, (value, place) =>
    masked(key.digest("scalar", scope, value), key.digest("place", scope, place)),
  );
}

function scopeOf(manifest: JsonObject, record: JsonObject): Json {
  return [objectKey(refOf(record)), objectKey(refOf(manifest))];
}

function masked(digest: Buffer, mask: Buffer): string {
  return Buffer.from(digest.map((byte, index) => byte ^ (mask[index] ?? 0))).toString("base64");
}

/** Maps each scalar but those that name the object, and nulls, which mean "delete". */
function mapContent(manifest: JsonObject, map: (value: Json, place: Place) => Json): JsonObject {
  const visitFields = (object: JsonObject, place: Place): JsonObject =>
    mapValues(object, (value, field) => visit(value, [...place, field]));
  const visit = (value: Json, place: Place): Json => {
    if (isObject(value)) return visitFields(value, place);
    if (isList(value)) return value.map((item, index) => visit(item, [...place, index]));
    return value === null || namesObject(place) ? value : map(value, place);
  };
  return visitFields(manifest, []);
}

function namesObject([field, inner, deeper]: Place): boolean {
  if (inner === undefined) return field === "apiVersion" || field === "kind";
  return field === "metadata" && deeper === undefined && (inner === "name" || inner === "namespace");
}

function scalarsIn(value: Json): Json[] {
  return isObject(value) || isList(value) ? Object.values(value).flatMap(scalarsIn) : [value];
}
