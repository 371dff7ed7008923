import { sameKind } from "../../object/identity.js";
import { dig, type JsonObject } from "../../object/json.js";
import { DAEMON_SET, DEPLOYMENT, STATEFUL_SET } from "../../object/kinds.js";
import type { Path } from "../../object/path.js";
import { isUnforced, type ObjectChange, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import { scaledCount } from "../counts.js";
import { isUpdate, LONG_RUNNING, REPLICAS, rolloutOf, type Update } from "../rollouts.js";
import type { ConsequenceRule, Finding } from "../rule.js";
import { isCountKnown } from "../unknowns.js";
import { replicasOf } from "../workloads.js";

export const downtime: ConsequenceRule = {
  id: "downtime",
  summary:
    "No Pod of a workload serves for a time. It is scaled to zero or recreated, or its rollout stops every Pod at " +
    "once: under the strategy Recreate, in a StatefulSet of one, or where maxUnavailable covers all replicas.",
  advice:
    "Apply it when an outage does no harm. To avoid one, run more replicas, or use a rolling update whose " +
    "maxUnavailable leaves a Pod. In place of a recreate, start the new workload under another name first.",
  find: (cluster) => cluster.changesOf(...LONG_RUNNING).flatMap((change) => findingOf(change, cluster) ?? []),
};

const CLAUSES = {
  zero: "is scaled to 0 replicas, so all its Pods stop",
  recreate: "is deleted and created again, so no Pod serves in between",
  strategy: "stops all its Pods before it starts new ones, as its strategy is Recreate",
  single: "has one Pod, which stops before its replacement starts",
  maxUnavailable: "may stop all its Pods at once, as maxUnavailable covers them all",
};
const UNFORCED = "can only change by being deleted and created again, and no Pod would serve in between";
type Reason = keyof typeof CLAUSES;

function findingOf(change: ObjectChange, cluster: Cluster): Finding | undefined {
  if (!isUpdate(change)) return undefined;
  const mayStop = replicasOf(change.before) > 0 && touches(change, REPLICAS) && isCountKnown(change.after, cluster);
  if (mayStop && replicasOf(change.after) === 0) return outage(change, "zero", [REPLICAS]);
  const rollout = rolloutOf(change);
  if (!rollout || rollout.spared > 0) return undefined;
  const reason = rollout.trigger === "recreate" ? "recreate" : whyAllStop(change);
  const dependsOnCount = reason !== "recreate" && reason !== "strategy";
  if (dependsOnCount && !isCountKnown(change.after, cluster)) return undefined;
  return reason && outage(change, reason, rollout.paths);
}

function outage(change: ObjectChange, reason: Reason, paths: readonly Path[]): Finding {
  return {
    ref: change.ref,
    severity: "danger",
    clause: reason === "recreate" && isUnforced(change) ? UNFORCED : CLAUSES[reason],
    causes: [{ change, paths }],
    identity: [reason],
  };
}

function whyAllStop(change: Update): Reason | undefined {
  if (sameKind(change.ref, DEPLOYMENT)) return whyDeploymentStops(change.after);
  if (sameKind(change.ref, STATEFUL_SET)) return whyStatefulSetStops(change.after);
  return sameKind(change.ref, DAEMON_SET) ? whyDaemonSetStops(change) : undefined;
}

/** As ResolveFenceposts. */
function whyDeploymentStops(deployment: JsonObject): Reason | undefined {
  const strategy = dig(deployment, "spec", "strategy");
  if (dig(strategy, "type") === "Recreate") return "strategy";
  const replicas = replicasOf(deployment);
  const surge = scaledCount(dig(strategy, "rollingUpdate", "maxSurge"), replicas, Math.ceil);
  const stated = scaledCount(dig(strategy, "rollingUpdate", "maxUnavailable"), replicas, Math.floor) ?? 0;
  const unavailable = surge === 0 ? Math.max(stated, 1) : stated;
  return unavailable >= replicas ? "maxUnavailable" : undefined;
}

function whyStatefulSetStops(statefulSet: JsonObject): Reason | undefined {
  const replicas = replicasOf(statefulSet);
  if (dig(statefulSet, ...REPLICAS) === 1) return "single";
  const stated = dig(statefulSet, "spec", "updateStrategy", "rollingUpdate", "maxUnavailable");
  return (scaledCount(stated, replicas, Math.floor) ?? 0) >= replicas ? "maxUnavailable" : undefined;
}

/** Each node's Pod stops in any rollout without a surge, so a DaemonSet on one node is not worth a word. */
function whyDaemonSetStops({ before, after }: Update): Reason | undefined {
  const stated = dig(after, "spec", "updateStrategy", "rollingUpdate", "maxUnavailable");
  if (stated === "100%") return "maxUnavailable";
  const nodes = dig(before, "status", "desiredNumberScheduled");
  if (typeof nodes !== "number" || nodes < 2) return undefined;
  return (scaledCount(stated, nodes, Math.ceil) ?? 0) >= nodes ? "maxUnavailable" : undefined;
}
