import { dig, digString } from "../../object/json.js";
import { DAEMON_SET, JOB, REPLICA_SET } from "../../object/kinds.js";
import { createdAt, instantOf, statusTime } from "../ages.js";
import type { Inventory, Item } from "../inventory.js";
import { isPaused } from "../paused.js";
import { CAUSE_KINDS, hasEarlierTemplate, podOwnerOf, podsOf, replicaSetsOf } from "./descent.js";
import { type Obstacle, withDetail } from "./obstacle.js";
import { podObstacle } from "./pod.js";
import { isUnfinished, numberAt, podCountsOf, surrenderOf } from "./progress.js";
import { refusalOf } from "./refusal.js";

export type { Obstacle, StuckCause } from "./obstacle.js";

const CRASHES = ["crash", "out-of-memory", "probe"];

/**
 * Why a Deployment, StatefulSet, DaemonSet or Job is stuck. Undefined for any other kind, and for one that is done,
 * paused or merely under way. A failure that was reported is given at once, however young. A pod that is only slow
 * is given once it has outlasted the grace of `clock`, and never without one.
 * It looks at the ReplicaSets, Pods, claims and Events in the inventory, which `gatherInventory` reads.
 */
export function whyStuck(
  workload: Item,
  inventory: Inventory,
  clock?: { readonly now: number; readonly grace: number },
): Obstacle | undefined {
  const obstacle = obstacleOf(workload, inventory);
  if (!obstacle?.isSilent) return obstacle;
  return clock && clock.now - obstacle.since > clock.grace ? obstacle : undefined;
}

/** Like `whyStuck`, but whatever the age. */
export function obstacleOf(workload: Item, inventory: Inventory): Obstacle | undefined {
  if (!isUnfinished(workload) || isPaused(workload) || isUnobserved(workload)) return undefined;
  const surrender = surrenderOf(workload);
  const isJob = workload.kind === JOB.kind;
  const obstacles = [
    refusalOf(workload, inventory) ?? [],
    podObstacles(workload, inventory),
    leaving(workload, inventory),
  ].flat();
  // Of a failed Job's attempts, the last one counts.
  const order = isJob && surrender ? -1 : 1;
  const [first] = obstacles.sort((a, b) => rankOf(a) - rankOf(b) || order * (a.since - b.since));
  if (!surrender) return first;
  const since = instantOf(surrender.changed) ?? statusTime(workload);
  if (first) {
    return {
      ...first,
      since: Math.min(first.since, since),
      canRecover: false,
      isFinal: isJob || first.isFinal === true,
      isSilent: false,
      evidence: [surrender.field, ...first.evidence],
    };
  }
  return {
    cause: isJob ? "job-failed" : "deadline",
    message: withDetail(surrender.reason ?? "Failed", surrender.message),
    canRecover: false,
    isFinal: true,
    since,
    holder: workload,
    evidence: [surrender.field],
  };
}

/** What could not be read of a workload that lacks pods, unless a failure was found without it. */
export function whyCauseUnknown(workload: Item, inventory: Inventory): string | undefined {
  if (!isUnfinished(workload) || isPaused(workload)) return undefined;
  const needed = CAUSE_KINDS.filter((kind) => kind !== REPLICA_SET || workload.kind === "Deployment");
  const reason = needed.map((kind) => inventory.gap(kind, workload.namespace)).find(Boolean);
  const obstacle = reason ? whyStuck(workload, inventory) : undefined;
  return obstacle && obstacle.cause !== "deadline" ? undefined : reason;
}

/** What is hopeless comes first, and what is only slow last. */
function rankOf({ canRecover, isSilent }: Obstacle): number {
  return Number(canRecover) + Number(isSilent ?? false);
}

/** The status is about an earlier spec, whose fault the edit may have cured. */
function isUnobserved(workload: Item): boolean {
  const observed = numberAt(workload, "status", "observedGeneration");
  return observed !== undefined && observed < (numberAt(workload, "metadata", "generation") ?? 0);
}

function podObstacles(workload: Item, inventory: Inventory): Obstacle[] {
  const isJob = workload.kind === JOB.kind;
  const hasFailed = isJob && surrenderOf(workload) !== undefined;
  return currentPodsOf(workload, inventory).flatMap((pod) => {
    const phase = digString(pod.object, "status", "phase");
    // A pod that has ended gets replaced, unless its Job has given up.
    if (phase === "Succeeded" || (phase === "Failed" && !hasFailed)) return [];
    const obstacle = podObstacle(pod, inventory);
    if (!obstacle || !isJob) return obstacle ?? [];
    // A Job's pods serve nobody, and need not be ready.
    if (phase === "Running" && obstacle.isSilent && obstacle.cause !== "node") return [];
    // Its backoffLimit says how many crashes are too many.
    return CRASHES.includes(obstacle.cause) ? { ...obstacle, canRecover: true } : obstacle;
  });
}

/** The pods that are neither going nor about to be replaced, the oldest first. */
function currentPodsOf(workload: Item, inventory: Inventory): Item[] {
  const pods = podsOf(podOwnerOf(workload, inventory), inventory)
    .filter((pod) => deletedAt(pod) === undefined)
    .sort((a, b) => createdAt(a) - createdAt(b));
  const { spec } = workload.object;
  if (workload.kind === DAEMON_SET.kind) {
    // With a surge, the old pod stays until the new one on its node is ready.
    const byNode = new Map(pods.map((pod) => [digString(pod.object, "spec", "nodeName") ?? pod.name, pod]));
    return [...byNode.values()];
  }
  // In order, a pod that is not ready holds up its own replacement. In parallel, it only waits for its turn.
  const replacesUnready =
    dig(spec, "podManagementPolicy") === "Parallel" && dig(spec, "updateStrategy", "type") !== "OnDelete";
  return replacesUnready ? pods.filter((pod) => !hasEarlierTemplate(pod, workload)) : pods;
}

/** The pods that must go before they are replaced, and have not. */
function leaving(workload: Item, inventory: Inventory): Obstacle[] {
  if (!waitsForOldPods(workload)) return [];
  const pods = [workload, ...replicaSetsOf(workload, inventory)].flatMap((owner) => podsOf(owner, inventory));
  return pods.flatMap((pod) => {
    const since = deletedAt(pod);
    if (since === undefined) return [];
    return {
      cause: "terminating",
      message: `Pod ${pod.name} has not gone, so it cannot be replaced`,
      canRecover: true,
      since,
      isSilent: true,
      holder: pod,
      evidence: [{ item: pod, path: ["metadata", "deletionTimestamp"] }],
    };
  });
}

function waitsForOldPods(workload: Item): boolean {
  const { spec } = workload.object;
  if (workload.kind === JOB.kind) return dig(spec, "podReplacementPolicy") === "Failed" && !surrenderOf(workload);
  if (workload.kind !== "Deployment") return true;
  return dig(spec, "strategy", "type") === "Recreate" && podCountsOf(workload).updated === 0;
}

function deletedAt(pod: Item): number | undefined {
  return instantOf(dig(pod.object, "metadata", "deletionTimestamp"));
}
