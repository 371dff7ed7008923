import { groupBy } from "../../object/collections.js";
import { type ObjectRef, objectKey, refOf, sameKind } from "../../object/identity.js";
import { dig, digObject, type JsonObject, jsonEqual } from "../../object/json.js";
import { DAEMON_SET, DEPLOYMENT, DISRUPTION_BUDGET, POD, STATEFUL_SET } from "../../object/kinds.js";
import { cached } from "../../object/memoized.js";
import { selectorFromSpec } from "../../object/selector.js";
import { type ObjectChange, type Sides, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import { scaledCount } from "../counts.js";
import { LabelIndex } from "../label-index.js";
import { isActive, workloadOf } from "../pod-owners.js";
import { REPLICAS, TEMPLATE } from "../rollouts.js";
import type { Blame, ConsequenceRule, Finding } from "../rule.js";
import { autoscalersOf, withinBounds } from "../scaling.js";
import { isCountKnown } from "../unknowns.js";
import { listWorkloads, podLabelsOf, replicasOf } from "../workloads.js";

export const drainBlocked: ConsequenceRule = {
  id: "drain-blocked",
  summary:
    "After the change, and not before, Pods cannot be evicted even when all are healthy, so the drain of their node " +
    "never ends. A PodDisruptionBudget needs every one of its Pods, or two budgets cover the same Pods.",
  advice:
    "Use maxUnavailable: 1, or run more replicas than minAvailable asks for. Let only one budget select each Pod.",
  async find(cluster) {
    const budgets = cluster.changesOf(DISRUPTION_BUDGET).filter((change) => change.after && touches(change, ["spec"]));
    const workloads = cluster.changesOf(...EVICTED).filter(changesCoverage);
    const namespaces = groupBy([...budgets, ...workloads], ({ ref }) => ref.namespace).keys();
    const findings = await Promise.all([...namespaces].map((namespace) => findIn(cluster, namespace)));
    return findings.flat();
  },
};

/** A drain leaves a DaemonSet's Pods alone. */
const EVICTED = [DEPLOYMENT, STATEFUL_SET];
const BLAMED = [REPLICAS, [...TEMPLATE, "metadata", "labels"]];

/** Pods with the same labels. */
interface Group {
  readonly workload: ObjectRef;
  readonly labels: JsonObject;
  readonly count: number;
}

interface Coverage {
  readonly budget: JsonObject;
  readonly groups: readonly Group[];
}

/** By the budget's name. */
type Coverages = ReadonlyMap<string, Coverage>;

function changesCoverage({ before, after }: ObjectChange): boolean {
  if (!before || !after) return true;
  return replicasOf(before) !== replicasOf(after) || !jsonEqual(podLabelsOf(before), podLabelsOf(after));
}

async function findIn(cluster: Cluster, namespace: string | undefined): Promise<Finding[]> {
  const budgets = await cluster.list(DISRUPTION_BUDGET, namespace);
  if (budgets.after.length === 0) return [];
  const workloads = await listWorkloads(cluster, namespace, EVICTED);
  if (cluster.isLive && !workloads.isComplete) return [];
  if (!workloads.after.every((workload) => isCountKnown(workload, cluster))) return [];
  const templates = {
    before: await groupsOf(cluster, workloads, "before"),
    after: await groupsOf(cluster, workloads, "after"),
  };
  const byTemplates = coveragesOf(budgets, templates);
  const overlaps = newOverlaps(cluster, byTemplates);
  const isSettled = ({ budget, groups }: Coverage): boolean =>
    allowedEvictions(budget, groups) > 0 || causesOf(cluster, byTemplates, budget).length === 0;
  if ([...byTemplates.after.values()].every(isSettled)) return overlaps;

  // Pods that no template accounts for may give the budget its room.
  const pods = await cluster.list(POD, namespace);
  if (cluster.isLive && !pods.isComplete) return overlaps;
  const known = new Set([...workloads.before, ...workloads.after].map((workload) => objectKey(refOf(workload))));
  const others = (all: readonly JsonObject[]): Group[] =>
    all
      .filter(isActive)
      .map(podGroup)
      .filter(({ workload }) => !known.has(objectKey(workload)));
  const before = [...templates.before, ...others(pods.before)];
  const after = [...templates.after, ...others(pods.after).filter(({ workload }) => !cluster.deletionOf(workload))];
  return [...newBlocks(cluster, coveragesOf(budgets, { before, after })), ...overlaps];
}

function podGroup(pod: JsonObject): Group {
  return { workload: workloadOf(pod), labels: podLabelsOf(pod), count: 1 };
}

/** An autoscaler soon brings the count within its bounds, as for a new workload whose manifest gives none. */
async function groupsOf(
  cluster: Cluster,
  workloads: Sides<readonly JsonObject[]>,
  side: "before" | "after",
): Promise<Group[]> {
  const running = workloads[side].filter((workload) => replicasOf(workload) > 0);
  const groups = running.map(async (object) => {
    const workload = refOf(object);
    const autoscaler = (await autoscalersOf(cluster, workload))[side];
    const count = autoscaler ? withinBounds(autoscaler, replicasOf(object)) : replicasOf(object);
    return { workload, labels: podLabelsOf(object), count };
  });
  return Promise.all(groups);
}

function coveragesOf(budgets: Sides<readonly JsonObject[]>, groups: Sides<readonly Group[]>): Sides<Coverages> {
  return { before: cover(budgets.before, groups.before), after: cover(budgets.after, groups.after) };
}

/** An empty selector covers every Pod, and an absent one none. */
function cover(budgets: readonly JsonObject[], all: readonly Group[]): Coverages {
  const index = new LabelIndex(all);
  const coverages = budgets.map((budget): [string, Coverage] => {
    const selector = digObject(budget, "spec", "selector");
    return [refOf(budget).name, { budget, groups: selector ? index.select(selectorFromSpec(selector)) : [] }];
  });
  return new Map(coverages);
}

function podCount(groups: readonly Group[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}

/** With every Pod healthy (getExpectedPodCount). A budget with neither limit expects no Pod, and so allows nothing. */
function allowedEvictions(budget: JsonObject, groups: readonly Group[]): number {
  const total = podCount(groups);
  const limit = limitOf(budget);
  if (!limit) return 0;
  const count = scaledCount(dig(budget, "spec", limit), total, Math.ceil);
  if (count === undefined) return total;
  return limit === "maxUnavailable" ? Math.min(count, total) : total - count;
}

function limitOf(budget: JsonObject): string | undefined {
  return ["maxUnavailable", "minAvailable"].find((field) => (dig(budget, "spec", field) ?? null) !== null);
}

function blocks({ budget, groups }: Coverage): boolean {
  return groups.some(({ workload }) => !sameKind(workload, DAEMON_SET)) && allowedEvictions(budget, groups) <= 0;
}

function newBlocks(cluster: Cluster, coverages: Sides<Coverages>): Finding[] {
  return [...coverages.after].flatMap(([name, coverage]) => {
    const old = coverages.before.get(name);
    if (!blocks(coverage) || (old && blocks(old))) return [];
    const { budget, groups } = coverage;
    const causes = causesOf(cluster, coverages, budget);
    if (causes.length === 0) return [];
    const limit = limitOf(budget);
    const setting = limit
      ? `${limit} is ${dig(budget, "spec", limit)}`
      : "it sets neither minAvailable nor maxUnavailable";
    const total = podCount(groups);
    const pods = `${total === 1 ? "1 Pod" : `${total} Pods`}${cluster.isLive ? "" : " of the repository"}`;
    const clause = `allows no eviction, so a node's drain hangs: it covers ${pods}, and ${setting}`;
    const limits = [limit ?? "", `${limit ? dig(budget, "spec", limit) : ""}`];
    return { ref: refOf(budget), severity: "caution", clause, causes, identity: limits };
  });
}

function causesOf(cluster: Cluster, { before, after }: Sides<Coverages>, budget: JsonObject): Blame[] {
  const { name } = refOf(budget);
  const groups = [before, after].flatMap((side) => side.get(name)?.groups ?? []);
  return [...budgetBlame(cluster, budget), ...groups.flatMap((group) => workloadBlame(cluster, group))];
}

function budgetBlame(cluster: Cluster, budget: JsonObject): Blame[] {
  const change = cluster.changeOf(refOf(budget));
  return change && touches(change, ["spec"]) ? [{ change, paths: [["spec"]] }] : [];
}

function workloadBlame(cluster: Cluster, { workload }: Group): Blame[] {
  const change = cluster.changeOf(workload);
  return change && changesCoverage(change) ? [{ change, paths: BLAMED }] : [];
}

/** The eviction API refuses a Pod that more than one budget selects, whatever they allow. */
function newOverlaps(cluster: Cluster, { before, after }: Sides<Coverages>): Finding[] {
  const old = budgetsByWorkload(before);
  return [...budgetsByWorkload(after)].flatMap(([key, { group, budgets }]) => {
    if (budgets.length < 2 || (old.get(key)?.budgets.length ?? 0) > 1) return [];
    const names = budgets.map((budget) => refOf(budget).name).sort();
    return {
      ref: group.workload,
      severity: "caution",
      clause: `cannot be evicted, so a node's drain hangs: PodDisruptionBudgets ${names.join(" and ")} cover the same Pods`,
      causes: [...budgets.flatMap((budget) => budgetBlame(cluster, budget)), ...workloadBlame(cluster, group)],
      identity: names,
    };
  });
}

interface Covered {
  readonly group: Group;
  readonly budgets: JsonObject[];
}

function budgetsByWorkload(coverages: Coverages): Map<string, Covered> {
  const covered = new Map<string, Covered>();
  for (const { budget, groups } of coverages.values()) {
    for (const group of groups) {
      cached(covered, objectKey(group.workload), (): Covered => ({ group, budgets: [] })).budgets.push(budget);
    }
  }
  return covered;
}
