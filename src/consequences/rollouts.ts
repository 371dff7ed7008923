import { type KindRef, refOf, sameKind } from "../object/identity.js";
import { dig, digList, digString, isNumber, type JsonObject } from "../object/json.js";
import { DAEMON_SET, DEPLOYMENT, POD, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET } from "../object/kinds.js";
import { formatPath, type Path } from "../object/path.js";
import { editsAt, type ObjectChange, type Sides } from "./change.js";
import { replicasOf, runningContainersOf, SERVERS } from "./workloads.js";

/** The kinds whose Pods are meant to keep running. */
export const LONG_RUNNING: readonly KindRef[] = [...SERVERS, REPLICA_SET, REPLICATION_CONTROLLER, POD];

export const TEMPLATE = ["spec", "template"];
export const REPLICAS = ["spec", "replicas"];
const PAUSED = ["spec", "paused"];
const UPDATE_STRATEGY = ["spec", "updateStrategy"];
/** The Deployment controller compares templates without it (EqualIgnoreHash). */
const HASH_LABEL = formatPath([...TEMPLATE, "metadata", "labels", "pod-template-hash"]);

/** A change to an object that is there before and after. */
export type Update = ObjectChange & Sides<JsonObject>;

export function isUpdate(change: ObjectChange): change is Update {
  return change.before !== undefined && change.after !== undefined;
}

/** How a change replaces running Pods. */
export interface PodRollout {
  /** `pending`: an earlier template was held back, and is let go. `image`: a Pod's containers restart in place. */
  readonly trigger: "template" | "pending" | "recreate" | "image";
  /** The fields that set it off. */
  readonly paths: readonly Path[];
  /** How many Pods a StatefulSet's partition leaves as they are. */
  readonly spared: number;
}

export function replacesAllPods(change: ObjectChange): boolean {
  return rolloutOf(change)?.spared === 0;
}

export function rolloutOf(change: ObjectChange): PodRollout | undefined {
  const { ref } = change;
  if (!isUpdate(change) || !LONG_RUNNING.some((kind) => sameKind(kind, ref))) return undefined;
  if (keptReplicas(change) === 0 || hasFinished(change.before)) return undefined;
  if (change.action === "recreate") return { trigger: "recreate", paths: [], spared: 0 };
  if (sameKind(ref, DEPLOYMENT)) return deploymentRollout(change);
  if (sameKind(ref, STATEFUL_SET)) return statefulSetRollout(change);
  if (sameKind(ref, DAEMON_SET)) return daemonSetRollout(change);
  // A ReplicaSet uses its new template only for the Pods that it makes later.
  return sameKind(ref, POD) ? containerRestart(change) : undefined;
}

/** How many Pods the change of scale, if any, leaves alone. */
export function keptReplicas({ before, after }: Sides<JsonObject>): number {
  return Math.min(replicasOf(before), replicasOf(after));
}

export function hasFinished(pod: JsonObject): boolean {
  const phase = digString(pod, "status", "phase");
  return phase === "Succeeded" || phase === "Failed";
}

/** It will start no more Pods. */
export function isOver(object: JsonObject): boolean {
  if (dig(object, "metadata", "deletionTimestamp") || hasFinished(object)) return true;
  const ref = refOf(object);
  if (sameKind(ref, REPLICA_SET)) return replicasOf(object) === 0;
  const met = digList(object, "status", "conditions").filter((condition) => dig(condition, "status") === "True");
  return ref.kind === "Job" && met.some((condition) => ["Complete", "Failed"].includes(String(dig(condition, "type"))));
}

function deploymentRollout(change: Update): PodRollout | undefined {
  const { before, after } = change;
  if (dig(after, ...PAUSED) === true) return undefined;
  const isEdited = editsAt(change, TEMPLATE).some(({ path }) => path !== HASH_LABEL);
  if (isEdited) return { trigger: "template", paths: [TEMPLATE], spared: 0 };
  const isLetGo = dig(before, ...PAUSED) === true && outdatedPods(before, "replicas", "updatedReplicas") > 0;
  return isLetGo ? { trigger: "pending", paths: [PAUSED], spared: 0 } : undefined;
}

function statefulSetRollout(change: Update): PodRollout | undefined {
  const { before, after } = change;
  const kept = keptReplicas(change);
  const spared = partitionOf(after);
  if (isOnDelete(after) || spared >= kept) return undefined;
  if (editsAt(change, TEMPLATE).length > 0) return { trigger: "template", paths: [TEMPLATE], spared };
  const outdated = outdatedPods(before, "replicas", "updatedReplicas");
  // A rolling update goes from the last Pod down, so the outdated ones are the first.
  const held = isOnDelete(before) ? outdated : Math.min(outdated, partitionOf(before));
  return held > spared ? { trigger: "pending", paths: [UPDATE_STRATEGY], spared } : undefined;
}

function daemonSetRollout(change: Update): PodRollout | undefined {
  const { before, after } = change;
  if (isOnDelete(after)) return undefined;
  if (editsAt(change, TEMPLATE).length > 0) return { trigger: "template", paths: [TEMPLATE], spared: 0 };
  const isLetGo = isOnDelete(before) && outdatedPods(before, "currentNumberScheduled", "updatedNumberScheduled") > 0;
  return isLetGo ? { trigger: "pending", paths: [UPDATE_STRATEGY], spared: 0 } : undefined;
}

function containerRestart({ before, after }: Update): PodRollout | undefined {
  const old = runningImagesOf(before);
  if (runningImagesOf(after).every((image, index) => image === old[index])) return undefined;
  const paths = ["containers", "initContainers"].map((list) => ["spec", list]);
  return { trigger: "image", paths, spared: 0 };
}

/** An init container that has finished does not run again for a new image. A sidecar does. */
function runningImagesOf(pod: JsonObject): (string | undefined)[] {
  return runningContainersOf(pod).map((container) => digString(container, "image"));
}

function isOnDelete(workload: JsonObject): boolean {
  return dig(workload, ...UPDATE_STRATEGY, "type") === "OnDelete";
}

function partitionOf(statefulSet: JsonObject): number {
  return countAt(statefulSet, ...UPDATE_STRATEGY, "rollingUpdate", "partition");
}

function outdatedPods(workload: JsonObject, total: string, updated: string): number {
  return countAt(workload, "status", total) - countAt(workload, "status", updated);
}

/** The server leaves out a count of 0. */
function countAt(object: JsonObject, ...keys: readonly string[]): number {
  const count = dig(object, ...keys);
  return isNumber(count) ? Number(count) : 0;
}
