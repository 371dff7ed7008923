import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { digList } from "../../object/json.js";
import type { Commands } from "../../status/rule.js";
import { isPlanned, type Job, leave } from "./job.js";
import { whyRightsMayGo } from "./own-rights.js";

/** Leaves each recreate that could get stuck between its delete and its create. */
export async function guardRecreates(jobs: readonly Job[], cluster: ClusterSource, commands: Commands): Promise<void> {
  for (const job of jobs.filter((one) => isPlanned(one) && one.step.action === "recreate")) {
    const finalizers = digList(job.live, "metadata", "finalizers");
    if (finalizers.length > 0) {
      const reason = `its finalizer ${finalizers.join(" and ")} may keep its name taken for any time after the delete`;
      leave(job, { reason, command: commands.kubectl("delete", job.step) });
      continue;
    }
    const reason = await whyRightsMayGo(job, cluster);
    if (reason) leave(job, { reason });
  }
}
