import { dig, digList, digString, type Json } from "../../object/json.js";
import { CLAIM } from "../../object/kinds.js";
import { createdAt, instantOf } from "../ages.js";
import type { Inventory, Item } from "../inventory.js";
import { warningsOf } from "./descent.js";
import { conditionOf, type Obstacle, SILENCE_MS, withDetail } from "./obstacle.js";

const DEFAULT_SCHEDULER = "default-scheduler";
const ABOUT_CLAIMS = /persistentvolumeclaim|persistent volumes to bind|VolumeBinding/i;

/** Why a pod has no node. */
export function unscheduled(pod: Item, inventory: Inventory): Obstacle | undefined {
  if (digString(pod.object, "spec", "nodeName")) return undefined;
  const scheduled = conditionOf(pod, "PodScheduled");
  const claim = unboundClaimOf(pod, inventory);
  if (!scheduled) {
    // A kubelet has reported on it.
    if (digList(pod.object, "status", "containerStatuses").length > 0) return undefined;
    // The scheduler writes no condition while it waits for a volume on the node that it has chosen.
    return claim ? unbound(pod, claim, inventory, createdAt(pod)) : unclaimed(pod);
  }
  // A gate is a queue's way to let a pod wait its turn.
  if (scheduled.status !== "False" || scheduled.reason === "SchedulingGated") return undefined;
  const since = instantOf(scheduled.changed) ?? createdAt(pod);
  const isForClaim = ABOUT_CLAIMS.test(scheduled.message);
  if (isForClaim && claim) {
    const obstacle = unbound(pod, claim, inventory, since);
    return { ...obstacle, evidence: [scheduled.field, ...obstacle.evidence] };
  }
  return {
    cause: isForClaim ? "unbound-claim" : "unschedulable",
    message: withDetail(`Pod ${pod.name} cannot be scheduled`, scheduled.message),
    canRecover: true,
    since,
    holder: pod,
    evidence: [scheduled.field],
  };
}

function unbound(pod: Item, claim: Item, inventory: Inventory, since: number): Obstacle {
  const [event] = warningsOf(claim, inventory);
  const storageClass = digString(claim.object, "spec", "storageClassName");
  const named = `PersistentVolumeClaim ${claim.name}${storageClass ? ` of class ${storageClass}` : ""}`;
  return {
    cause: "unbound-claim",
    message: withDetail(`Pod ${pod.name} waits for ${named}, which is not bound`, event?.message),
    canRecover: true,
    since,
    holder: claim,
    evidence: [
      { item: pod, path: ["status", "phase"] },
      { item: claim, path: ["status", "phase"] },
      ...(event ? [event.field] : []),
    ],
  };
}

/** A pod whose scheduler does not run gets no condition at all. */
function unclaimed(pod: Item): Obstacle {
  const scheduler = digString(pod.object, "spec", "schedulerName") ?? DEFAULT_SCHEDULER;
  return {
    cause: "unschedulable",
    message: `Pod ${pod.name} waits for the scheduler ${scheduler}, which has not looked at it`,
    canRecover: true,
    since: createdAt(pod) + (scheduler === DEFAULT_SCHEDULER ? SILENCE_MS : 0),
    isSilent: true,
    holder: pod,
    advice: "Check that this scheduler runs, or correct the pods' schedulerName.",
    evidence: [{ item: pod, path: ["spec", "schedulerName"] }],
  };
}

function unboundClaimOf(pod: Item, inventory: Inventory): Item | undefined {
  return digList(pod.object, "spec", "volumes")
    .flatMap((volume) => claimNameOf(volume, pod) ?? [])
    .flatMap((name) => inventory.find({ ...CLAIM, namespace: pod.namespace, name }) ?? [])
    .find((claim) => ["Pending", "Lost"].includes(digString(claim.object, "status", "phase") ?? ""));
}

function claimNameOf(volume: Json, pod: Item): string | undefined {
  if (dig(volume, "ephemeral")) return `${pod.name}-${digString(volume, "name")}`;
  return digString(volume, "persistentVolumeClaim", "claimName");
}
