import { parseIp } from "../../apiserver/validation/addresses.js";
import { dig, digList, digObject, digString, entriesOf, isNumber, type JsonObject } from "../../object/json.js";
import { SERVICE } from "../../object/kinds.js";
import { isUnforced, type ObjectChange, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import type { Finding } from "../rule.js";
import { someOf } from "../some-of.js";
import { mayBeAmongUnknown } from "../unknowns.js";

const RANGES_ANNOTATION = "service.beta.kubernetes.io/load-balancer-source-ranges";
const AWS_SCHEME = "service.beta.kubernetes.io/aws-load-balancer-scheme";
/** The annotations with which each cloud keeps a load balancer off the internet, and the values that do so. */
const INTERNAL: ReadonlyMap<string, RegExp> = new Map([
  [AWS_SCHEME, /^internal$/],
  ["service.beta.kubernetes.io/aws-load-balancer-internal", /^(?!false$)./],
  ["service.beta.kubernetes.io/azure-load-balancer-internal", /^true$/i],
  ["networking.gke.io/load-balancer-type", /^internal$/i],
  ["cloud.google.com/load-balancer-type", /^internal$/i],
  ["service.beta.kubernetes.io/oci-load-balancer-internal", /^true$/],
  ["oci-network-load-balancer.oraclecloud.com/internal", /^true$/],
  ["service.beta.kubernetes.io/openstack-internal-load-balancer", /^true$/],
  ["service.beta.kubernetes.io/alibaba-cloud-loadbalancer-address-type", /^intranet$/],
  ["service.kubernetes.io/ibm-load-balancer-cloud-provider-ip-type", /^private$/],
  ["service.beta.kubernetes.io/do-loadbalancer-network", /^internal$/i],
  ["load-balancer.hetzner.cloud/disable-public-network", /^true$/],
]);

const annotation = (key: string): string[] => ["metadata", "annotations", key];
const TYPE = [["spec", "type"]];
const PORTS = [["spec", "ports"]];
const EXTERNAL_IPS = [["spec", "externalIPs"]];
const RANGES = [["spec", "loadBalancerSourceRanges"], annotation(RANGES_ANNOTATION)];
const SCHEME = [...INTERNAL.keys()].map(annotation);
const FIELDS = [...TYPE, ...PORTS, ...EXTERNAL_IPS, ...RANGES, ...SCHEME];

interface Port {
  readonly name: string;
  readonly protocol: string;
  readonly port: string;
  /** Absent until the server has allocated it. */
  readonly nodePort: string | undefined;
}

/** How a Service is reached from outside the cluster. */
interface Reach {
  readonly type: string;
  readonly ports: readonly Port[];
  readonly externalIPs: readonly string[];
  readonly isInternal: boolean;
  /** Empty where any address may connect. */
  readonly ranges: readonly string[];
}

interface Step {
  readonly opens: boolean;
  readonly clause: string;
  readonly facts: readonly string[];
  readonly paths: readonly (readonly string[])[];
}

export function serviceExposure(cluster: Cluster): Finding[] {
  const changes = cluster.changesOf(SERVICE).filter((change) => touches(change, ...FIELDS));
  return changes.flatMap((change) =>
    stepsOf(change).map(({ opens, clause, facts, paths }) => ({
      ref: change.ref,
      severity: opens ? "caution" : "danger",
      clause,
      causes: [{ change, paths }],
      identity: facts,
    })),
  );
}

function stepsOf(change: ObjectChange): Step[] {
  const before = reachOf(change.before);
  const after = reachOf(change.after);
  const addresses = externalIpSteps(before, after);
  if (before.type !== after.type) return [...typeSteps(before, after), ...addresses];
  if (after.type === "NodePort") return [...nodePortSteps(before, after), ...addresses];
  if (after.type !== "LoadBalancer") return addresses;
  const clause = isUnforced(change)
    ? "can only change by being deleted and created again, and its new load balancer may get another address"
    : "is recreated, and so is its load balancer, which may get another address";
  const recreation = change.action === "recreate" ? [{ opens: false, clause, facts: ["recreate"], paths: [] }] : [];
  const audience = [...schemeSteps(before, after), ...rangeSteps(before, after)];
  return [...recreation, ...audience, ...balancerPortSteps(before, after), ...addresses];
}

function reachOf(service: JsonObject | undefined): Reach {
  const texts = (field: string): string[] => digList(service, "spec", field).filter((one) => typeof one === "string");
  const annotations = digObject(service, "metadata", "annotations") ?? {};
  const stated = texts("loadBalancerSourceRanges");
  const ranges = stated.length > 0 ? stated : (digString(annotations, RANGES_ANNOTATION) ?? "").split(",");
  const isInternal = entriesOf(annotations).some(([key, value]) => INTERNAL.get(key)?.test(String(value)));
  return {
    type: digString(service, "spec", "type") ?? "ClusterIP",
    ports: digList(service, "spec", "ports").map((port) => {
      const nodePort = dig(port, "nodePort");
      return {
        name: digString(port, "name") ?? "",
        protocol: digString(port, "protocol") ?? "TCP",
        port: String(dig(port, "port")),
        nodePort: isNumber(nodePort) && nodePort ? String(nodePort) : undefined,
      };
    }),
    externalIPs: texts("externalIPs"),
    isInternal: isInternal && digString(annotations, AWS_SCHEME) !== "internet-facing",
    ranges: ranges.map((range) => range.trim()).filter((range) => range !== ""),
  };
}

function typeSteps(before: Reach, after: Reach): Step[] {
  const paths = TYPE;
  if (before.type === "LoadBalancer") {
    return [{ opens: false, clause: "loses its load balancer", facts: ["LoadBalancer"], paths }];
  }
  if (after.type === "LoadBalancer") {
    const balancer = after.isInternal ? "an internal load balancer" : "a load balancer";
    const audience = after.ranges.length > 0 ? `, open to ${someOf(after.ranges)}` : "";
    const ports = after.ports.map(portText);
    const facts = ["LoadBalancer", String(after.isInternal), ...[...ports, ...after.ranges].sort()];
    return [{ opens: true, clause: `gets ${balancer} on ${named("port", ports)}${audience}`, facts, paths }];
  }
  const nodePortsOf = (reach: Reach): Reach => (reach.type === "NodePort" ? reach : { ...reach, ports: [] });
  return nodePortSteps(nodePortsOf(before), nodePortsOf(after)).map((step) => ({ ...step, paths }));
}

function withProtocol(number: string, protocol: string): string {
  return protocol === "TCP" ? number : `${number}/${protocol}`;
}

function portText({ port, protocol }: Port): string {
  return withProtocol(port, protocol);
}

/** `port 80`, `ports 80 and 443`. */
function named(noun: string, items: readonly string[]): string {
  return `${noun}${items.length === 1 ? "" : "s"} ${someOf(items)}`;
}

/** A step for the items that go, and one for those that come. */
function listSteps(
  field: string,
  before: readonly string[],
  after: readonly string[],
  clauseOf: (items: readonly string[], opens: boolean) => string,
): Step[] {
  const step = (items: readonly string[], opens: boolean): Step[] => {
    if (items.length === 0) return [];
    return [{ opens, clause: clauseOf(items, opens), facts: [field, ...items.toSorted()], paths: [["spec", field]] }];
  };
  const gone = before.filter((item) => !after.includes(item));
  const added = after.filter((item) => !before.includes(item));
  return mayBeAmongUnknown(gone, after) ? [] : [...step(gone, false), ...step(added, true)];
}

function externalIpSteps(before: Reach, after: Reach): Step[] {
  return listSteps("externalIPs", before.externalIPs, after.externalIPs, (addresses, opens) => {
    return `${opens ? "gets" : "loses"} the external ${named("IP", addresses)}`;
  });
}

function balancerPortSteps(before: Reach, after: Reach): Step[] {
  return listSteps("ports", before.ports.map(portText), after.ports.map(portText), (ports, opens) => {
    return `${opens ? "opens" : "closes"} ${named("port", ports)} of its load balancer`;
  });
}

/** The server keeps the node port of a port that keeps its name, where the manifest states none. */
function isSameNodePort(a: Port, b: Port): boolean {
  if (a.protocol !== b.protocol) return false;
  return a.nodePort && b.nodePort ? a.nodePort === b.nodePort : a.name === b.name || a.port === b.port;
}

function nodePortSteps(before: Reach, after: Reach): Step[] {
  const only = (ours: Reach, theirs: Reach): string[] =>
    ours.ports
      .filter((port) => !theirs.ports.some((other) => isSameNodePort(port, other)))
      .map((port) => (port.nodePort ? withProtocol(port.nodePort, port.protocol) : `for port ${portText(port)}`));
  return listSteps("ports", only(before, after), only(after, before), (ports, opens) => {
    return `${opens ? "opens" : "closes"} the ${named("node port", ports)}`;
  });
}

function schemeSteps(before: Reach, after: Reach): Step[] {
  if (before.isInternal === after.isInternal) return [];
  const clause = after.isInternal
    ? "loses its public load balancer for an internal one"
    : "no longer marks its load balancer as internal, so it may face the internet";
  return [{ opens: before.isInternal, clause, facts: ["internal"], paths: SCHEME }];
}

function rangeSteps(before: Reach, after: Reach): Step[] {
  if (isOpenToAll(before.ranges)) return [];
  const isOpen = isOpenToAll(after.ranges);
  const added = after.ranges.filter((range) => !before.ranges.some((former) => contains(former, range)));
  if (!isOpen && added.length === 0) return [];
  const clause = `opens its load balancer to ${isOpen ? "every address" : someOf(added)}`;
  return [{ opens: true, clause, facts: ["ranges", ...added.sort()], paths: RANGES }];
}

function isOpenToAll(ranges: readonly string[]): boolean {
  return ranges.length === 0 || ranges.some((range) => contains(range, "0.0.0.0/0"));
}

function contains(outer: string, inner: string): boolean {
  const ours = prefixOf(outer);
  const theirs = prefixOf(inner);
  return ours === undefined || theirs === undefined ? outer === inner : theirs.startsWith(ours);
}

/** The family of a CIDR, and then the bits that it fixes. */
function prefixOf(range: string): string | undefined {
  const [address = "", length] = range.split("/");
  const bytes = parseIp(address, { leadingZeros: true });
  if (!bytes) return undefined;
  const bits = bytes.map((byte) => byte.toString(2).padStart(8, "0")).join("");
  return `${bytes.length}:${bits.slice(0, Number(length))}`;
}
