import { scaleKeys } from "../../schema/scale-keys.js";
import { latest, specTime } from "../ages.js";
import { wakeController } from "../controller-cure.js";
import type { Rule } from "../rule.js";
import { nameAll, plausibleCounts, totalOf } from "../scaling.js";

/** The replicas in the spec must reach the workloads, unless those have autoscalers of their own. */
export const scaleNotPropagated: Rule = (subject) => {
  const { item, inventory, scaling } = subject;
  if (scaling?.wanted === undefined || scaling.scaled.length === 0) return undefined;
  const { paths, wanted, scaled } = scaling;
  if (plausibleCounts(scaled, ".spec.replicas").includes(wanted)) return undefined;
  if (scaled.some((workload) => inventory.autoscalersOf(workload).length > 0)) return undefined;
  return {
    message: `the spec asks for ${wanted} replicas, but ${nameAll(scaled)} ${scaled.length > 1 ? "are" : "is"} set to ${totalOf(scaled, ".spec.replicas")}`,
    since: latest([item, ...scaled].map((one) => specTime(one, inventory))),
    evidence: [
      ...inventory.autoscalersOf(item).map((autoscaler) => ({ item: autoscaler, path: ["status", "lastScaleTime"] })),
      { item, path: scaleKeys(paths.specReplicasPath) },
      ...scaled.map((workload) => ({ item: workload, path: ["spec", "replicas"] })),
    ],
    cure: wakeController(subject),
  };
};
