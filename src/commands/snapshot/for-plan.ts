import { configuredClusters } from "../../config/clusters.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { UNCONTROLLED } from "../../live/snapshot/snapshot-format.js";
import type { SnapshotWriter } from "../../live/snapshot/snapshot-writer.js";
import { KubedeltaError, refuseIf } from "../../object/errors.js";
import { kindKey, refOf } from "../../object/identity.js";
import { dig, digList, type JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";
import { hint } from "../../object/suggest.js";

/** The bulk of a cluster. Nearly all are made by controllers, and so are in no repository. */
const MOSTLY_CONTROLLED = new Set([
  "Pod",
  "ReplicaSet.apps",
  "ControllerRevision.apps",
  "EndpointSlice.discovery.k8s.io",
]);

export function isMostlyControlled(resource: ApiResource): boolean {
  return MOSTLY_CONTROLLED.has(kindKey(resource));
}

/** Of an object that a controller made, only the name is kept, so that it is not taken to be absent. */
export async function captureUncontrolled(
  resource: ApiResource,
  cluster: ClusterSource,
  writer: SnapshotWriter,
): Promise<void> {
  const outcome = await cluster.stream(resource, undefined, async (objects) => {
    await writer.objects(objects.filter((object) => !hasController(object)));
    await writer.omitted(objects.filter(hasController).map(refOf), "a controller made it (snapshot -A saves it)");
  });
  await writer.list(resource, undefined, outcome, outcome.state === "found" ? UNCONTROLLED : undefined);
}

function hasController(object: JsonObject): boolean {
  return digList(object, "metadata", "ownerReferences").some((owner) => dig(owner, "controller") === true);
}

/** Which context is which cluster is never guessed. */
export function contextOfCluster(
  cluster: string,
  { config, context }: { readonly config?: string | undefined; readonly context?: string | undefined },
): string {
  refuseIf(context !== undefined, "--plan=CLUSTER takes the context from the configuration: give one or the other");
  const clusters = configuredClusters(config);
  const entry = clusters.find(({ name }) => name === cluster);
  if (entry?.context !== undefined) return entry.context;
  const names = clusters.map(({ name }) => name);
  const lack = entry ? `no context for the cluster ${cluster}` : `no cluster ${cluster}${hint(cluster, names)}`;
  throw new KubedeltaError(`the configuration has ${lack}. Use --plan alone, with --context`);
}
