import { listOf } from "../../apiserver/kinds/checks.js";
import { groupBy, uniqueBy } from "../../object/collections.js";
import { describeRef, NAMESPACE_KIND, objectKey, refOf, SECRET_KIND } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { CONFIG_MAP } from "../../object/kinds.js";
import type { ObjectChange } from "../change.js";
import type { Cluster } from "../cluster.js";
import { changedKeysOf, pathsOfKey } from "../config-keys.js";
import { isLeftToController, mayBeRewritten } from "../owners.js";
import { isActive } from "../pod-owners.js";
import { isReloaded } from "../reloader.js";
import { replacesAllPods } from "../rollouts.js";
import type { ConsequenceRule, Finding } from "../rule.js";
import { type Config, type Configs, envFromTargetsOf, outdatedKeysOf } from "../startup-reads.js";
import { listWorkloads, replicasOf } from "../workloads.js";

const KEYS_NAMED = 4;

export const staleConfig: ConsequenceRule = {
  id: "stale-config",
  summary:
    "A key of a ConfigMap or a Secret changes, which Pods read only at their start, through env, envFrom or a " +
    "subPath mount, and nothing restarts them. They keep the old value, and each Pod that starts later gets the new one.",
  advice:
    "Run kubectl rollout restart after the apply. To make it happen by itself, put a checksum of the data in the " +
    "template's annotations, or give the ConfigMap a new name with each change, as Kustomize's generators do.",
  find,
};

async function find(cluster: Cluster): Promise<Finding[]> {
  const changes = cluster.changesOf(CONFIG_MAP, SECRET_KIND).filter((change) => mayOutdatePods(change, cluster));
  const configs = new Map(changes.map((change) => [objectKey(change.ref), configOf(change)]));
  const namespaces = new Set(changes.map(({ ref }) => ref.namespace));
  const listings = await Promise.all([...namespaces].map((namespace) => listWorkloads(cluster, namespace)));
  const workloads = [...listings.flatMap(({ before }) => before), ...(await barePods(cluster, namespaces))];
  const running = workloads.filter((workload) => keepsItsPods(workload, cluster));

  const lists = running.map(envFromTargetsOf).filter((refs) => refs.some((ref) => configs.has(objectKey(ref))));
  const others = uniqueBy(lists.flat(), objectKey).filter((ref) => !configs.has(objectKey(ref)));
  const answers = await cluster.get(others);
  for (const [index, ref] of others.entries()) {
    const stored = answers[index]?.before;
    const object = stored?.state === "found" ? stored.value : undefined;
    configs.set(objectKey(ref), { before: object, after: object, changedKeys: new Set() });
  }
  return running.flatMap((workload) => findingsOf(workload, configs, cluster));
}

/** Only those of the input, since a list of a cluster's Pods is too dear for every edit of a ConfigMap. */
async function barePods(cluster: Cluster, namespaces: ReadonlySet<string | undefined>): Promise<JsonObject[]> {
  const answers = await cluster.get(cluster.pods.filter(({ namespace }) => namespaces.has(namespace)));
  return answers.flatMap(({ before }) => (before.state === "found" ? [before.value] : [])).filter(isActive);
}

function mayOutdatePods(change: ObjectChange, cluster: Cluster): boolean {
  const namespace = cluster.changeOf({ ...NAMESPACE_KIND, name: change.ref.namespace ?? "" });
  return namespace?.action !== "create" && namespace?.action !== "delete" && changedKeysOf(change).size > 0;
}

function configOf(change: ObjectChange): Config {
  return { before: change.before, after: change.after, changedKeys: changedKeysOf(change) };
}

function keepsItsPods(workload: JsonObject, cluster: Cluster): boolean {
  const change = cluster.changeOf(refOf(workload));
  if (replicasOf(workload) === 0 || isLeftToController(workload, cluster)) return false;
  return !change || (change.after !== undefined && replicasOf(change.after) > 0 && !replacesAllPods(change));
}

function findingsOf(workload: JsonObject, configs: Configs, cluster: Cluster): Finding[] {
  const ref = refOf(workload);
  const byConfig = groupBy(outdatedKeysOf(workload, configs), ({ target }) => objectKey(target));
  const outdated = [...byConfig.values()].flatMap((reads) => {
    const change = cluster.changeOf(reads[0].target);
    return change ? { change, keys: [...new Set(reads.map(({ key }) => key))].sort() } : [];
  });
  const annotated = cluster.changeOf(ref)?.after ?? workload;
  // One restart picks up every value.
  const restarts = outdated.some(({ change: { before, after } }) => before && after && isReloaded(annotated, after));
  if (outdated.length === 0 || restarts) return [];
  if (cluster.isUnpredicted(ref) || mayBeRewritten(workload, cluster)) {
    cluster.gaps.add(`it is not predicted whether ${describeRef(ref)} restarts`);
    return [];
  }
  return outdated.map(({ change, keys }) => ({
    ref,
    severity: "caution",
    clause: `does not see the change to ${describeKeys(keys)} of ${change.ref.kind} ${change.ref.name} until it restarts`,
    causes: [{ change, paths: keys.flatMap(pathsOfKey) }],
    identity: [objectKey(change.ref), ...keys],
  }));
}

function describeKeys(keys: readonly string[]): string {
  if (keys.length > KEYS_NAMED) return `${keys.length} keys`;
  return `the ${keys.length > 1 ? "keys" : "key"} ${listOf(keys, "and")}`;
}
