import { isAutoscaler } from "../autoscalers.js";
import { type Examination, examine } from "../examine.js";
import { type Inventory, type Item, targetOf } from "../inventory.js";
import { workloadsBelow } from "../lineage.js";
import type { Commands } from "../rule.js";
import { isUnfinished } from "./progress.js";

/** The workloads that lack pods below the objects that were asked about, as the cause of their trouble is given there. */
export function unfinishedBelow(subjects: readonly Item[], inventory: Inventory): Item[] {
  const targets = subjects.filter(isAutoscaler).flatMap((autoscaler) => inventory.find(targetOf(autoscaler)) ?? []);
  const below = new Set([...targets, ...[...subjects, ...targets].flatMap((item) => workloadsBelow(item, inventory))]);
  for (const subject of subjects) below.delete(subject);
  return [...below].filter(isUnfinished);
}

export function examineIfStuck(workload: Item, inventory: Inventory, commands: Commands): Examination[] {
  const examination = examine(workload, inventory, commands);
  const suspicions = examination.suspicions.filter(({ rule }) => rule === "rollout-stuck");
  return suspicions.length > 0 ? [{ ...examination, suspicions }] : [];
}
