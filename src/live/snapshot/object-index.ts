import { type KindRef, kindKey, type ObjectName, type ObjectRef } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import { cached } from "../../object/memoized.js";

/** Objects by kind and name. One object may be held at several versions: the one asked for wins, else the first. */
export interface ObjectIndex<T> {
  add(ref: ObjectRef, value: T): void;
  get(resource: ApiResource, name: ObjectName): T | undefined;
  list(kind: KindRef, namespace: string | undefined): T[];
}

interface Held<T> {
  readonly ref: ObjectRef;
  readonly value: T;
}

export function createObjectIndex<T>(): ObjectIndex<T> {
  const kinds = new Map<string, Map<string, Held<T>[]>>();
  const keyOf = (namespace: string | undefined, name: string): string => `${namespace?.length}/${namespace}/${name}`;
  const pick = (versions: Held<T>[], { apiVersion }: KindRef): Held<T> | undefined =>
    versions.findLast(({ ref }) => ref.apiVersion === apiVersion) ?? versions[0];
  return {
    add(ref, value) {
      const objects = cached(kinds, kindKey(ref), () => new Map<string, Held<T>[]>());
      const key = keyOf(ref.namespace, ref.name);
      const versions = objects.get(key);
      if (versions) versions.push({ ref, value });
      else objects.set(key, [{ ref, value }]);
    },
    get(resource, { namespace, name }) {
      const key = keyOf(resource.namespaced ? namespace : undefined, name);
      const versions = kinds.get(kindKey(resource))?.get(key);
      return versions && pick(versions, resource)?.value;
    },
    list(kind, namespace) {
      const objects = kinds.get(kindKey(kind))?.values() ?? [];
      return [...objects].flatMap((versions) => {
        const held = pick(versions, kind);
        return held && (namespace === undefined || held.ref.namespace === namespace) ? [held.value] : [];
      });
    },
  };
}
