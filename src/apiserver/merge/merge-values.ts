// Matches TypedValue.Merge in sigs.k8s.io/structured-merge-diff/typed.

import {
  getKey,
  isEmptyContainer,
  isList,
  isObject,
  type Json,
  type JsonDraft,
  type JsonObject,
  jsonEqual,
  setKey,
} from "../../object/json.js";
import { mapItems } from "../../object/transform.js";
import { FREE_FORM, fieldType, type ListType, type MergeType } from "./merge-type.js";
import { isLeaf, itemToken, sameKey } from "./parts.js";

/**
 * Lays an applied value over the live one, and returns `live` itself when that changes nothing.
 * Null is a value here, not an instruction: against a filled container it merges nothing.
 */
function mergeValues(live: Json | undefined, applied: Json, type: MergeType): Json {
  if (live === undefined) return applied;
  if (isLeaf(applied, type) || isEmptyContainer(live)) return jsonEqual(live, applied) ? live : applied;
  if (isObject(live) && !isList(applied)) return isObject(applied) ? mergeObjects(live, applied, type) : live;
  if (!isList(live) || !type.list) return applied;
  if (isList(applied)) return mergeLists(live, applied, type.list);
  // Where the type admits a map too, a null stands for that.
  return applied === null && !type.map ? live : applied;
}

export function mergeObjects(live: JsonObject, applied: JsonObject, type: MergeType): JsonObject {
  let merged: JsonDraft | undefined;
  for (const key in applied) {
    const before = getKey(live, key);
    const after = mergeValues(before, applied[key] as Json, fieldType(type, key) ?? FREE_FORM);
    if (after === before) continue;
    merged ??= { ...live };
    setKey(merged, key, after);
  }
  return merged ?? live;
}

/** Applied items come out in the applied order. Items that only the live list has keep their places among them. */
function mergeLists(live: readonly Json[], applied: readonly Json[], list: ListType): readonly Json[] {
  const linesUp = live.length === applied.length && live.every((item, index) => sameKey(item, applied[index], list));
  if (linesUp) return mapItems(live, (item, index) => mergeValues(item, applied[index] as Json, list.item()));
  const merged = interleave(live, applied, list);
  const isUnchanged = merged.length === live.length && merged.every((item, index) => item === live[index]);
  return isUnchanged ? live : merged;
}

function interleave(live: readonly Json[], applied: readonly Json[], list: ListType): Json[] {
  const liveTokens = live.map((item) => itemToken(item, list));
  const appliedTokens = applied.map((item) => itemToken(item, list));
  const appliedAt = new Map(appliedTokens.map((token, index) => [token, index]));
  // Live items that share a key are all replaced by the applied one.
  const liveItems = new Map<string, Json | undefined>();
  for (const [index, token] of liveTokens.entries()) {
    liveItems.set(token, liveItems.has(token) ? undefined : live[index]);
  }
  const shared = appliedTokens.filter((token) => liveItems.has(token));

  const merged: Json[] = [];
  let emitted = 0;
  let sharedEmitted = 0;
  const emitAppliedThrough = (last: number): void => {
    for (; emitted <= last && emitted < applied.length; emitted++) {
      const token = appliedTokens[emitted] as string;
      merged.push(mergeValues(liveItems.get(token), applied[emitted] as Json, list.item()));
      if (liveItems.has(token)) sharedEmitted++;
    }
  };
  for (const [index, token] of liveTokens.entries()) {
    const position = appliedAt.get(token);
    if (position === undefined) merged.push(live[index] as Json);
    else if (token === shared[sharedEmitted]) emitAppliedThrough(position);
    // A leftover duplicate lets one more applied item out; a shared item that is out of order waits for its turn.
    else if (sharedEmitted === shared.length) emitAppliedThrough(emitted);
  }
  emitAppliedThrough(applied.length);
  return merged;
}
