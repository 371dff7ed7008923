// Matches CreateThreeWayJSONMergePatch in k8s.io/apimachinery/pkg/util/jsonmergepatch.

import {
  dig,
  entriesOf,
  getKey,
  isEmptyObject,
  isList,
  isObject,
  type Json,
  type JsonDraft,
  type JsonObject,
  jsonEqual,
  setKey,
} from "../../object/json.js";
import { fromBigInt } from "../../object/json-text.js";
import { mapItems, mapValues, withoutNullKeys } from "../../object/transform.js";

/** The JSON merge patch that kubectl sends for a custom resource: what differs from live, and what left the manifest. */
export function threeWayMergePatch(
  previous: Json | undefined,
  desired: JsonObject,
  live: Json | undefined,
): JsonObject {
  const patch: JsonDraft = {};
  for (const key of Object.keys(isObject(previous) ? previous : {})) {
    if (getKey(desired, key) === undefined) setKey(patch, key, null);
  }
  for (const [key, wanted] of entriesOf(desired)) {
    const value = patchFor(dig(previous, key), wanted, dig(live, key));
    if (value !== undefined) setKey(patch, key, value);
  }
  return patch;
}

/** What the patch says for one field of the manifest. Undefined when it says nothing. */
function patchFor(previous: Json | undefined, desired: Json, live: Json | undefined): Json | undefined {
  // A null deletes once: when the last apply had it too, kubectl sees nothing new.
  if (desired === null) return previous === null ? undefined : null;
  if (isObject(desired)) {
    const patch = threeWayMergePatch(previous, desired, live);
    const addsEmptyObject = isEmptyObject(desired) && !isObject(live);
    return addsEmptyObject || !isEmptyObject(patch) ? patch : undefined;
  }
  const rounded = throughDoubles(desired);
  const isLive = live !== undefined && jsonEqual(rounded, throughDoubles(live));
  return isLive ? undefined : withoutNullKeys(rounded);
}

/** kubectl reads every number of this patch as a double, so it misses and rounds edits above 2^53. */
function throughDoubles(value: Json): Json {
  if (typeof value === "bigint") return fromBigInt(BigInt(String(Number(value))));
  if (isList(value)) return mapItems(value, throughDoubles);
  return isObject(value) ? mapValues(value, throughDoubles) : value;
}

/** RFC 7386. */
export function applyMergePatch(target: Json | undefined, patch: JsonObject): JsonObject {
  const result: JsonDraft = isObject(target) ? { ...target } : {};
  for (const [key, value] of entriesOf(patch)) {
    if (value === null) delete result[key];
    else setKey(result, key, isObject(value) ? applyMergePatch(getKey(result, key), value) : value);
  }
  return result;
}
