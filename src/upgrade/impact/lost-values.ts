import { getKey, isList, isObject, type Json, jsonEqual } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import type { Harm } from "./harm.js";

/** How one object reads under two schemas. Pruning and defaults never move an item, so lists pair by index. */
export function valueHarms(was: Json | undefined, now: Json | undefined, path: Path = []): Harm[] {
  if (was === now) return [];
  if (isObject(was) && isObject(now)) {
    const keys = new Set([...Object.keys(was), ...Object.keys(now)]);
    return [...keys].flatMap((key) => valueHarms(getKey(was, key), getKey(now, key), [...path, key]));
  }
  if (isList(was) && isList(now)) return was.flatMap((item, index) => valueHarms(item, now[index], [...path, index]));
  if (jsonEqual(was, now)) return [];
  if (now === undefined && was !== null) return [{ effect: "loses-data", path, reason: "is pruned" }];
  const reason = now === undefined ? "is null, which is now dropped" : "reads back with the new default";
  return [{ effect: "changed", path, reason }];
}
