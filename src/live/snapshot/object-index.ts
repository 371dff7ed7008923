import { groupBy } from "../../object/collections.js";
import { type KindRef, kindKey, type ObjectName, type ObjectRef } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import { cached } from "../../object/memoized.js";

/** Objects by kind and name. One object may be held at several versions: the one asked for wins, else the first. */
export interface ObjectIndex<T> {
  add(ref: ObjectRef, value: T): void;
  get(resource: ApiResource, name: ObjectName): T | undefined;
  list(kind: KindRef, namespace: string | undefined): T[];
}

/** A snapshot may hold hundreds of thousands, so each takes one small record. */
interface Held<T> {
  readonly apiVersion: string;
  readonly namespace: string | undefined;
  readonly value: T;
  /** The same object as it was added before. */
  readonly earlier: Held<T> | undefined;
}

export function createObjectIndex<T>(): ObjectIndex<T> {
  const kinds = new Map<string, Map<string, Held<T>>>();
  /** By `kindKey`. A kind is grouped when one of its namespaces is listed. */
  const grouped = new Map<string, Map<string | undefined, Held<T>[]>>();

  function heldIn(kind: string, namespace: string | undefined): Held<T>[] {
    const all = (): Held<T>[] => [...(kinds.get(kind)?.values() ?? [])];
    if (namespace === undefined) return all();
    return cached(grouped, kind, () => groupBy(all(), (held) => held.namespace)).get(namespace) ?? [];
  }

  return {
    add(ref, value) {
      grouped.delete(kindKey(ref));
      const { apiVersion, namespace, name } = ref;
      const objects = cached(kinds, kindKey(ref), () => new Map<string, Held<T>>());
      const key = keyOf(namespace, name);
      objects.set(key, { apiVersion, namespace, value, earlier: objects.get(key) });
    },
    get(resource, { namespace, name }) {
      const key = keyOf(resource.namespaced ? namespace : undefined, name);
      const latest = kinds.get(kindKey(resource))?.get(key);
      return latest && pick(latest, resource).value;
    },
    list: (kind, namespace) => heldIn(kindKey(kind), namespace).map((latest) => pick(latest, kind).value),
  };
}

function keyOf(namespace: string | undefined, name: string): string {
  return [namespace?.length, namespace, name].join("/");
}

function pick<T>(latest: Held<T>, { apiVersion }: KindRef): Held<T> {
  let held = latest;
  while (held.apiVersion !== apiVersion && held.earlier) held = held.earlier;
  return held;
}
