import { describeRef } from "../../object/identity.js";
import { dig } from "../../object/json.js";
import { POD } from "../../object/kinds.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { namespacesDeployedBy } from "../deployers.js";
import type { Clock } from "../diagnose.js";
import type { Inventory, Item } from "../inventory.js";
import { servingBelow } from "../lineage.js";

import { podCountsOf, SERVING_KINDS } from "../stuck/progress.js";
import { whyStuck } from "../stuck/why-stuck.js";
import { builtinVerdict } from "./builtin.js";
import { vacancyOf } from "./vacancy.js";
import { degraded, healthy, progressing, type Verdict, worstOf } from "./verdict.js";
import { podHealth } from "./workloads.js";

/** Adds why a workload is stuck. An obstacle that may pass degrades it only after the grace. */
export function withObstacle(own: Verdict, workload: Item, inventory: Inventory, clock: Clock | undefined): Verdict {
  const obstacle = whyStuck(workload, inventory, clock);
  if (!obstacle) return own;
  const hasLasted = clock !== undefined && clock.now - obstacle.since > clock.grace;
  const isFault = own.health === "degraded" || !obstacle.canRecover || hasLasted;
  return isFault ? degraded(obstacle.message) : progressing(obstacle.message);
}

/** Holds what an object says of itself, if anything, against the workloads behind it. */
export function withWorkloads(
  own: Verdict | undefined,
  item: Item,
  inventory: Inventory,
  clock: Clock | undefined,
): Verdict | undefined {
  if (own?.health === "suspended") return own;
  const workloads = servingBelow(item, inventory);
  const verdicts = workloads.map((workload) => verdictOfWorkload(workload, inventory, clock));
  const worst = worstOf([...verdicts, failedPodsIn(inventory).get(item.key)]);
  if (worst?.health === "degraded") return worst;
  if (own && own.health !== "healthy" && own.health !== "unknown") return own;
  if (worst?.health === "progressing") return worst;
  if (own?.health === "unknown") return own;
  const namespaces = new Set([item.namespace, ...namespacesDeployedBy(item)]);
  const hasGap = [...namespaces].some((namespace) => SERVING_KINDS.some((kind) => inventory.gap(kind, namespace)));
  if (hasGap) return own && healthy(`${own.message} (any workloads behind it were not checked)`);
  const vacancy = vacancyOf(item, workloads, inventory, clock);
  if (vacancy) return vacancy;
  // Workloads that run no Pod prove nothing.
  return own ?? (workloads.some((workload) => podCountsOf(workload).wanted > 0) ? worst : undefined);
}

/** Operators of databases often make their Pods themselves. One that has ended is a record, like a Job. */
const failedPodsIn = weaklyMemoized((inventory: Inventory) => {
  const byOwner = new Map<string, Verdict>();
  for (const pod of inventory.ofKind(POD)) {
    const isLeaving =
      dig(pod.object, "metadata", "deletionTimestamp") || dig(pod.object, "status", "phase") === "Failed";
    const owners = inventory.customAncestorsOf(pod);
    if (isLeaving || owners.size === 0) continue;
    const { health, message } = podHealth(pod.object);
    if (health !== "degraded") continue;
    for (const { key } of owners) byOwner.set(key, degraded(`${describeRef(pod)} is degraded: ${message}`));
  }
  return byOwner;
});

function verdictOfWorkload(workload: Item, inventory: Inventory, clock: Clock | undefined): Verdict | undefined {
  const own = builtinVerdict(workload);
  if (!own) return undefined;
  const { wanted, ready } = podCountsOf(workload);
  if (own.health === "suspended" && ready < wanted)
    return progressing(`${describeRef(workload)} is paused with ${ready} of ${wanted} Pods ready`);
  const { health, message } = withObstacle(own, workload, inventory, clock);
  return { health, message: `${describeRef(workload)} is ${health}: ${message}` };
}
