import { type ObjectRef, refOf, sameKind } from "../object/identity.js";
import { dig, digList, digString, entriesOf, getKey, isObject, type JsonObject, withValue } from "../object/json.js";
import { DEPLOYMENT, POD, STATEFUL_SET } from "../object/kinds.js";
import type { Sides } from "./change.js";
import type { Cluster } from "./cluster.js";
import { isActive, workloadOf } from "./pod-owners.js";
import { isUpdate, keptReplicas, REPLICAS, rolloutOf, type Update } from "./rollouts.js";
import { podLabelsOf, replicasOf, runningContainersOf } from "./workloads.js";

/** Pods that a Service may select, as a template or a live Pod shows them. */
export interface Backend {
  readonly workload: ObjectRef;
  readonly labels: JsonObject;
  /** The named ports, as `portKey` writes them. */
  readonly ports: readonly string[];
  /** No Pod is made from a template that has no replicas, or that is held back. */
  readonly pods: "running" | "none" | "held";
}

const POD_NAME = "statefulset.kubernetes.io/pod-name";
const POD_INDEX = "apps.kubernetes.io/pod-index";
const REVISION_LABELS = ["pod-template-hash", "controller-revision-hash"];
/** Later Pods of a StatefulSet are found among the live ones. */
const ORDINALS_FORESEEN = 100;

export function portKey(name: string, port: JsonObject | undefined): string {
  return `${name}/${digString(port, "protocol") ?? "TCP"}`;
}

/** As FindPort does, this looks at containers and sidecars. */
export function namedPortsOf(workload: JsonObject): string[] {
  const ports = runningContainersOf(workload).flatMap((container) => digList(container, "ports"));
  return ports.filter(isObject).flatMap((port) => (typeof port.name === "string" ? portKey(port.name, port) : []));
}

/** A StatefulSet gives one for each Pod, since a Service may select a Pod by its name. */
export function backendsOf(workload: JsonObject): Backend[] {
  const ref = refOf(workload);
  if (sameKind(ref, POD) && !isActive(workload)) return [];
  const pods = replicasOf(workload) > 0 ? "running" : "none";
  const backend: Backend = { workload: ref, labels: podLabelsOf(workload), ports: namedPortsOf(workload), pods };
  if (!sameKind(ref, STATEFUL_SET)) return [backend];
  const length = Math.min(Math.max(replicasOf(workload), 1), ORDINALS_FORESEEN);
  return Array.from({ length }, (_, index) => {
    const ordinal = firstOrdinalOf(workload) + index;
    return {
      ...backend,
      labels: { ...backend.labels, [POD_NAME]: `${ref.name}-${ordinal}`, [POD_INDEX]: `${ordinal}` },
    };
  });
}

function firstOrdinalOf(statefulSet: JsonObject): number {
  const start = dig(statefulSet, "spec", "ordinals", "start");
  return typeof start === "number" ? start : 0;
}

/** What a workload has behind it after the apply, once its controller has come to rest. */
export function backendsAfter(cluster: Cluster, workload: JsonObject): Backend[] {
  const change = cluster.changeOf(refOf(workload));
  if (!change || !isUpdate(change) || sameKind(change.ref, POD)) return backendsOf(workload);
  const rollout = rolloutOf(change);
  const kept = keptReplicas(change);
  if (kept === 0) return backendsOf(workload);
  const stay = backendsOf(withValue(change.before, REPLICAS, rollout?.spared ?? kept));
  if (rollout) return [...backendsOf(workload), ...(rollout.spared > 0 ? stay : [])];
  // A paused Deployment grows from its old template.
  const grows = replicasOf(workload) > kept && !sameKind(change.ref, DEPLOYMENT);
  const pods = grows ? "running" : "held";
  return [...backendsOf(workload).map((backend): Backend => ({ ...backend, pods })), ...stay];
}

/** The live Pods, and what becomes of them. */
export function podBackends(cluster: Cluster, pods: Sides<readonly JsonObject[]>): Sides<Backend[]> {
  return {
    before: pods.before.filter(isActive).map(podBackend),
    after: pods.after.filter(isActive).flatMap((pod) => successorOf(cluster, podBackend(pod)) ?? []),
  };
}

function podBackend(pod: JsonObject): Backend {
  return { workload: workloadOf(pod), labels: podLabelsOf(pod), ports: namedPortsOf(pod), pods: "running" };
}

function successorOf(cluster: Cluster, pod: Backend): Backend | undefined {
  if (cluster.deletionOf(pod.workload)) return undefined;
  const change = cluster.changeOf(pod.workload);
  if (!change || !isUpdate(change) || sameKind(change.ref, POD)) return pod;
  const index = indexOf(pod, change.after);
  if (replicasOf(change.after) <= (index ?? 0)) return undefined;
  const rollout = rolloutOf(change);
  return rollout && (index ?? 0) >= rollout.spared ? replacementOf(pod, change) : pod;
}

/** Its place in a StatefulSet. */
function indexOf({ labels }: Backend, workload: JsonObject): number | undefined {
  const ordinal = digString(labels, POD_NAME)?.split("-").at(-1);
  return ordinal === undefined ? undefined : Number(ordinal) - firstOrdinalOf(workload);
}

/** What a Pod has beyond its template, such as an operator's label or an injected sidecar's port, the next gets too. */
function replacementOf(pod: Backend, { before, after }: Update): Backend {
  const oldLabels = podLabelsOf(before);
  const oldPorts = namedPortsOf(before);
  const added = entriesOf(pod.labels).filter(
    ([key]) => getKey(oldLabels, key) === undefined && !REVISION_LABELS.includes(key),
  );
  return {
    ...pod,
    labels: { ...Object.fromEntries(added), ...podLabelsOf(after) },
    ports: [...pod.ports.filter((port) => !oldPorts.includes(port)), ...namedPortsOf(after)],
  };
}
