import { type ObjectRef, objectKey } from "../object/identity.js";
import { digList, digString } from "../object/json.js";
import { JOB } from "../object/kinds.js";
import { cached, weaklyMemoized } from "../object/memoized.js";
import { deployerOf } from "./deployers.js";
import type { Inventory, Item } from "./inventory.js";
import { ROLLOUT_KINDS } from "./stuck/progress.js";

/** What stands above an object, the topmost first: its owners, and what deployed them. */
export function lineageOf(item: Item, inventory: Inventory): ObjectRef[] {
  const lineage = new Map<string, ObjectRef>([[item.key, item]]);
  let child: Item | undefined = item;
  while (child) {
    const parent: ObjectRef | undefined = parentOf(child, inventory);
    // A Kustomization may deploy itself.
    if (!parent || lineage.has(objectKey(parent))) break;
    lineage.set(objectKey(parent), parent);
    child = inventory.find(parent);
  }
  return [...lineage.values()].slice(1).reverse();
}

function parentOf(item: Item, inventory: Inventory): ObjectRef | undefined {
  const [owner] = digList(item.object, "metadata", "ownerReferences");
  if (!owner) return deployerOf(item, inventory);
  const field = (key: string): string => digString(owner, key) ?? "";
  const named = { apiVersion: field("apiVersion"), kind: field("kind"), name: field("name") };
  return inventory.customOwnersOf(item)[0] ?? { ...named, namespace: item.namespace };
}

function isStaying({ object }: Item): boolean {
  return !digString(object, "metadata", "deletionTimestamp");
}

function allAbove(workload: Item, inventory: Inventory): ObjectRef[] {
  return [...inventory.customAncestorsOf(workload), ...lineageOf(workload, inventory)];
}

function indexBy(above: (workload: Item, inventory: Inventory) => readonly ObjectRef[], includes = isStaying) {
  const indexOf = weaklyMemoized((inventory: Inventory) => {
    const index = new Map<string, Item[]>();
    for (const workload of ROLLOUT_KINDS.flatMap((kind) => inventory.ofKind(kind))) {
      if (!includes(workload)) continue;
      for (const key of new Set(above(workload, inventory).map(objectKey))) {
        cached(index, key, () => []).push(workload);
      }
    }
    return index;
  });
  return (item: Item, inventory: Inventory): readonly Item[] => indexOf(inventory).get(item.key) ?? [];
}

/** The workloads and Jobs that an object answers for: those that it owns, or whose owner or self it deployed. */
export const workloadsBehind = indexBy((workload, inventory) => {
  const owners = [...inventory.customAncestorsOf(workload)];
  return [...owners, ...[workload, ...owners].flatMap((item) => deployerOf(item, inventory) ?? [])];
});

/** Also those further down, such as the workloads of a HelmRelease that a Kustomization deployed. */
export const workloadsBelow = indexBy(allAbove);

/** Without the Jobs. One that failed is kept as a record, long after its owner has recovered. */
export function servingBelow(item: Item, inventory: Inventory): Item[] {
  return workloadsBelow(item, inventory).filter(({ kind }) => kind !== JOB.kind);
}

/** Those that `workloadsBelow` leaves out because they are being deleted. */
export const workloadsLeaving = indexBy(allAbove, (workload) => !isStaying(workload));
