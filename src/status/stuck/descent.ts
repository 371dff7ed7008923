import { groupBy } from "../../object/collections.js";
import type { KindRef } from "../../object/identity.js";
import { uidOf } from "../../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../../object/json.js";
import { CLAIM, EVENT, JOB, POD, REPLICA_SET } from "../../object/kinds.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { createdAt, instantOf } from "../ages.js";
import type { Inventory, Item } from "../inventory.js";
import type { FieldRef } from "../rule.js";
import { brief, conditionOf } from "./obstacle.js";
import { ROLLOUT_KINDS } from "./progress.js";

/** The kinds that hold the cause when a workload is stuck. */
export const CAUSE_KINDS: readonly KindRef[] = [REPLICA_SET, POD, CLAIM, EVENT];

const WARNED_KINDS = [POD, CLAIM, REPLICA_SET, ...ROLLOUT_KINDS].map(({ kind }) => kind);

export interface Warning {
  readonly reason: string;
  readonly message: string;
  readonly first: number;
  readonly last: number;
  readonly field: FieldRef;
}

const childrenIn = weaklyMemoized((inventory: Inventory) =>
  groupBy(
    [REPLICA_SET, POD, JOB].flatMap((kind) => inventory.ofKind(kind)),
    controllerUidOf,
  ),
);

const warningsIn = weaklyMemoized((inventory: Inventory) =>
  groupBy(
    inventory.ofKind(EVENT).filter(({ object }) => isWarning(object)),
    ({ object }) => digString(object, "involvedObject", "uid"),
  ),
);

/** Whether an object of `CAUSE_KINDS` may explain a stuck workload. */
export function mayHoldCause(item: Item): boolean {
  const phase = digString(item.object, "status", "phase");
  if (item.kindKey === EVENT.kind) return isWarning(item.object);
  if (item.kindKey === CLAIM.kind) return phase !== "Bound";
  return item.kindKey === POD.kind && phase !== "Succeeded" && conditionOf(item, "Ready")?.status !== "True";
}

export function isWarning(event: JsonObject): boolean {
  return event.type === "Warning" && WARNED_KINDS.includes(digString(event, "involvedObject", "kind") ?? "");
}

function controllerUidOf({ object }: Item): string | undefined {
  const owners = digList(object, "metadata", "ownerReferences");
  return digString(owners.find((owner) => dig(owner, "controller") === true) ?? owners[0], "uid");
}

function childrenOf({ object }: Item, inventory: Inventory): readonly Item[] {
  return childrenIn(inventory).get(uidOf(object)) ?? [];
}

/** The other Jobs of the same CronJob. */
export function otherRunsOf(item: Item, inventory: Inventory): Item[] {
  const children = childrenIn(inventory).get(controllerUidOf(item) ?? "") ?? [];
  const isRun = digList(item.object, "metadata", "ownerReferences").some((owner) => dig(owner, "kind") === "CronJob");
  return isRun ? children.filter((child) => child !== item) : [];
}

/** What makes a workload's current pods: a Deployment's newest ReplicaSet, or else the workload itself. */
export function podOwnerOf(workload: Item, inventory: Inventory): Item {
  if (workload.kind !== "Deployment") return workload;
  const revisionOf = ({ object }: Item): number =>
    Number(digString(object, "metadata", "annotations", "deployment.kubernetes.io/revision") ?? 0);
  const sets = replicaSetsOf(workload, inventory);
  sets.sort((a, b) => revisionOf(b) - revisionOf(a) || createdAt(b) - createdAt(a));
  return sets[0] ?? workload;
}

export function replicaSetsOf(workload: Item, inventory: Inventory): Item[] {
  return childrenOf(workload, inventory).filter(({ kind }) => kind === REPLICA_SET.kind);
}

/** Whether a StatefulSet's template has changed since it made this pod. */
export function hasEarlierTemplate(pod: Item, { object }: Item): boolean {
  const revision = digString(pod.object, "metadata", "labels", "controller-revision-hash");
  const update = digString(object, "status", "updateRevision");
  if (!revision || !update || revision === update) return false;
  // Below a partition, a pod is meant to keep the current revision.
  const isCurrent = revision === digString(object, "status", "currentRevision");
  return !isCurrent || !dig(object, "spec", "updateStrategy", "rollingUpdate", "partition");
}

export function podsOf(owner: Item, inventory: Inventory): Item[] {
  return childrenOf(owner, inventory).filter(({ kind }) => kind === POD.kind);
}

/** The Warning events about an object, the latest first. */
export function warningsOf({ object }: Item, inventory: Inventory): Warning[] {
  const events = warningsIn(inventory).get(uidOf(object)) ?? [];
  return events.map(warningOf).sort((a, b) => b.last - a.last);
}

function warningOf(event: Item): Warning {
  const { object } = event;
  const first = instantOf(object.firstTimestamp) ?? instantOf(object.eventTime) ?? createdAt(event);
  return {
    reason: digString(object, "reason") ?? "",
    message: brief(digString(object, "message")?.replace("(combined from similar events): ", "")),
    first,
    last: instantOf(dig(object, "series", "lastObservedTime")) ?? instantOf(object.lastTimestamp) ?? first,
    field: { item: event, path: ["message"] },
  };
}
