import { getKey, isObject, type Json, type JsonObject, jsonEqual } from "./json.js";
import { canonicalJson } from "./json-text.js";
import { cached, weaklyMemoized } from "./memoized.js";

/** Up to this length, searching a list costs less than indexing it. */
export const SHORT_LIST = 16;

/** The items of a list by their values in some key fields. */
interface KeyIndex {
  /** The position of the first item, by `keyText`. */
  readonly positions: ReadonlyMap<string, number>;
  /** Each combination of key fields that some item states. */
  readonly combinations: readonly (readonly string[])[];
}

const indexesOf = weaklyMemoized((_: readonly Json[]) => new Map<string, KeyIndex>());

/** The index of the item that a key picks, or -1. An item may leave a key field to its default, as ports do. */
export function indexOfKey(list: readonly Json[], key: JsonObject): number {
  const names = Object.keys(key);
  if (list.length <= SHORT_LIST || names.length === 0) return search(list, key, names);
  const { positions, combinations } = cached(indexesOf(list), JSON.stringify(names), () => indexBy(list, names));
  const exact = positions.get(keyText(key, names));
  if (exact !== undefined) return exact;
  const partial = combinations.flatMap((stated) => positions.get(keyText(key, stated)) ?? []);
  return partial.length > 0 ? Math.min(...partial) : -1;
}

function search(list: readonly Json[], key: JsonObject, names: readonly string[]): number {
  const agreeing = (item: Json): number => {
    if (!isObject(item)) return 0;
    const stated = statedIn(item, names);
    return stated.every((name) => jsonEqual(getKey(item, name), getKey(key, name))) ? stated.length : 0;
  };
  const exact = list.findIndex((item) => agreeing(item) === names.length);
  return exact >= 0 ? exact : list.findIndex((item) => agreeing(item) > 0);
}

function indexBy(list: readonly Json[], names: readonly string[]): KeyIndex {
  const positions = new Map<string, number>();
  const combinations = new Map<string, string[]>();
  for (const [position, item] of list.entries()) {
    if (!isObject(item)) continue;
    const stated = statedIn(item, names);
    if (stated.length === 0) continue;
    combinations.set(JSON.stringify(stated), stated);
    const text = keyText(item, stated);
    if (!positions.has(text)) positions.set(text, position);
  }
  return { positions, combinations: [...combinations.values()] };
}

function statedIn(item: JsonObject, names: readonly string[]): string[] {
  return names.filter((name) => getKey(item, name) !== undefined);
}

function keyText(item: JsonObject, names: readonly string[]): string {
  return canonicalJson(names.map((name) => [name, getKey(item, name) ?? null]));
}

const textsOf = weaklyMemoized((list: readonly Json[]) => new Set(list.map(canonicalJson)));

/** Whether a list holds an equal value. A long list is indexed once. */
export function includesJson(list: readonly Json[], value: Json): boolean {
  if (list.length <= SHORT_LIST) return list.some((item) => jsonEqual(item, value));
  return textsOf(list).has(canonicalJson(value));
}
