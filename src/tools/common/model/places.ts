import type { IgnorableChange } from "../../../apply/rollout.js";
import { getKey, isEmptyObject, isList, isObject, type Json, type JsonObject } from "../../../object/json.js";
import { followPath, startsWith } from "../../../object/path.js";

/** The keys and indexes that lead to a value. */
export type Place = readonly (string | number)[];

/** The places in an object that a JSON pointer or a jq path names. */
export type Picker = (object: JsonObject) => readonly Place[];

/** RFC 6901. Undefined for text that is no pointer. */
export function pointerPicker(pointer: string): Picker | undefined {
  if (pointer !== "" && !pointer.startsWith("/")) return undefined;
  const tokens = pointer.split("/").slice(1);
  const keys = tokens.map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
  return (object) => {
    const place: (string | number)[] = [];
    let node: Json | undefined = object;
    for (const key of keys) {
      place.push(isList(node) ? Number(key) : key);
      node = childAt(node, key);
    }
    return node === undefined ? [] : [place];
  };
}

function childAt(node: Json | undefined, key: string): Json | undefined {
  if (isObject(node)) return getKey(node, key);
  return isList(node) && /^\d+$/.test(key) ? node[Number(key)] : undefined;
}

/** Whether a change is gone once the picked places are deleted from both objects, which is how the tools ignore. */
export function hides(pick: Picker, { path, live, predicted }: IgnorableChange): boolean {
  const sides = [live, predicted].flatMap((object) => {
    const { walked, value } = followPath(object, path);
    return value === undefined ? [] : [isCovered(value, walked, pick(object))];
  });
  return sides.length > 0 && sides.every(Boolean);
}

function isCovered(value: Json, at: Place, places: readonly Place[]): boolean {
  if (places.some((place) => startsWith(at, place))) return true;
  if (!isObject(value) || isEmptyObject(value)) return false;
  return Object.entries(value).every(([key, child]) => isCovered(child, [...at, key], places));
}
