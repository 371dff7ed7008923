import { dig, digList, digObject, digString } from "../object/json.js";
import { cached, weaklyMemoized } from "../object/memoized.js";
import { type Inventory, type Item, WORKLOAD_KINDS } from "./inventory.js";
import { operatorsOf, statusWritersOf } from "./operator.js";
import { lagOf } from "./rules/generation-lag.js";
import { podCountsOf } from "./stuck/progress.js";

/** A workload without a status has told nothing about its pods. */
export function hasNoReadyPod(workload: Item): boolean {
  return dig(workload.object, "status", "observedGeneration") !== undefined && podCountsOf(workload).ready === 0;
}

/** The operator of a custom resource, if it has no ready pod and no other workload could stand in for it. */
export function downOperatorOf(item: Item, inventory: Inventory): Item | undefined {
  const operators = operatorsOf(item, inventory);
  if (operators.length === 0 || !operators.every(hasNoReadyPod)) return undefined;
  const homes = statusWritersOf(item, inventory).map((account) => account.split("/")[0]);
  const mayHaveStandIn = homes.some((namespace) => WORKLOAD_KINDS.some((kind) => inventory.gap(kind, namespace)));
  return mayHaveStandIn ? undefined : operators[0];
}

/** By operator that is down: the custom resources that nothing reconciles. */
export const unattendedIn = weaklyMemoized((inventory: Inventory) => {
  const unattended = new Map<Item, Item[]>();
  for (const item of inventory.items) {
    const operator = item.isCustom && downOperatorOf(item, inventory);
    if (!operator) continue;
    cached(unattended, operator, () => []).push(item);
  }
  return unattended;
});

/** Whether a custom resource shows that its operator has work to do on it. */
export function awaitsOperator(item: Item, inventory: Inventory): boolean {
  if (!item.isCustom) return false;
  const { object } = item;
  if (digString(object, "metadata", "deletionTimestamp")) return digList(object, "metadata", "finalizers").length > 0;
  if (object.status) return lagOf(item, inventory) !== undefined;
  return digObject(inventory.versionEntryOf(item), "subresources", "status") !== undefined;
}

export function describeOutage(operator: Item): string {
  const { wanted } = podCountsOf(operator);
  return wanted === 0 ? "is scaled to 0" : `has 0 of ${wanted} pods ready`;
}
