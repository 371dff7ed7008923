import { groupBy } from "../../object/collections.js";
import { describeRef, type KindRef, objectKey, refOf, sameKind } from "../../object/identity.js";
import { dig, digList, digObject, entriesOf, isObject, type JsonObject, jsonEqual } from "../../object/json.js";
import { POD, REPLICA_SET, REPLICATION_CONTROLLER, SERVICE, STATEFUL_SET } from "../../object/kinds.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { parsePath } from "../../object/path.js";
import { type Selector, selectorFromSpec } from "../../object/selector.js";
import { type Backend, backendsAfter, backendsOf, namedPortsOf, podBackends, portKey } from "../backends.js";
import { editsAt, type ObjectChange, type Sides, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import { LabelIndex } from "../label-index.js";
import { isCustomKind } from "../makers.js";
import { controllerOf } from "../owners.js";
import { isUpdate, LONG_RUNNING, REPLICAS } from "../rollouts.js";
import type { Blame, ConsequenceRule, Finding } from "../rule.js";
import { holdsUnknown, isUnknownAt } from "../unknowns.js";
import { containersOf, listWorkloads, podLabelsOf, replicasOf, SERVERS, templatePathOf } from "../workloads.js";

export const noEndpoints: ConsequenceRule = {
  id: "no-endpoints",
  summary:
    "A Service that had Pods or a workload's template behind it has none: its selector matches nothing any more, or " +
    "no selected Pod has the port that a targetPort names. The Service, the template's labels or ports, or the " +
    "deletion of a workload may be the cause.",
  advice:
    "Make the selector and each targetPort agree with the Pods. To rename a label, add the new one to the Pods " +
    "first, and change the selector in a later apply. Delete a Service together with its last workload.",
  async find(cluster) {
    const services = cluster.changesOf(SERVICE).filter((change) => isUpdate(change) && touches(change, ...ROUTING));
    const workloads = cluster.changesOf(...LONG_RUNNING).filter(mayLeaveService);
    const namespaces = groupBy([...services, ...workloads], ({ ref }) => ref.namespace);
    const findings = await Promise.all([...namespaces].map(([name, changes]) => findIn(cluster, name, changes)));
    return findings.flat();
  },
};

const ROUTING = [
  ["spec", "selector"],
  ["spec", "ports"],
];

type Backends = Sides<LabelIndex<Backend>>;

interface Loss {
  /** The Service's ports that lead nowhere. Empty where it selects no Pod at all. */
  readonly ports: readonly JsonObject[];
  /** What was behind it. */
  readonly former: readonly Backend[];
  /** It selects a template, from which no Pod is made. */
  readonly isIdle: boolean;
}

/** A label or a port that is only added takes no Pod from a Service. */
function mayLeaveService({ ref, before, after }: ObjectChange): boolean {
  if (!before || !after) return before !== undefined;
  const labels = podLabelsOf(after);
  const ports = namedPortsOf(after);
  const losesLabel = entriesOf(podLabelsOf(before)).some(([key, value]) => !jsonEqual(value, dig(labels, key)));
  const losesOrdinal = sameKind(ref, STATEFUL_SET) && replicasOf(after) > 0 && replicasOf(after) < replicasOf(before);
  return losesLabel || losesOrdinal || namedPortsOf(before).some((port) => !ports.includes(port));
}

async function findIn(
  cluster: Cluster,
  namespace: string | undefined,
  changes: readonly ObjectChange[],
): Promise<Finding[]> {
  const services = await servicesAtRisk(cluster, namespace, changes);
  if (services.length === 0) return [];
  const workloads = await listWorkloads(cluster, namespace, kindsToList(cluster));
  const templates = {
    before: workloads.before.filter(isOwnTemplate).flatMap((workload) => backendsOf(workload)),
    after: [
      ...workloads.after.filter(isOwnTemplate).flatMap((workload) => backendsAfter(cluster, workload)),
      ...(customWorkloads(cluster.changes).get(namespace) ?? []).flatMap((workload) => backendsOf(workload)),
    ],
  };
  if (templates.after.some(({ labels, ports }) => holdsUnknown([labels, ports]))) {
    cluster.gaps.add(`the labels or ports of a Pod template in namespace ${namespace} are not known`);
    return [];
  }
  const byTemplates = indexed(templates);
  if (!cluster.isLive) return findingsOf(cluster, services, byTemplates);

  const unsettled = services.filter(({ after }) => !isServed(after, byTemplates.after));
  if (unsettled.length === 0 || !workloads.isComplete) return [];
  const listed = await cluster.list(POD, namespace);
  if (!listed.isComplete) return [];
  const pods = podBackends(cluster, listed);
  const all = { before: [...templates.before, ...pods.before], after: [...templates.after, ...pods.after] };
  return findingsOf(cluster, unsettled, indexed(all));
}

/** By namespace, the written custom resources that have a Pod template where a Deployment has it, as a Rollout does. */
const customWorkloads = weaklyMemoized((changes: readonly ObjectChange[]) => {
  const custom = changes.flatMap(({ ref, after }) => (after && isCustomKind(ref) ? [after] : []));
  const workloads = custom.filter((object) => containersOf(object).length > 0);
  return groupBy(workloads, (workload) => refOf(workload).namespace);
});

/** A cluster's ReplicaSets are many, and their Pods speak for them, unless the apply itself holds one. */
function kindsToList(cluster: Cluster): readonly KindRef[] {
  if (!cluster.isLive) return LONG_RUNNING;
  return [...SERVERS, ...[REPLICA_SET, REPLICATION_CONTROLLER].filter((kind) => cluster.changesOf(kind).length > 0)];
}

/** A Deployment's ReplicaSets only repeat its templates, old and new. */
function isOwnTemplate(workload: JsonObject): boolean {
  return !sameKind(refOf(workload), REPLICA_SET) || controllerOf(workload) === undefined;
}

/** Those whose routing changes, and those that select a workload which may leave them. */
async function servicesAtRisk(
  cluster: Cluster,
  namespace: string | undefined,
  changes: readonly ObjectChange[],
): Promise<Sides<JsonObject>[]> {
  const changed = changes.filter(isUpdate).filter(({ ref }) => sameKind(ref, SERVICE));
  const leaving = changes.flatMap(({ ref, before }) => (before && !sameKind(ref, SERVICE) ? backendsOf(before) : []));
  const index = new LabelIndex(leaving);
  const keys = new Set(changed.map(({ ref }) => objectKey(ref)));
  const listed = leaving.length > 0 ? (await cluster.list(SERVICE, namespace)).after : [];
  const others = listed
    .filter((service) => !keys.has(objectKey(refOf(service))))
    .filter((service) => cluster.changeOf(refOf(service))?.action !== "create")
    .filter((service) => selects(service) && index.select(selectorOf(service)).length > 0)
    .map((service) => ({ before: service, after: service }));
  const all = [...changed.filter(({ ref }) => !cluster.deletionOf(ref)), ...others];
  return all.filter(({ before, after }) => selects(before) && selects(after) && isRoutingKnown(cluster, after));
}

function indexed({ before, after }: Sides<readonly Backend[]>): Backends {
  return { before: new LabelIndex(before), after: new LabelIndex(after) };
}

function isRoutingKnown(cluster: Cluster, service: JsonObject): boolean {
  if (!isUnknownAt(service, ...ROUTING)) return true;
  cluster.gaps.add(`the selector or ports of ${describeRef(refOf(service))} are not known`);
  return false;
}

/** Without a selector, something else keeps the endpoints. */
function selects(service: JsonObject): boolean {
  return dig(service, "spec", "type") !== "ExternalName" && selectorOf(service).length > 0;
}

function selectorOf(service: JsonObject): Selector {
  return selectorFromSpec({ matchLabels: digObject(service, "spec", "selector") ?? {} });
}

function portsOf(service: JsonObject): JsonObject[] {
  return digList(service, "spec", "ports").filter(isObject);
}

/** A port given by number needs no declaration in the Pod. */
function reaches(port: JsonObject, backends: readonly Backend[]): boolean {
  const { targetPort } = port;
  if (typeof targetPort !== "string" || targetPort === "") return backends.length > 0;
  return backends.some(({ ports }) => ports.includes(portKey(targetPort, port)));
}

function withPods(backends: readonly Backend[]): Backend[] {
  return backends.filter(({ pods }) => pods === "running");
}

function isServed(service: JsonObject, backends: LabelIndex<Backend>): boolean {
  const running = withPods(backends.select(selectorOf(service)));
  return running.length > 0 && portsOf(service).every((port) => reaches(port, running));
}

function lossOf(service: Sides<JsonObject>, backends: Backends): Loss | undefined {
  const selected = backends.before.select(selectorOf(service.before));
  const ran = withPods(selected);
  const former = ran.length > 0 ? ran : selected;
  const oldPorts = portsOf(service.before);
  const worked = oldPorts.filter((port) => reaches(port, former));
  if (former.length === 0 || (oldPorts.length > 0 && worked.length === 0)) return undefined;

  const matching = backends.after.select(selectorOf(service.after));
  const remaining = countedAfter(matching, ran);
  if (remaining.length === 0) return { ports: [], former, isIdle: matching.length > 0 };
  const ports = portsOf(service.after);
  const dead = ports.filter((port) => !reaches(port, remaining));
  const lost = dead.length === ports.length ? dead : dead.filter((port) => worked.some((old) => isSamePort(old, port)));
  return lost.length > 0 ? { ports: lost, former, isIdle: false } : undefined;
}

/** A template without Pods is no stand-in for Pods that ran, unless they were its own: that is `downtime`. */
function countedAfter(matching: readonly Backend[], ran: readonly Backend[]): readonly Backend[] {
  const running = withPods(matching);
  if (running.length > 0) return running;
  if (ran.length === 0) return matching;
  const served = new Set(ran.map(({ workload }) => objectKey(workload)));
  return matching.filter(({ workload, pods }) => pods === "none" && served.has(objectKey(workload)));
}

function isSamePort(a: JsonObject, b: JsonObject): boolean {
  const hasSameNumber = a.port === b.port && (a.protocol ?? "TCP") === (b.protocol ?? "TCP");
  return hasSameNumber || (a.name !== undefined && a.name === b.name);
}

function findingsOf(cluster: Cluster, services: readonly Sides<JsonObject>[], backends: Backends): Finding[] {
  return services.flatMap((service) => {
    const loss = lossOf(service, backends);
    if (!loss) return [];
    const selector = selectorOf(service.after)
      .map(({ key, values }) => `${key}=${values.join()}`)
      .sort()
      .join(",");
    return {
      ref: refOf(service.after),
      severity: "danger",
      clause: clauseOf(loss, selector, cluster.isLive),
      causes: causesOf(cluster, service.after, loss),
      identity: [selector, ...loss.ports.map((port) => portKey(`${port.targetPort}`, port)).sort()],
    };
  });
}

function clauseOf({ ports, isIdle }: Loss, selector: string, isLive: boolean): string {
  const loses = isLive ? "loses its endpoints" : "loses the endpoints that the repository gave it";
  const pod = isLive ? "Pod" : "Pod there";
  if (ports.length > 0) {
    const numbers = ports.map(({ port }) => port).join(" and ");
    const names = [...new Set(ports.map(({ targetPort }) => targetPort))].join(" or ");
    return `${loses} on port ${numbers}: no ${pod} that it selects has a port named ${names}`;
  }
  return isIdle
    ? `${loses}: ${selector} matches only a template that no Pod is made from`
    : `${loses}: no ${pod} matches ${selector}`;
}

function causesOf(cluster: Cluster, service: JsonObject, { former }: Loss): Blame[] {
  const own = cluster.changeOf(refOf(service));
  const workloads = new Set(former.flatMap(({ workload }) => cluster.changeOf(workload) ?? []));
  return [
    ...(own && touches(own, ...ROUTING) ? [{ change: own, paths: ROUTING }] : []),
    ...[...workloads].filter(mayLeaveService).map(blameOf),
  ];
}

function blameOf(change: ObjectChange): Blame {
  const template = templatePathOf(change.ref);
  const labels = [...template, "metadata", "labels"];
  const edited = editsAt(change, [...template, "spec"]).map(({ path }) => parsePath(path));
  return { change, paths: [labels, REPLICAS, ...edited.filter((path) => path.includes("ports"))] };
}
