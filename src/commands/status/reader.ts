import { WARNINGS } from "../../live/snapshot/snapshot-format.js";
import { CRD_KIND, type KindRef, kindKey, NAMESPACE_KIND } from "../../object/identity.js";
import { dig, type JsonObject } from "../../object/json.js";
import { AUTOSCALER, EVENT } from "../../object/kinds.js";
import type { ApiResource, ListPart, LiveSource, ServedKinds } from "../../object/live-source.js";
import { memoized } from "../../object/memoized.js";
import { builtinResource } from "../../schema/builtin/index.js";
import { type Gaps, Inventory, type Item, itemOf } from "../../status/inventory.js";
import { RBAC_KINDS } from "../../status/operator.js";
import { isWarning, mayHoldCause } from "../../status/stuck/descent.js";
import { ROLLOUT_KINDS } from "../../status/stuck/progress.js";

/** Other objects are held against these, so they are kept whole. */
const CONTEXT = new Set(
  [...ROLLOUT_KINDS, AUTOSCALER, CRD_KIND, ...RBAC_KINDS]
    .map(kindKey)
    .concat("ReplicaSet.apps", "ReplicationController"),
);

/** The events that may say why a workload is stuck. A snapshot keeps no others. */
export const WARNING_EVENTS: ListPart = { name: WARNINGS, holds: isWarning };

const READ_BY_NAME = new Set([CRD_KIND, NAMESPACE_KIND].map(kindKey));

/** Collects objects, reads nothing twice, and remembers what could not be read. */
export interface Reader {
  resourceOf(kind: KindRef): ApiResource | undefined;
  items(): Item[];
  inventory(): Inventory;
  list(kind: KindRef, namespace: string | undefined, metadataOnly?: boolean): Promise<void>;
  /** Only for a cluster-scoped built-in kind. */
  get(kind: KindRef, names: readonly string[]): Promise<void>;
}

export function createReader(source: LiveSource, served: ServedKinds, slim = slimmed): Reader {
  const resources = new Map(served.resources.map((resource) => [kindKey(resource), resource]));
  const items = new Map<string, Item>();
  const reads = new Map<string, Promise<void>>();
  /** By kind and namespace: why the list failed, or undefined for one that did not. */
  const outcomes = new Map<string, string | undefined>();
  // A snapshot has some Events, but not enough to count them among its kinds.
  const listable = (key: string) => resources.get(key) ?? (key === EVENT.kind ? builtinResource(EVENT) : undefined);
  const listKey = (kind: KindRef, namespace = ""): string => {
    const key = kindKey(kind);
    return listable(key)?.namespaced ? `${key}/${namespace}` : `${key}/`;
  };
  const add = (object: JsonObject, overwrites: boolean): void => {
    const item = itemOf(source.info.type === "cluster" ? slim(object) : object);
    if (overwrites || !items.has(item.key)) items.set(item.key, item);
  };
  /** By kind: why one of the objects that were asked for by name could not be read. */
  const failedGets = new Map<string, string>();

  const gap: Gaps = (kind, namespace) => {
    if (failedGets.has(kindKey(kind))) return failedGets.get(kindKey(kind));
    if (!listable(kindKey(kind))) return served.whyUnknown(kind);
    const keys = [listKey(kind, namespace), listKey(kind, undefined)].filter((key) => outcomes.has(key));
    const reasons = keys.map((key) => outcomes.get(key));
    if (reasons.includes(undefined)) return undefined;
    if (reasons.length > 0) return reasons[0];
    return READ_BY_NAME.has(kindKey(kind)) ? undefined : `${kindKey(kind)} was not read`;
  };

  return {
    resourceOf: (kind: KindRef) => resources.get(kindKey(kind)),
    items: () => [...items.values()],
    inventory() {
      const gapsOf = memoized((kind: KindRef) => memoized((namespace: string | undefined) => gap(kind, namespace)));
      return new Inventory([...items.values()], (kind, namespace) => gapsOf(kind)(namespace));
    },
    async list(kind: KindRef, namespace: string | undefined, metadataOnly = false): Promise<void> {
      const resource = listable(kindKey(kind));
      if (!resource) return;
      const key = listKey(kind, namespace);
      // A file has whole objects in any case.
      const partial = metadataOnly && source.info.type === "cluster";
      const part = kindKey(kind) === EVENT.kind && { part: WARNING_EVENTS };
      const read = async (): Promise<void> => {
        const onPage = (objects: readonly JsonObject[]): void => {
          for (const object of objects) add(object, !partial);
        };
        const outcome = await source.stream(resource, namespace, onPage, { metadataOnly: partial, ...part });
        outcomes.set(key, outcome.state === "unreadable" ? outcome.reason : undefined);
      };
      // A list of whole objects also answers a request for their metadata, but not the other way round.
      const readKey = partial ? `${key} metadata` : key;
      const pending = reads.get(key) ?? reads.get(readKey) ?? read();
      reads.set(readKey, pending);
      await pending;
    },
    async get(kind: KindRef, names: readonly string[]): Promise<void> {
      const resource = builtinResource(kind);
      if (!resource || names.length === 0) return;
      const refs = names.map((name) => ({ name }));
      for (const answer of await source.get(resource, refs)) {
        if (answer.state === "found") add(answer.value, true);
        else if (answer.state === "unreadable") failedGets.set(kindKey(kind), answer.reason);
      }
    },
  };
}

/** Most objects are pods and the like that no rule can fault, and only their names are worth the memory. */
export function slimmed(object: JsonObject): JsonObject {
  const item = itemOf(object);
  const { apiVersion, kind, namespace, name, isCustom, kindKey } = item;
  const mayBeFaulted =
    isCustom ||
    CONTEXT.has(kindKey) ||
    mayHoldCause(item) ||
    dig(object, "metadata", "deletionTimestamp") !== undefined ||
    Number(dig(object, "metadata", "generation") ?? 0) > 1;
  return mayBeFaulted ? object : { apiVersion, kind, metadata: namespace ? { namespace, name } : { name } };
}
