import { sameKind } from "../../object/identity.js";
import { dig } from "../../object/json.js";
import { AUTOSCALER } from "../../object/kinds.js";
import type { ObjectChange } from "../change.js";
import type { Cluster } from "../cluster.js";
import { isUpdate, LONG_RUNNING, REPLICAS } from "../rollouts.js";
import type { ConsequenceRule, Finding } from "../rule.js";
import { autoscalerOf, overruledAutoscaler, type Rescale, rescalesOf } from "../scaling.js";

export const scaleDown: ConsequenceRule = {
  id: "scale-down",
  summary:
    "A workload loses half of its replicas or more, because its manifest says so, or because its autoscaler gets a " +
    "lower maxReplicas.",
  advice: "Check that the Pods that remain can bear the load, and the loss of one more.",
  async find(cluster) {
    const stated = await Promise.all(rescalesOf(cluster).map((rescale) => byManifest(cluster, rescale)));
    const capped = cluster.changesOf(AUTOSCALER).map(byAutoscaler);
    return [...stated, ...capped].flatMap((finding) => finding ?? []);
  },
};

function isSharp(from: number, to: number): boolean {
  return to * 2 <= from;
}

/** What `scale-reset` or `downtime` says is not said twice. */
async function byManifest(cluster: Cluster, rescale: Rescale): Promise<Finding | undefined> {
  const { change, from, to, fallsBack } = rescale;
  const isDowntime = to === 0 && LONG_RUNNING.some((kind) => sameKind(kind, change.ref));
  if (!isSharp(from, to) || fallsBack || isDowntime) return undefined;
  if (await overruledAutoscaler(cluster, rescale)) return undefined;
  return {
    ref: change.ref,
    severity: "caution",
    clause: `is scaled down from ${from} replicas to ${to}`,
    causes: [{ change, paths: [REPLICAS] }],
    identity: [`${to}`],
  };
}

function byAutoscaler(change: ObjectChange): Finding | undefined {
  if (!isUpdate(change)) return undefined;
  const { target, max } = autoscalerOf(change.after);
  const current = dig(change.before, "status", "currentReplicas");
  const isLowered = max < autoscalerOf(change.before).max;
  if (!isLowered || typeof current !== "number" || !isSharp(current, max)) return undefined;
  return {
    ref: target,
    severity: "caution",
    clause: `is scaled down from ${current} replicas to ${max}, the new maximum of ${change.ref.kind} ${change.ref.name}`,
    causes: [{ change, paths: [["spec", "maxReplicas"]] }],
    identity: [`${max}`],
  };
}
