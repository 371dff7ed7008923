import { kindKey } from "../../object/identity.js";
import { digString } from "../../object/json.js";
import { DAEMON_SET, JOB } from "../../object/kinds.js";
import type { Path } from "../../object/path.js";
import { instantOf, statusTime } from "../ages.js";
import { conditionsOf, readyConditions } from "../conditions.js";
import { APPLICATION } from "../deployers.js";
import type { Inventory, Item } from "../inventory.js";
import { workloadsBehind } from "../lineage.js";
import { isPaused } from "../paused.js";
import type { FieldRef, Rule } from "../rule.js";
import { downSince, isUnfinished, podCountsOf, surrenderOf } from "../stuck/progress.js";
import { obstacleOf } from "../stuck/why-stuck.js";

const READY_PHASES = /^(ready|running|healthy|available)$/i;

interface Contradiction {
  readonly workload: Item;
  readonly fault: string;
  readonly since: number;
  readonly isDated?: boolean;
  readonly evidence: readonly FieldRef[];
}

/** A resource is not ready while one of its workloads has no ready pod, or serves only from before its rollout. */
export const readyContradicted: Rule = ({ item, inventory, commands }) => {
  const claim = item.isCustom ? claimOf(item) : undefined;
  if (!claim) return undefined;
  const [first] = workloadsBehind(item, inventory)
    .filter((workload) => workload.kind !== JOB.kind && isUnfinished(workload))
    .flatMap((workload) => down(workload) ?? stalled(workload, inventory) ?? [])
    .sort((a, b) => a.since - b.since);
  if (!first) return undefined;
  const { workload, fault, since, isDated = false, evidence } = first;
  return {
    message: `it says ${claim.word}, but ${workload.kind} ${workload.name} ${fault}`,
    since,
    isDated,
    evidence: [{ item, path: claim.path }, ...evidence],
    cure: {
      text: "Find out why the pods are not ready. Until then, do not trust this condition.",
      command: commands.kubectl("describe", workload),
    },
  };
};

function claimOf(item: Item): { word: string; path: Path } | undefined {
  const [condition] = readyConditions(item);
  if (condition) return { word: condition.type, path: ["status", "conditions", condition.index, "status"] };
  if (conditionsOf(item, ["Ready", "Available"], "False").length > 0) return undefined;
  const fields = item.kindKey === kindKey(APPLICATION) ? [["health", "status"]] : [["phase"], ["state"]];
  return fields
    .map((keys) => ({ word: digString(item.object, "status", ...keys) ?? "", path: ["status", ...keys] }))
    .find(({ word }) => READY_PHASES.test(word));
}

function down(workload: Item): Contradiction | undefined {
  const { wanted, ready } = podCountsOf(workload);
  if (wanted === 0 || ready > 0) return undefined;
  const isDaemonSet = workload.kind === DAEMON_SET.kind;
  return {
    workload,
    fault: `has 0 of ${wanted} pods ready`,
    since: downSince(workload),
    evidence: [
      { item: workload, path: isDaemonSet ? ["status", "desiredNumberScheduled"] : ["spec", "replicas"] },
      { item: workload, path: ["status", isDaemonSet ? "numberReady" : "readyReplicas"] },
    ],
  };
}

function stalled(workload: Item, inventory: Inventory): Contradiction | undefined {
  if (isPaused(workload)) return undefined;
  const surrender = surrenderOf(workload);
  if (surrender) {
    const since = instantOf(surrender.changed) ?? statusTime(workload);
    return { workload, fault: "is past the deadline of its rollout", since, evidence: [surrender.field] };
  }
  // The other kinds have no deadline, so it takes a pod that holds up the rest.
  const { wanted, created, updated } = podCountsOf(workload);
  const obstacle = updated < Math.min(wanted, created) ? obstacleOf(workload, inventory) : undefined;
  if (!obstacle || workload.kind === "Deployment") return undefined;
  const { since, evidence } = obstacle;
  return { workload, fault: `has stalled with ${updated} of ${wanted} pods updated`, since, isDated: true, evidence };
}
