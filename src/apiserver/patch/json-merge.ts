import {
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
    const was = isObject(previous) ? getKey(previous, key) : undefined;
    const now = isObject(live) ? getKey(live, key) : undefined;
    if (wanted === null) {
      // A null deletes once: when the last apply had it too, kubectl sees nothing new.
      if (was !== null) setKey(patch, key, null);
    } else if (isObject(wanted)) {
      const inner = threeWayMergePatch(was, wanted, now);
      if (!isEmptyObject(inner) || (isEmptyObject(wanted) && !isObject(now))) setKey(patch, key, inner);
    } else if (now === undefined || !jsonEqual(throughDoubles(wanted), throughDoubles(now))) {
      setKey(patch, key, withoutNullKeys(throughDoubles(wanted)));
    }
  }
  return patch;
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
