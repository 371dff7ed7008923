import { withoutManagedFields } from "../object/bookkeeping.js";
import { groupBy } from "../object/collections.js";
import { type KindRef, kindKey, type ObjectRef, objectKey, refOf } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import {
  ABSENT,
  type ApiResource,
  collectPages,
  found,
  getIfServed,
  type LiveSource,
  type Lookup,
} from "../object/live-source.js";
import { cached } from "../object/memoized.js";
import { builtinResource } from "../schema/builtin/index.js";

/** What is there before the apply, besides the objects that it changes. */
export interface Neighbours {
  /** False where a repository stands in for the cluster. Its objects have no defaults or status, and are not all. */
  readonly isLive: boolean;
  /** Present where they are live. */
  readonly source?: LiveSource;
  /** Without a namespace, those of all. */
  list(kind: KindRef, namespace: string | undefined): Promise<Lookup<readonly JsonObject[]>>;
  /** One answer for each, in order. */
  get(refs: readonly ObjectRef[]): Promise<Lookup<JsonObject>[]>;
}

/** Beyond this many, one list of all namespaces is cheaper than a list of each. */
const NAMESPACES_LISTED_APART = 3;

type Listed = Lookup<readonly JsonObject[]>;

/** Reads each thing once, and with a few requests for each kind. */
export function liveNeighbours(source: LiveSource): Neighbours {
  const listsByKind = new Map<string, Map<string | undefined, Promise<Listed>>>();
  const byNamespace = new WeakMap<readonly JsonObject[], Map<string | undefined, JsonObject[]>>();
  const answers = new Map<string, Promise<Lookup<JsonObject>>>();

  async function resourceOf(kind: KindRef): Promise<Lookup<ApiResource>> {
    const builtin = builtinResource(kind);
    return builtin ? found(builtin) : source.resource(kind);
  }

  async function read(kind: KindRef, namespace: string | undefined): Promise<Listed> {
    const resource = await resourceOf(kind);
    if (resource.state !== "found") return resource;
    if (source.info.type !== "snapshot") return source.list(resource.value, namespace);
    // managedFields are half of an object, and no rule reads them.
    return collectPages((onPage) =>
      source.stream(resource.value, namespace, (page) => onPage(page.map(withoutManagedFields))),
    );
  }

  /** A reader may have the right to list only some namespaces. */
  async function readThroughAll(kind: KindRef, namespace: string): Promise<Listed> {
    const all = await list(kind, undefined);
    if (all.state !== "found") return read(kind, namespace);
    const groups = cached(byNamespace, all.value, (objects) => groupBy(objects, (object) => refOf(object).namespace));
    return found(groups.get(namespace) ?? []);
  }

  function list(kind: KindRef, namespace: string | undefined): Promise<Listed> {
    const lists = cached(listsByKind, kindKey(kind), () => new Map<string | undefined, Promise<Listed>>());
    // A snapshot takes no requests, and parses each object that it lists.
    const isMany = lists.size >= NAMESPACES_LISTED_APART && source.info.type !== "snapshot";
    const prefersAll = lists.has(undefined) || isMany;
    return cached(lists, namespace, () =>
      namespace !== undefined && prefersAll ? readThroughAll(kind, namespace) : read(kind, namespace),
    );
  }

  async function getOfKind(refs: readonly [ObjectRef, ...ObjectRef[]]): Promise<Lookup<JsonObject>[]> {
    const resource = await resourceOf(refs[0]);
    return getIfServed(source, resource, refs);
  }

  function get(refs: readonly ObjectRef[]): Promise<Lookup<JsonObject>[]> {
    const unread = new Map(refs.map((ref) => [objectKey(ref), ref] as const).filter(([key]) => !answers.has(key)));
    for (const group of groupBy(unread.values(), kindKey).values()) {
      const reading = getOfKind(group);
      for (const [index, ref] of group.entries()) {
        const answer = reading.then((all) => all[index] ?? ABSENT);
        answers.set(objectKey(ref), answer);
      }
    }
    return Promise.all(refs.map((ref) => answers.get(objectKey(ref)) ?? ABSENT));
  }

  return { isLive: true, source, list, get };
}
