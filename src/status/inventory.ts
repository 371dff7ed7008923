import { groupBy } from "../object/collections.js";
import {
  CRD_KIND,
  groupOf,
  type KindRef,
  kindKey,
  type ObjectRef,
  objectKey,
  refOf,
  versionOf,
} from "../object/identity.js";
import { digList, digString, type JsonObject } from "../object/json.js";
import { AUTOSCALER, DEPLOYMENT, STATEFUL_SET } from "../object/kinds.js";
import { memoized } from "../object/memoized.js";
import { builtinResource } from "../schema/builtin/index.js";
import { scalePathsOf } from "../schema/from-crd.js";
import type { ScalePaths } from "../schema/schema.js";

export const WORKLOAD_KINDS: readonly KindRef[] = [DEPLOYMENT, STATEFUL_SET];

const SCALING_BUILT_INS = new Set(["Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController"]);
const BUILT_IN_SCALE: ScalePaths = { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" };
/** How many custom resources may stand between one and its workloads. */
const INTERMEDIATES = 3;

const NO_ITEMS: readonly Item[] = [];

/** A live object, with what many rules ask of it worked out once. */
export interface Item extends ObjectRef {
  readonly object: JsonObject;
  /** Such as `Deployment.apps`. */
  readonly kindKey: string;
  /** As `objectKey` gives it. */
  readonly key: string;
  readonly isCustom: boolean;
}

export function itemOf(object: JsonObject): Item {
  const { apiVersion, kind, namespace, name } = refOf(object);
  const { kindKey, isCustom } = traitsOf(apiVersion)(kind);
  return { apiVersion, kind, namespace, name, object, kindKey, key: `${kindKey}/${namespace ?? ""}/${name}`, isCustom };
}

const traitsOf = memoized((apiVersion: string) =>
  memoized((kind: string) => ({
    kindKey: kindKey({ apiVersion, kind }),
    isCustom: groupOf(apiVersion).includes(".") && !builtinResource({ apiVersion, kind }),
  })),
);

/** Why the objects of a kind are not all known, in a namespace or in all. Undefined when they are. */
export type Gaps = (kind: KindRef, namespace: string | undefined) => string | undefined;

/** The objects that were read, and how they hang together. Each question costs the same however many there are. */
export class Inventory {
  private readonly byKind: Map<string, Item[]>;
  private readonly byName = new Map<string, Item>();
  private readonly byUid = new Map<string, Item>();
  private readonly autoscalers: Map<string, Item[]>;
  private readonly workloads = new Map<Item, Item[]>();
  private readonly crds: Map<string, JsonObject>;
  private readonly scalePaths = memoized(scalePathsOf);

  constructor(
    readonly items: readonly Item[],
    readonly gap: Gaps,
  ) {
    this.byKind = groupBy(items, (item) => item.kindKey);
    for (const item of items) {
      this.byName.set(item.key, item);
      if (item.isCustom) this.byUid.set(uidOf(item), item);
    }
    this.autoscalers = groupBy(this.ofKind(AUTOSCALER), (hpa) => objectKey(targetOf(hpa)));
    this.crds = new Map(
      this.ofKind(CRD_KIND).map(({ object }) => [
        `${digString(object, "spec", "names", "kind")}.${digString(object, "spec", "group")}`,
        object,
      ]),
    );
    for (const workload of WORKLOAD_KINDS.flatMap((kind) => this.ofKind(kind))) {
      if (digString(workload.object, "metadata", "deletionTimestamp")) continue;
      for (const owner of this.customAncestorsOf(workload)) {
        const owned = this.workloads.get(owner) ?? [];
        this.workloads.set(owner, owned);
        owned.push(workload);
      }
    }
  }

  ofKind(kind: KindRef): readonly Item[] {
    return this.byKind.get(kindKey(kind)) ?? [];
  }

  find(ref: ObjectRef): Item | undefined {
    return this.byName.get(objectKey(ref));
  }

  autoscalersOf(item: Item): readonly Item[] {
    return this.autoscalers.get(item.key) ?? NO_ITEMS;
  }

  /** The Deployments and StatefulSets that reach a custom resource through owner references. */
  workloadsOf(item: Item): readonly Item[] {
    return this.workloads.get(item) ?? NO_ITEMS;
  }

  customOwnersOf({ object }: Item): Item[] {
    return digList(object, "metadata", "ownerReferences").flatMap(
      (owner) => this.byUid.get(digString(owner, "uid") ?? "?") ?? [],
    );
  }

  customAncestorsOf(item: Item): Set<Item> {
    const ancestors = new Set<Item>();
    let generation = [item];
    for (let depth = 0; depth <= INTERMEDIATES && generation.length > 0; depth++) {
      generation = generation.flatMap((child) => this.customOwnersOf(child)).filter((owner) => !ancestors.has(owner));
      for (const owner of generation) ancestors.add(owner);
    }
    return ancestors;
  }

  crdOf(item: Item): JsonObject | undefined {
    return this.crds.get(item.kindKey);
  }

  versionEntryOf(item: Item): JsonObject | undefined {
    const versions = digList(this.crdOf(item), "spec", "versions") as readonly JsonObject[];
    return versions.find((version) => digString(version, "name") === versionOf(item.apiVersion));
  }

  scalePathsOf(item: Item): ScalePaths | undefined {
    if (!item.isCustom) return SCALING_BUILT_INS.has(item.kindKey) ? BUILT_IN_SCALE : undefined;
    const version = this.versionEntryOf(item);
    return version && this.scalePaths(version);
  }
}

export function targetOf({ object, namespace }: Item): ObjectRef {
  const field = (name: string): string => digString(object, "spec", "scaleTargetRef", name) ?? "";
  return { apiVersion: field("apiVersion"), kind: field("kind"), namespace, name: field("name") };
}

function uidOf({ object }: Item): string {
  return digString(object, "metadata", "uid") ?? "";
}
