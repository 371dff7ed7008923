import { scaleKeys } from "../../schema/scale-keys.js";
import { createdAt, latest, specTime, statusTime } from "../ages.js";
import type { Rule } from "../rule.js";
import { nameAll, plausibleCounts, totalOf, WORKLOAD_COUNTS } from "../scaling.js";

/** The replicas that the scale subresource reports must be some count of the workloads behind it. */
export const scaleStatusStale: Rule = ({ item, inventory, scaling, commands }) => {
  if (!scaling || scaling.scaled.length === 0) return undefined;
  const { paths, reported, scaled } = scaling;
  if (WORKLOAD_COUNTS.some((path) => plausibleCounts(scaled, path).includes(reported ?? 0))) return undefined;
  const actual = `${totalOf(scaled, ".status.replicas")} (${totalOf(scaled, ".status.readyReplicas")} ready)`;
  return {
    message: `the status reports ${reported ?? "no"} replicas, but ${nameAll(scaled)} ${scaled.length > 1 ? "have" : "has"} ${actual}`,
    since: latest([
      createdAt(item),
      ...scaled.flatMap((workload) => [specTime(workload, inventory), statusTime(workload)]),
    ]),
    evidence: [
      { item, path: scaleKeys(paths.statusReplicasPath) },
      ...scaled.map((workload) => ({ item: workload, path: ["status", "replicas"] })),
    ],
    cure: {
      text: "Autoscalers and health checks believe this count. Correct it, and see whether the controller takes over again.",
      command: commands.repair(item),
    },
  };
};
