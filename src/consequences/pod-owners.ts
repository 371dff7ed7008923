import { type ObjectRef, refOf, sameKind } from "../object/identity.js";
import { digString, type JsonObject } from "../object/json.js";
import { DEPLOYMENT, REPLICA_SET } from "../object/kinds.js";
import { controllerOf } from "./owners.js";
import { hasFinished } from "./rollouts.js";

/** What keeps a Pod running, or the Pod itself. A Deployment is told from its ReplicaSet's name, which saves a request. */
export function workloadOf(pod: JsonObject): ObjectRef {
  const owner = controllerOf(pod);
  if (!owner) return refOf(pod);
  const hash = digString(pod, "metadata", "labels", "pod-template-hash");
  if (!hash || !sameKind(owner, REPLICA_SET) || !owner.name.endsWith(`-${hash}`)) return owner;
  return { ...DEPLOYMENT, namespace: owner.namespace, name: owner.name.slice(0, -hash.length - 1) };
}

/** Neither finished nor on its way out. */
export function isActive(pod: JsonObject): boolean {
  return !hasFinished(pod) && digString(pod, "metadata", "deletionTimestamp") === undefined;
}
