import pLimit from "p-limit";
import { isPolicyKind } from "../../apiserver/admission/policy/kinds.js";
import { gatherPolicies } from "../../engine/gather-policies.js";
import { captureWebhooks } from "../../engine/webhooks.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { discoverAll, discoveredKinds, type ServedResource } from "../../live/cluster/discovery.js";
import { recordingSource, type SnapshotWriter } from "../../live/snapshot/snapshot-writer.js";
import { groupBy } from "../../object/collections.js";
import { CRD_KIND, groupOf, kindKey, NAMESPACE_KIND, refOf, sameKind } from "../../object/identity.js";
import { EVENT } from "../../object/kinds.js";
import { type ApiResource, found } from "../../object/live-source.js";
import { builtinResource, differsFromFacts } from "../../schema/builtin/index.js";

import { gatherInventory } from "../status/gather.js";
import { WARNING_EVENTS } from "../status/reader.js";
import { captureUncontrolled, isMostlyControlled } from "./for-plan.js";

/** They are many, short-lived, and in no manifest. */
const SKIPPED = new Set(["Event", "Event.events.k8s.io"]);
/** The cluster-scoped kinds that decide what becomes of a namespaced object: its schema, admission, consequences. */
const CONSULTED = new Set([
  kindKey(CRD_KIND),
  "MutatingWebhookConfiguration.admissionregistration.k8s.io",
  "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
  "StorageClass.storage.k8s.io",
  "IngressClass.networking.k8s.io",
  "ServiceCIDR.networking.k8s.io",
  "PriorityClass.scheduling.k8s.io",
  "RuntimeClass.node.k8s.io",
  "PersistentVolume",
  "ClusterRole.rbac.authorization.k8s.io",
  "ClusterRoleBinding.rbac.authorization.k8s.io",
]);
/** Each holds a page in memory. */
const LISTS_AT_ONCE = 6;

/**
 * Captures all that `status`, or a diff of any manifest in the namespace, needs. Without a namespace, the whole
 * cluster. Gives warnings.
 */
export async function captureNamespace(
  cluster: ClusterSource,
  namespace: string | undefined,
  writer: SnapshotWriter,
  isForPlan: boolean,
): Promise<string[]> {
  const served = await captureDiscovery(cluster, writer);
  const inScope = (resource: ApiResource): boolean =>
    namespace === undefined || resource.namespaced || CONSULTED.has(kindKey(resource)) || isPolicyKind(resource);
  const resources = served
    .filter(({ resource, listable }) => listable && inScope(resource) && !SKIPPED.has(kindKey(resource)))
    .map(({ resource }) => resource);
  const limit = pLimit(LISTS_AT_ONCE);
  const crdNames = new Set<string>();
  const populated = new Set<string>();

  // Only the server can convert between versions, so a kind with objects is captured at each version that it serves.
  async function captureKind(versions: readonly ApiResource[]): Promise<void> {
    for (const resource of versions) {
      if (isForPlan && isMostlyControlled(resource)) return captureUncontrolled(resource, cluster, writer);
      const outcome = await cluster.stream(resource, namespace, (objects) => {
        if (sameKind(resource, CRD_KIND)) for (const crd of objects) crdNames.add(refOf(crd).name);
        return writer.objects(objects);
      });
      await writer.list(resource, namespace, outcome);
      if (outcome.state === "found" && outcome.value === 0) return;
      populated.add(kindKey(resource));
    }
  }
  await Promise.all([...groupBy(resources, kindKey).values()].map((versions) => limit(() => captureKind(versions))));

  const warnings: string[] = [];
  const namespaces = builtinResource(NAMESPACE_KIND);
  if (namespace !== undefined && namespaces) {
    const names = [{ name: namespace }];
    const answers = await cluster.get(namespaces, names);
    await writer.gets(namespaces, names, answers);
    if (answers[0]?.state === "absent") warnings.push(`The namespace ${namespace} does not exist.`);
  }

  // The parameters of admission policies, and the Services of webhooks, may lie outside the namespace.
  if (namespace !== undefined) {
    await gatherPolicies(recordingSource(cluster, writer), [], [{ ...NAMESPACE_KIND, name: namespace }]);
  }
  // A snapshot for a plan has left out the webhooks' EndpointSlices with the others.
  if (namespace !== undefined || isForPlan) await captureWebhooks([], recordingSource(cluster, writer));

  // In one namespace, what `status` gathers below has them.
  const events = served.find(({ resource }) => kindKey(resource) === EVENT.kind)?.resource;
  if (events && namespace === undefined && !isForPlan) {
    await recordingSource(cluster, writer).stream(events, undefined, () => {}, { part: WARNING_EVENTS });
  }

  // `status` holds custom resources against their operators and owners, which may live outside the namespace.
  if (namespace !== undefined) {
    const kinds = await cluster.kinds();
    const custom = kinds.resources.filter(
      (resource) => populated.has(kindKey(resource)) && resource.namespaced && !builtinResource(resource),
    );
    await gatherInventory(recordingSource(cluster, writer), kinds, { resources: custom, namespace });
  }

  const otherRelease = differsFromFacts(cluster.info.serverVersion);
  const lacksSchema = (resource: ApiResource): boolean =>
    builtinResource(resource) ? otherRelease : !crdNames.has(`${resource.plural}.${groupOf(resource.apiVersion)}`);
  const apiVersions = new Set(resources.filter(lacksSchema).map(({ apiVersion }) => apiVersion));
  await Promise.all(
    [...apiVersions].map((apiVersion) =>
      limit(async () => writer.openApi(apiVersion, await cluster.openApi(apiVersion))),
    ),
  );
  return warnings;
}

async function captureDiscovery({ discovery }: ClusterSource, writer: SnapshotWriter): Promise<ServedResource[]> {
  const { served, failures } = await discoverAll(discovery);
  for (const { resource } of served) await writer.resource(resource, found(resource));
  await writer.discovery(failures);
  writer.discovered(discoveredKinds(served));
  return served;
}
