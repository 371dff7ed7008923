import { uniqueBy } from "../object/collections.js";
import { type KindRef, kindKey, NAMESPACE_KIND, SECRET_KIND, sameKind } from "../object/identity.js";
import { digList, digString, isObject, type JsonObject } from "../object/json.js";
import {
  AUTOSCALER,
  CLAIM,
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  CONFIG_MAP,
  DEPLOYMENT,
  GATEWAY,
  GRPC_ROUTE,
  HTTP_ROUTE,
  INGRESS,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  ROLE,
  ROLE_BINDING,
  SERVICE,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
} from "../object/kinds.js";
import type { Cascades } from "./cascade.js";
import type { ObjectChange } from "./change.js";
import type { Cluster } from "./cluster.js";
import { changedKeysOf, variableAt } from "./config-keys.js";
import { isCustomKind } from "./makers.js";
import { API_SERVICE, WEBHOOK_CONFIGURATIONS } from "./references.js";
import { WORKLOADS } from "./workloads.js";

/** The kinds that may refer to an object from its own namespace, and from anywhere. */
interface Reach {
  readonly near?: readonly KindRef[];
  readonly far?: readonly KindRef[];
}

const SERVICE_CALLERS = [HTTP_ROUTE, GRPC_ROUTE, ...WEBHOOK_CONFIGURATIONS, API_SERVICE];
const SCALED: Reach = { near: [AUTOSCALER] };
/** Only these name a key, so the loss of one needs no list of all namespaces. */
const KEY_READERS: Reach = { near: WORKLOADS };
const REACH = new Map<string, Reach>([
  [kindKey(CONFIG_MAP), KEY_READERS],
  [kindKey(SECRET_KIND), { near: [...WORKLOADS, INGRESS], far: [GATEWAY] }],
  [kindKey(SERVICE_ACCOUNT), { near: WORKLOADS }],
  [kindKey(CLAIM), { near: WORKLOADS }],
  [kindKey(SERVICE), { near: [INGRESS, STATEFUL_SET], far: SERVICE_CALLERS }],
  [kindKey(NAMESPACE_KIND), { far: [...SERVICE_CALLERS, GATEWAY] }],
  [kindKey(ROLE), { near: [ROLE_BINDING] }],
  [kindKey(CLUSTER_ROLE), { far: [ROLE_BINDING, CLUSTER_ROLE_BINDING] }],
  // A Pod that exists has its priority already.
  ...[DEPLOYMENT, STATEFUL_SET, REPLICA_SET, REPLICATION_CONTROLLER].map((kind) => [kindKey(kind), SCALED] as const),
]);

/** The objects, as they are afterwards, that may refer to something that the apply takes away. */
export async function referrersAtRisk(cluster: Cluster, cascades: Cascades): Promise<JsonObject[]> {
  const reduced = cluster.changes.filter(takesSomethingAway);
  const collected = [...cascades.values()].map(({ ref }) => ({
    ref: { ...SECRET_KIND, namespace: ref.namespace },
    after: undefined,
  }));
  const wanted = [...reduced, ...collected].flatMap(({ ref, after }) => {
    const losesKeys = after !== undefined && sameKind(ref, SECRET_KIND);
    const { near = [], far = [] } = losesKeys ? KEY_READERS : reachOf(ref);
    return [
      ...far.map((kind) => ({ kind, namespace: undefined })),
      ...near.map((kind) => ({ kind, namespace: ref.namespace })),
    ];
  });
  const lists = uniqueBy(wanted, ({ kind, namespace }) => `${kindKey(kind)}/${namespace}`);
  const listings = await Promise.all(lists.map(({ kind, namespace }) => cluster.list(kind, namespace)));
  return listings.flatMap(({ after }) => after);
}

function reachOf(target: KindRef & { readonly namespace?: string | undefined }): Reach {
  const mayScale = target.namespace !== undefined && isCustomKind(target);
  return REACH.get(kindKey(target)) ?? (mayScale ? SCALED : {});
}

/** The numbers and the names. */
export function portsOf(service: JsonObject): (number | string)[] {
  const ports = digList(service, "spec", "ports").filter(isObject);
  const labels = ports.flatMap(({ port, name }) => [port, name]);
  return labels.filter((label) => typeof label === "number" || typeof label === "string");
}

/** It passes on any port. */
export function isExternalName(service: JsonObject): boolean {
  return digString(service, "spec", "type") === "ExternalName";
}

function takesSomethingAway(change: ObjectChange): boolean {
  const { ref, before, after } = change;
  if (!before || !after) return after === undefined;
  if (sameKind(ref, SERVICE)) {
    const kept = new Set(portsOf(after));
    return isExternalName(before) !== isExternalName(after) || portsOf(before).some((port) => !kept.has(port));
  }
  if (!sameKind(ref, CONFIG_MAP) && !sameKind(ref, SECRET_KIND)) return false;
  return [...changedKeysOf(change)].some((key) => variableAt(after, key) === undefined);
}
