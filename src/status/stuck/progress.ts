import { type KindRef, kindKey } from "../../object/identity.js";
import { dig, isNumber } from "../../object/json.js";
import { DAEMON_SET, JOB } from "../../object/kinds.js";
import { instantOf, statusTime } from "../ages.js";
import { type Item, WORKLOAD_KINDS } from "../inventory.js";
import { conditionOf, type StatedCondition } from "./obstacle.js";

/** The workloads whose pods are meant to stay. */
export const SERVING_KINDS: readonly KindRef[] = [...WORKLOAD_KINDS, DAEMON_SET];
export const ROLLOUT_KINDS: readonly KindRef[] = [...SERVING_KINDS, JOB];

const ROLLOUT_KEYS = new Set(ROLLOUT_KINDS.map(kindKey));

export interface PodCounts {
  readonly wanted: number;
  readonly created: number;
  readonly updated: number;
  readonly ready: number;
}

export function rollsOut(item: Item): boolean {
  return ROLLOUT_KEYS.has(item.kindKey);
}

export function numberAt({ object }: Item, ...keys: string[]): number | undefined {
  const value = dig(object, ...keys);
  return isNumber(value) ? Number(value) : undefined;
}

export function podCountsOf(workload: Item): PodCounts {
  const count = (field: string): number => numberAt(workload, "status", field) ?? 0;
  if (workload.kind === DAEMON_SET.kind) {
    return {
      wanted: count("desiredNumberScheduled"),
      created: count("currentNumberScheduled"),
      updated: count("updatedNumberScheduled"),
      ready: Math.max(count("numberReady"), count("numberAvailable")),
    };
  }
  if (workload.kind === JOB.kind) {
    const left = (numberAt(workload, "spec", "completions") ?? Infinity) - count("succeeded");
    const wanted = Math.min(numberAt(workload, "spec", "parallelism") ?? 1, left);
    return { wanted, created: count("active"), updated: count("active"), ready: count("ready") };
  }
  return {
    wanted: numberAt(workload, "spec", "replicas") ?? 1,
    created: count("replicas"),
    updated: count("updatedReplicas"),
    ready: Math.max(count("readyReplicas"), count("availableReplicas")),
  };
}

/** The condition by which a Deployment or a Job says that its controller has stopped waiting. */
export function surrenderOf(workload: Item): StatedCondition | undefined {
  if (workload.kind === JOB.kind) {
    const failed = conditionOf(workload, "Failed");
    return failed?.status === "True" ? failed : undefined;
  }
  const progressing = conditionOf(workload, "Progressing");
  return progressing?.reason === "ProgressDeadlineExceeded" ? progressing : undefined;
}

/** Whether the workload's own status leaves room for a fault, so that its pods are worth reading. */
export function isUnfinished(item: Item): boolean {
  if (!rollsOut(item)) return false;
  if (surrenderOf(item)) return true;
  const { wanted, created, updated, ready } = podCountsOf(item);
  if (item.kind === JOB.kind) return conditionOf(item, "Complete")?.status !== "True" && ready < wanted;
  return wanted > 0 && (ready < Math.max(wanted, created) || updated < wanted);
}

/** Since when a workload without a ready pod has had none. */
export function downSince(workload: Item): number {
  const available = conditionOf(workload, "Available");
  return (available?.status === "False" ? instantOf(available.changed) : undefined) ?? statusTime(workload);
}
