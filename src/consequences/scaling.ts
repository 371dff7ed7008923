import { groupBy } from "../object/collections.js";
import { type KindRef, type ObjectRef, objectKey, refOf, sameKind } from "../object/identity.js";
import { dig, digString, type JsonObject } from "../object/json.js";
import { AUTOSCALER, DEPLOYMENT } from "../object/kinds.js";
import { weaklyMemoized } from "../object/memoized.js";
import { type ObjectChange, type Sides, touches } from "./change.js";
import type { Cluster } from "./cluster.js";
import { controllerOf } from "./owners.js";
import { isUpdate, REPLICAS } from "./rollouts.js";
import { isCountKnown } from "./unknowns.js";
import { SERVERS } from "./workloads.js";

const SCALED_OBJECT: KindRef = { apiVersion: "keda.sh/v1alpha1", kind: "ScaledObject" };
const KEDA_MAX_REPLICAS = 100;

/** A change of `spec.replicas`, in a workload or a custom resource. */
export interface Rescale {
  readonly change: ObjectChange;
  readonly from: number;
  readonly to: number;
  /** The manifest gives no count, and the default takes the place of the stored one. */
  readonly fallsBack: boolean;
}

export interface Autoscaler {
  readonly ref: ObjectRef;
  readonly target: ObjectRef;
  readonly min: number;
  readonly max: number;
  /** A plain HorizontalPodAutoscaler rests while its target has no replicas. */
  readonly scalesFromZero: boolean;
}

function rescaleOf(change: ObjectChange): Rescale | undefined {
  if (!isUpdate(change)) return undefined;
  const from = dig(change.before, ...REPLICAS);
  if (typeof from !== "number") return undefined;
  const isUnstated = (dig(change.manifest, ...REPLICAS) ?? undefined) === undefined;
  // A recreated workload keeps nothing of the old one, not even a count that the manifest never held.
  const startsAnew = change.action === "recreate" && SERVERS.some((kind) => sameKind(kind, change.ref));
  const to = isUnstated && startsAnew ? 1 : dig(change.after, ...REPLICAS);
  if (typeof to !== "number" || from === to) return undefined;
  return { change, from, to, fallsBack: isUnstated && to === 1 };
}

export function rescalesOf(cluster: Cluster): Rescale[] {
  const updates = cluster.changes.filter(isUpdate);
  const known = updates.filter((change) => !touches(change, REPLICAS) || isCountKnown(change.after, cluster));
  return known.flatMap((change) => rescaleOf(change) ?? []);
}

/** The autoscaler whose count a change undoes: one that is there before and after, and would not choose the new count. */
export async function overruledAutoscaler(
  cluster: Cluster,
  { change, from, to }: Rescale,
): Promise<Autoscaler | undefined> {
  // Scaling to zero is how an autoscaler is put to rest.
  if (to === 0) return undefined;
  const { before, after } = await autoscalersOf(cluster, change.ref);
  if (!before || !after || (from === 0 && !before.scalesFromZero)) return undefined;
  return withinBounds(after, from) === to ? undefined : after;
}

export function withinBounds({ min, max }: Autoscaler, count: number): number {
  return Math.min(Math.max(count, min), max);
}

export async function autoscalersOf(cluster: Cluster, target: ObjectRef): Promise<Sides<Autoscaler | undefined>> {
  // In a cluster, KEDA keeps a HorizontalPodAutoscaler for each ScaledObject. A repository holds only the latter.
  const kinds = cluster.isLive ? [AUTOSCALER] : [AUTOSCALER, SCALED_OBJECT];
  const listings = await Promise.all(kinds.map((kind) => cluster.list(kind, target.namespace)));
  const on = (side: "before" | "after"): JsonObject[] =>
    listings.flatMap((listing) => byTarget(listing[side]).get(objectKey(target)) ?? []);
  const [before] = on("before");
  const after = on("after").find((object) => !goesWithOwner(cluster, object));
  return { before: before && autoscalerOf(before), after: after && autoscalerOf(after) };
}

const byTarget = weaklyMemoized((objects: readonly JsonObject[]) =>
  groupBy(objects, (object) => objectKey(autoscalerOf(object).target)),
);

function goesWithOwner(cluster: Cluster, object: JsonObject): boolean {
  const owner = controllerOf(object);
  return owner !== undefined && cluster.deletionOf(owner) !== undefined;
}

export function autoscalerOf(object: JsonObject): Autoscaler {
  const ref = refOf(object);
  const target = {
    apiVersion: digString(object, "spec", "scaleTargetRef", "apiVersion") ?? DEPLOYMENT.apiVersion,
    kind: digString(object, "spec", "scaleTargetRef", "kind") ?? DEPLOYMENT.kind,
    namespace: ref.namespace,
    name: digString(object, "spec", "scaleTargetRef", "name") ?? "",
  };
  const bound = (field: string, fallback: number): number => {
    const value = dig(object, "spec", field);
    return typeof value === "number" ? value : fallback;
  };
  if (sameKind(ref, SCALED_OBJECT)) {
    const max = bound("maxReplicaCount", KEDA_MAX_REPLICAS);
    return { ref, target, min: bound("minReplicaCount", 0), max, scalesFromZero: true };
  }
  const min = bound("minReplicas", 1);
  const scalesFromZero = min === 0 || controllerOf(object)?.kind === SCALED_OBJECT.kind;
  return { ref, target, min, max: bound("maxReplicas", Number.POSITIVE_INFINITY), scalesFromZero };
}
