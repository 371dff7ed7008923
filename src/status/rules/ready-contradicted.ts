import { dig } from "../../object/json.js";
import { instantOf, statusTime } from "../ages.js";
import { conditionsOf, readyConditions } from "../conditions.js";
import type { Item } from "../inventory.js";
import type { Rule } from "../rule.js";
import { countAt } from "../scaling.js";

/** A resource is not ready while one of its workloads has no ready pod. */
export const readyContradicted: Rule = ({ item, inventory, commands }) => {
  if (!item.isCustom) return undefined;
  const [workload] = inventory
    .workloadsOf(item)
    .filter(isDown)
    .sort((a, b) => downSince(a) - downSince(b));
  const [claim] = workload ? readyConditions(item) : [];
  if (!workload || !claim) return undefined;
  return {
    message: `it says ${claim.type}, but ${workload.kind} ${workload.name} has 0 of ${countAt(workload, ".spec.replicas")} pods ready`,
    since: downSince(workload),
    evidence: [
      { item, path: ["status", "conditions", claim.index, "status"] },
      { item: workload, path: ["spec", "replicas"] },
      { item: workload, path: ["status", "readyReplicas"] },
    ],
    cure: {
      text: "Find out why the pods are not ready. Until then, do not trust this condition.",
      command: commands.kubectl("describe", workload),
    },
  };
};

function isDown(workload: Item): boolean {
  const count = (path: string): number => countAt(workload, path) ?? 0;
  return count(".spec.replicas") > 0 && count(".status.readyReplicas") + count(".status.availableReplicas") === 0;
}

function downSince(workload: Item): number {
  const [unavailable] = conditionsOf(workload, ["Available"], "False");
  return instantOf(dig(unavailable?.condition, "lastTransitionTime")) ?? statusTime(workload);
}
