import { groupBy } from "../../object/collections.js";
import { describeRef, NAMESPACE_KIND, type ObjectRef, objectKey, refOf } from "../../object/identity.js";
import { dig, type JsonObject, jsonEqual } from "../../object/json.js";
import { NETWORK_POLICY } from "../../object/kinds.js";
import { type ObjectChange, type Sides, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import { controllerOf } from "../owners.js";
import { hasFinished } from "../rollouts.js";
import type { Blame, Finding } from "../rule.js";
import { someOf } from "../some-of.js";
import { listWorkloads, podLabelsOf, replicasOf, templatePathOf, WORKLOADS } from "../workloads.js";
import { DIRECTIONS, type Direction, Isolation, policyOf } from "./isolation.js";

const COVERAGE = [
  ["spec", "podSelector"],
  ["spec", "policyTypes"],
];
const RULES = [
  ["spec", "ingress"],
  ["spec", "egress"],
];

/** The labels of some Pods, on each side. */
interface Pods extends Sides<JsonObject> {
  /** `Deployment web`. */
  readonly title: string;
  readonly relabelling?: Blame | undefined;
}

/** Traffic of some Pods that was restricted, and is not afterwards. */
interface Opening {
  readonly policy: ObjectRef;
  readonly pods: Pods;
  readonly direction: Direction;
  /** The policy covers them, with a rule that lets everything pass. */
  readonly isByRule: boolean;
}

export async function policyExposure(cluster: Cluster): Promise<Finding[]> {
  const loosened = groupBy(cluster.changesOf(NETWORK_POLICY).filter(mayLoosen), ({ ref }) => ref.namespace);
  const relabelled = groupBy(cluster.changesOf(...WORKLOADS).filter(relabelsPods), ({ ref }) => ref.namespace);
  const namespaces = [...new Set([...loosened.keys(), ...relabelled.keys()])].filter((name) => name !== undefined);
  const remaining = namespaces.filter((name) => !cluster.deletionOf({ ...NAMESPACE_KIND, name }));
  const openings = await Promise.all(
    remaining.map(async (namespace) => {
      const policies = await cluster.list(NETWORK_POLICY, namespace);
      if (policies.before.length === 0) return [];
      const moved = (relabelled.get(namespace) ?? []).flatMap(({ after }) => (after ? podsOf(after, cluster) : []));
      const pods = loosened.has(namespace) ? await podsIn(namespace, cluster) : moved;
      const isolation = { before: new Isolation(policies.before), after: new Isolation(policies.after) };
      return pods.flatMap((some) => DIRECTIONS.flatMap((direction) => openingsOf(some, direction, isolation)));
    }),
  );
  const groups = groupBy(openings.flat(), ({ policy, isByRule }) => `${objectKey(policy)} ${isByRule}`);
  return [...groups.values()].map((group) => findingOf(group, cluster));
}

function mayLoosen(change: ObjectChange): boolean {
  const { before, after } = change;
  if (before && touches(change, ...COVERAGE)) return true;
  return after !== undefined && touches(change, ...RULES) && policyOf(after).open.length > 0;
}

function relabelsPods({ before, after }: ObjectChange): boolean {
  return before !== undefined && after !== undefined && !jsonEqual(podLabelsOf(before), podLabelsOf(after));
}

async function podsIn(namespace: string, cluster: Cluster): Promise<Pods[]> {
  const { before, after, isComplete } = await listWorkloads(cluster, namespace, WORKLOADS);
  // With no workload in sight, a policy for the whole namespace still covers whatever runs there.
  if (!isComplete && before.length + after.length === 0) {
    return [{ title: `namespace ${namespace}`, before: {}, after: {} }];
  }
  return after.flatMap((workload) => podsOf(workload, cluster));
}

function podsOf(workload: JsonObject, cluster: Cluster): Pods[] {
  const ref = refOf(workload);
  const change = cluster.changeOf(ref);
  const former = change ? change.before : workload;
  if (!former || !standsForPods(workload)) return [];
  const paths = [[...templatePathOf(ref), "metadata", "labels"]];
  return [
    {
      title: describeRef({ kind: ref.kind, name: ref.name }),
      before: podLabelsOf(former),
      after: podLabelsOf(workload),
      relabelling: change && relabelsPods(change) ? { change, paths } : undefined,
    },
  ];
}

/** What another workload made is judged by that one's template. */
function standsForPods(workload: JsonObject): boolean {
  const controller = controllerOf(workload)?.kind;
  if (WORKLOADS.some(({ kind }) => kind === controller)) return false;
  const isDone = hasFinished(workload) || dig(workload, "status", "completionTime") !== undefined;
  return !isDone && replicasOf(workload) > 0;
}

function openingsOf(pods: Pods, direction: Direction, isolation: Sides<Isolation>): Opening[] {
  const before = isolation.before.covering(pods.before, direction);
  if (before.length === 0 || before.some(({ open }) => open.includes(direction))) return [];
  const after = isolation.after.covering(pods.after, direction);
  const isByRule = after.length > 0;
  const blamed = isByRule ? after.filter(({ open }) => open.includes(direction)) : before;
  return blamed.map(({ ref }) => ({ policy: ref, pods, direction, isByRule }));
}

function findingOf(openings: readonly [Opening, ...Opening[]], cluster: Cluster): Finding {
  const [{ policy, isByRule }] = openings;
  const change = cluster.changeOf(policy);
  const ownCause = change && mayLoosen(change) ? [{ change, paths: [...COVERAGE, ...(isByRule ? RULES : [])] }] : [];
  const pods = `the Pods of ${someOf(openings.map((opening) => opening.pods.title))}`;
  const directions = DIRECTIONS.filter((direction) => openings.some((opening) => opening.direction === direction));
  const traffic = directions.map((direction) => (direction === "Ingress" ? "incoming" : "outgoing")).join(" and ");
  return {
    ref: policy,
    severity: "caution",
    clause: isByRule
      ? `allows all ${traffic} traffic of ${pods}, which was restricted`
      : `stops covering ${pods}, and no other policy restricts their ${traffic} traffic`,
    causes: [...ownCause, ...openings.flatMap((opening) => opening.pods.relabelling ?? [])],
    identity: openings.map((opening) => `${opening.direction} ${opening.pods.title}`).sort(),
  };
}
