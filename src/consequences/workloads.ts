import { type KindRef, kindKey, refOf } from "../object/identity.js";
import { dig, digList, digObject, isObject, type JsonObject } from "../object/json.js";
import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  JOB,
  POD,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  STATEFUL_SET,
} from "../object/kinds.js";
import type { Cluster, Listing } from "./cluster.js";

/** The kinds that keep Pods running, and replace them when their template changes. */
export const SERVERS: readonly KindRef[] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
/** Every kind that is a Pod or has a template of one. */
export const WORKLOADS: readonly KindRef[] = [...SERVERS, REPLICA_SET, REPLICATION_CONTROLLER, JOB, CRON_JOB, POD];

/** A Pod is its own template. */
export function templatePathOf(kind: KindRef): string[] {
  if (kindKey(kind) === kindKey(POD)) return [];
  return kindKey(kind) === kindKey(CRON_JOB) ? ["spec", "jobTemplate", "spec", "template"] : ["spec", "template"];
}

export function templateOf(workload: JsonObject): JsonObject {
  return digObject(workload, ...templatePathOf(refOf(workload))) ?? {};
}

export function podSpecOf(workload: JsonObject): JsonObject {
  return digObject(templateOf(workload), "spec") ?? {};
}

export function podLabelsOf(workload: JsonObject): JsonObject {
  return digObject(templateOf(workload), "metadata", "labels") ?? {};
}

/** Init containers first. */
export function containersOf(workload: JsonObject): JsonObject[] {
  const spec = podSpecOf(workload);
  return [...digList(spec, "initContainers"), ...digList(spec, "containers")].filter(isObject);
}

/** Those that keep running: the containers, and then the sidecars among the init containers. */
export function runningContainersOf(workload: JsonObject): JsonObject[] {
  const spec = podSpecOf(workload);
  const sidecars = digList(spec, "initContainers").filter((one) => dig(one, "restartPolicy") === "Always");
  return [...digList(spec, "containers"), ...sidecars].filter(isObject);
}

/** 1 for a kind without a count, such as a DaemonSet. */
export function replicasOf(workload: JsonObject): number {
  const replicas = dig(workload, "spec", "replicas");
  return typeof replicas === "number" ? replicas : 1;
}

/** The workloads of these kinds in a namespace, as one listing. */
export async function listWorkloads(
  cluster: Cluster,
  namespace: string | undefined,
  kinds: readonly KindRef[] = SERVERS,
): Promise<Listing> {
  const listings = await Promise.all(kinds.map((kind) => cluster.list(kind, namespace)));
  return {
    before: listings.flatMap(({ before }) => before),
    after: listings.flatMap(({ after }) => after),
    isComplete: listings.every(({ isComplete }) => isComplete),
  };
}
