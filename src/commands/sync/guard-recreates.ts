import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { dig, digList } from "../../object/json.js";
import type { Commands } from "../../status/rule.js";
import { whyRightsMayGo } from "./own-rights.js";
import { isPlanned, leave, type SyncTask } from "./task.js";

/** Leaves each recreate that could get stuck between its delete and its create. */
export async function guardRecreates(
  tasks: readonly SyncTask[],
  cluster: ClusterSource,
  commands: Commands,
): Promise<void> {
  for (const task of tasks.filter((one) => isPlanned(one) && one.step.action === "recreate")) {
    const finalizers = digList(task.live, "metadata", "finalizers");
    if (finalizers.length > 0) {
      const reason = `its finalizer ${finalizers.join(" and ")} may keep its name taken for any time after the delete`;
      leave(task, { reason, command: commands.kubectl("delete", task.step) });
      continue;
    }
    const reason = whyClaimsGo(task) ?? (await whyRightsMayGo(task, cluster));
    if (reason) leave(task, { reason });
  }
}

/** The new StatefulSet may have fewer replicas than the old one was scaled to. */
function whyClaimsGo({ live, comparison }: SyncTask): string | undefined {
  const replacement = comparison?.prediction.object;
  const policy = dig(replacement, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled");
  const shrinks = Number(dig(replacement, "spec", "replicas")) < Number(dig(live, "spec", "replicas"));
  return policy === "Delete" && shrinks
    ? "it would have fewer replicas, and whenScaled: Delete takes their claims"
    : undefined;
}
