import { describeRef } from "../../object/identity.js";
import { DAEMON_SET, JOB } from "../../object/kinds.js";
import { latest, specTime } from "../ages.js";
import type { Clock } from "../diagnose.js";
import type { Inventory, Item } from "../inventory.js";
import { workloadsLeaving } from "../lineage.js";
import { countAt, nameAll } from "../scaling.js";
import { podCountsOf } from "../stuck/progress.js";
import { degraded, progressing, type Verdict } from "./verdict.js";

/** Why nothing runs behind an object that should have Pods. `staying` are its workloads that are not being deleted. */
export function vacancyOf(
  item: Item,
  staying: readonly Item[],
  inventory: Inventory,
  clock: Clock | undefined,
): Verdict | undefined {
  if (staying.some((workload) => podCountsOf(workload).wanted > 0)) return undefined;
  const wanted = countAt(item, inventory.scalePathsOf(item)?.specReplicasPath ?? ".spec.replicas");
  if (wanted === 0) return undefined;
  // Its controller may well make another, so this is no failure.
  const leaving = workloadsLeaving(item, inventory).find(({ kind }) => kind !== JOB.kind);
  if (leaving) return progressing(`${describeRef(leaving)} is being deleted, and no other workload has Pods`);

  const stopped = staying.filter(({ kind }) => kind !== DAEMON_SET.kind);
  if (wanted === undefined || stopped.length === 0) return undefined;
  // An autoscaler of the workload itself overrules the owner's count, and may rest at zero.
  if (stopped.some((workload) => inventory.autoscalersOf(workload).length > 0)) return undefined;
  const subject = `${nameAll(stopped)} ${stopped.length > 1 ? "are" : "is"}`;
  const message = `it asks for ${wanted} ${wanted > 1 ? "replicas" : "replica"}, but ${subject} scaled to 0`;
  const since = latest([item, ...stopped].map((one) => specTime(one, inventory)));
  return clock !== undefined && clock.now - since > clock.grace ? degraded(message) : progressing(message);
}
