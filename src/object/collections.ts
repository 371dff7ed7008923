import { noteWork } from "./workload.js";

/** Groups in the order of first appearance. Node 20 has no `Map.groupBy`. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    noteWork(typeof key === "string" ? key.length : 1);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item for each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

/** `indexOf` for every item at once. */
export function firstPositions<T>(items: readonly T[]): Map<T, number> {
  const positions = new Map<T, number>();
  for (const [position, item] of items.entries()) {
    if (!positions.has(item)) positions.set(item, position);
  }
  return positions;
}

/** The value that all have, if they have the same. */
export function sharedValue<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}
