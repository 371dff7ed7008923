// Matches allocClusterIPs, initNodePorts, updateNodePorts and allocHealthCheckNodePort in
// k8s.io/kubernetes/pkg/registry/core/service/storage, as far as they refuse what a Service asks for.

import { refOf } from "../../object/identity.js";
import type { ListRequest } from "../request.js";
import type { Draft } from "./draft.js";
import { type Field, readOnly } from "./field.js";
import { contains, parseRange } from "./ranges.js";

const ALL_SERVICES: ListRequest = { apiVersion: "v1", kind: "Service" };
const SERVICE_RANGES: ListRequest = { apiVersion: "networking.k8s.io/v1", kind: "ServiceCIDR" };

/** The node ports and cluster IPs that a Service states. */
function holdingsOf(service: Field): Field[] {
  const spec = service.at("spec");
  if (spec.at("type").text === "ExternalName") return [];
  const ports = spec.at("ports").children.map((port) => port.at("nodePort"));
  const addresses = [spec.at("clusterIP"), ...spec.at("clusterIPs").children.slice(1)];
  return [...ports, spec.at("healthCheckNodePort"), ...addresses].filter(({ value }) => value && value !== "None");
}

function newHoldingsOf(service: Field, live: Field | undefined): Field[] {
  const held = live ? holdingsOf(live).map(({ value }) => value) : [];
  return holdingsOf(service).filter(({ value }) => !held.includes(value));
}

function asksForNewFamily(service: Field, live: Field | undefined): boolean {
  const had = live?.at("spec", "ipFamilies").children.map(({ text }) => text) ?? [];
  // Without a selector, a headless Service may have families that the cluster lacks.
  const wasFree = live?.at("spec", "clusterIP").text === "None" && live.at("spec", "selector").isEmpty;
  if (wasFree && !service.at("spec", "selector").isEmpty) return true;
  if (service.at("spec", "ipFamilyPolicy").text === "RequireDualStack" && had.length < 2) return true;
  return service.at("spec", "ipFamilies").children.some(({ text }) => !had.includes(text));
}

/** Most Services leave everything to the server, and need neither list. */
export function allocationNeeds(manifest: Field, live: Field | undefined): ListRequest[] {
  const wanted = newHoldingsOf(manifest, live);
  const needsRanges = asksForNewFamily(manifest, live) || wanted.some(({ text }) => text);
  return [...(wanted.length > 0 ? [ALL_SERVICES] : []), ...(needsRanges ? [SERVICE_RANGES] : [])];
}

/** Checks what the Service states itself, before the server fills in the rest. */
export function checkAllocation(draft: Draft): void {
  const wanted = newHoldingsOf(draft.at(), draft.live);
  if (wanted.length === 0) return;
  checkOwnPorts(draft);
  checkNotHeld(draft, wanted);
  for (const address of wanted.filter(({ text }) => parseRange(text))) {
    const ranges = serviceRanges(draft);
    if (ranges.length > 0 && !ranges.some((range) => contains(parseRange(range), parseRange(address.text)))) {
      address.refuse(`is outside the cluster's ranges for Services, ${ranges.join(", ")}`);
    }
  }
}

/** The cluster's IP families, if the Service asks for one that it lacks so far, and the cluster shows its ranges. */
export function familiesToCheck(draft: Draft): string[] | undefined {
  const ranges = asksForNewFamily(draft.at(), draft.live) ? serviceRanges(draft) : [];
  return ranges.length > 0 ? ranges.map((range) => (range.includes(":") ? "IPv6" : "IPv4")) : undefined;
}

/** Empty unless the server's own range is among them. Releases before 1.33 do not publish it. */
function serviceRanges(draft: Draft): string[] {
  const listed = draft.clusterView.list(SERVICE_RANGES);
  const objects = readOnly(listed.state === "found" ? listed.value : []).children;
  if (!objects.some((object) => object.at("metadata", "name").text === "kubernetes")) return [];
  return objects.flatMap((object) => object.at("spec", "cidrs").children.map(({ text }) => text));
}

function checkNotHeld(draft: Draft, wanted: readonly Field[]): void {
  const listed = draft.clusterView.list(ALL_SERVICES);
  if (listed.state === "unreadable") {
    for (const field of wanted)
      draft.note("unknown", field, `is refused if another Service holds it: ${listed.reason}`);
    return;
  }
  const own = draft.at("metadata");
  for (const object of listed.state === "found" ? listed.value : []) {
    const { namespace = "", name } = refOf(object);
    if (name === own.at("name").text && namespace === own.at("namespace").text) continue;
    const held = holdingsOf(readOnly(object)).map(({ value }) => value);
    for (const field of wanted.filter(({ value }) => held.includes(value))) {
      const clash = `is already allocated to the Service ${namespace}/${name}`;
      if (!draft.clusterView.mayBePrunedFirst?.(object)) field.refuse(clash);
      else draft.note("unknown", field, `${clash}, so it is refused unless that is pruned first`);
    }
  }
}

/** On a create, only ports of one number may share a node port. */
function checkOwnPorts(draft: Draft): void {
  const check = draft.at("spec", "healthCheckNodePort");
  const firstUsers = new Map<number, Field>();
  for (const port of draft.at("spec", "ports").children.filter((one) => one.at("nodePort").exists)) {
    const nodePort = port.at("nodePort");
    if (nodePort.number === check.number) check.refuse("is already allocated to a port of this Service");
    const first = firstUsers.get(nodePort.number) ?? port;
    firstUsers.set(nodePort.number, first);
    const differs = (name: string): boolean => first.at(name).value !== port.at(name).value;
    if (!draft.live && differs("port") && differs("protocol")) {
      nodePort.refuse("is already allocated to a port of another number in this Service");
    }
  }
}
