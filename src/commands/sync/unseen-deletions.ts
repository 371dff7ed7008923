import type { Findings } from "../../diff/report.js";
import { findLeavers } from "../../engine/removals.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { LiveSource } from "../../object/live-source.js";
import { isPlanned, type Job, leave } from "./job.js";

/** Flux reconciles all of its objects, so it is not asked while it would delete one that the plan leaves out. */
export async function guardUnseenDeletions(
  { deployments, inputKeys }: Findings,
  jobs: readonly Job[],
  source: LiveSource,
): Promise<void> {
  const inventory = deployments.rollouts.get("flux")?.inventory;
  if (inventory?.objects.state !== "found") return;
  const seen = new Set([...inputKeys, ...jobs.map(({ step }) => objectKey(step))]);
  const leavers = await findLeavers(inventory, inventory.objects.value, seen, source);
  const unseen = leavers.find(({ fate }) => fate !== "spared");
  if (!unseen) return;
  const reason = `${inventory.owner} would also delete ${describeRef(unseen.ref)}, which this plan leaves out`;
  for (const job of jobs) if (job.keeper?.tool === "flux" && isPlanned(job)) leave(job, { reason });
}
