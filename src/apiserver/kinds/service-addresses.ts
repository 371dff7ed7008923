import type { Json } from "../../object/json.js";
import type { Need } from "../request.js";
import { isSame } from "./compare.js";
import type { Draft } from "./draft.js";
import { Field } from "./field.js";

/** The list that holds the `kubernetes` Service, whose address is of the cluster's first family. */
const DEFAULT_SERVICES: Need = { apiVersion: "v1", kind: "Service", namespace: "default" };

const ALLOCATED = "will be allocated by the server";

export function hasClusterIP(spec: Field): boolean {
  return spec.at("type").text !== "ExternalName";
}

/** Only a Service that has no address yet takes the cluster's first family. */
export function familyNeeds(manifest: Field, live: Field | undefined): Need[] {
  const spec = manifest.at("spec");
  const hasFamily = spec.at("ipFamilies", 0).exists || live?.at("spec", "ipFamilies", 0).exists;
  return hasClusterIP(spec) && !hasFamily ? [DEFAULT_SERVICES] : [];
}

/** Keeps, infers or leaves open `clusterIP`, `clusterIPs`, `ipFamilies` and `ipFamilyPolicy`. */
export function settleAddresses(draft: Draft): void {
  const was = draft.live?.at("spec");
  const spec = (name: string): Field => draft.at("spec", name);
  const keeps = was !== undefined && hasClusterIP(was) && hasClusterIP(draft.at("spec"));
  for (const name of keeps ? ["clusterIP", "clusterIPs"] : []) {
    if (spec(name).isEmpty) draft.set(spec(name), was?.at(name).value);
  }
  // Clients that know only `clusterIP` change it alone, and the list follows.
  const address = spec("clusterIP").text;
  const movedAlone = was && address !== was.at("clusterIP").text && isSame(spec("clusterIPs"), was.at("clusterIPs"));
  if (movedAlone || (address && spec("clusterIPs").isEmpty))
    draft.set(spec("clusterIPs"), address ? [address] : undefined);
  if (!hasClusterIP(draft.at("spec"))) return;

  settleFamilies(draft, was);
  if (address === "None") return;
  if (!address) draft.note("unknown", spec("clusterIP"), ALLOCATED);
  if (spec("clusterIPs").children.length < spec("ipFamilies").children.length) {
    draft.note("unknown", spec("clusterIPs"), ALLOCATED);
  }
}

function settleFamilies(draft: Draft, was: Field | undefined): void {
  const spec = (name: string): Field => draft.at("spec", name);
  const isUnchanged = (name: string): boolean => was !== undefined && isSame(spec(name), was.at(name));
  const prefersDual = spec("ipFamilyPolicy").text === "PreferDualStack";
  if (prefersDual && ["type", "ipFamilyPolicy", "clusterIPs", "ipFamilies"].every(isUnchanged)) return;

  // Such a Service needs no address, so it may have both families on any cluster.
  const isFree = spec("clusterIP").text === "None" && spec("selector").isEmpty;
  const policy =
    spec("ipFamilyPolicy").text || was?.at("ipFamilyPolicy").text || (isFree ? "RequireDualStack" : "SingleStack");
  draft.set(spec("ipFamilyPolicy"), policy);
  for (const name of policy === "SingleStack" ? ["clusterIPs", "ipFamilies"] : []) {
    const [first, second] = spec(name).children;
    if (first && second && isUnchanged(name)) draft.set(spec(name), [first.text]);
  }

  const families: Json[] = spec("ipFamilies").children.map(({ text }) => text);
  const addresses = spec("clusterIPs").children.filter(({ text }) => text !== "None");
  families.push(...addresses.slice(families.length).map(({ text }) => familyOf(text)));
  if (families.length === 0) families.push(was?.at("ipFamilies", 0).text || firstFamily(draft));
  if (families.length === 1 && (policy === "RequireDualStack" || (isFree && policy !== "SingleStack"))) {
    families.push(families[0] === "IPv4" ? "IPv6" : "IPv4");
  }
  if (families.length !== spec("ipFamilies").children.length) draft.set(spec("ipFamilies"), families);

  if (isFree || (was?.at("ipFamilies").children.length ?? 0) > 1) return;
  if (policy === "RequireDualStack") {
    draft.note("unknown", spec("ipFamilyPolicy"), "is refused unless the cluster is dual-stack");
  } else if (policy === "PreferDualStack" && families.length === 1) {
    draft.note("unknown", spec("ipFamilies"), "gains a second family if the cluster is dual-stack");
  }
}

export function familyOf(address: string): string {
  return address.includes(":") ? "IPv6" : "IPv4";
}

function firstFamily(draft: Draft): string {
  const services = draft.surroundings.list(DEFAULT_SERVICES);
  const listed = new Field(services.state === "found" ? services.value : [], { schema: {}, refusals: [] });
  const own = listed.children.find((service) => service.at("metadata", "name").text === "kubernetes");
  const family = own?.at("spec", "ipFamilies", 0).text;
  if (!family && services.state === "unreadable") {
    draft.note("unknown", draft.at("spec", "ipFamilies"), `is taken to be IPv4, because ${services.reason}`);
  }
  return family || "IPv4";
}
