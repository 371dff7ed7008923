import type { Findings } from "../../diff/report.js";
import { findRemovals } from "../../engine/removals.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { LiveSource } from "../../object/live-source.js";
import { isPlanned, leave, type SyncTask } from "./task.js";

/** Flux reconciles all of its objects, so it is not asked while it would delete one that the plan leaves out. */
export async function guardUnseenDeletions(
  { deployments, inputKeys }: Findings,
  tasks: readonly SyncTask[],
  source: LiveSource,
): Promise<void> {
  const inventory = deployments.rollouts.get("flux")?.inventory;
  if (inventory?.objects.state !== "found") return;
  const seen = new Set([...inputKeys, ...tasks.map(({ step }) => objectKey(step))]);
  const removals = await findRemovals(inventory, inventory.objects.value, seen, source);
  const unseen = removals.find(({ fate }) => fate !== "spared");
  if (!unseen) return;
  const reason = `${inventory.owner} would also delete ${describeRef(unseen.ref)}, which this plan leaves out`;
  for (const task of tasks) if (task.managedBy?.tool === "flux" && isPlanned(task)) leave(task, { reason });
}
