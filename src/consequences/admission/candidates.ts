// The workloads whose Pods an apply may have refused.

import { groupBy, uniqueBy } from "../../object/collections.js";
import { kindKey, type ObjectRef, objectKey, refOf, sameKind } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { POD } from "../../object/kinds.js";
import { type ObjectChange, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import { controllerOf } from "../owners.js";
import { isOver } from "../rollouts.js";
import { listWorkloads, templatePathOf, WORKLOADS } from "../workloads.js";
import { type Demand, demandOf } from "./demand.js";
import type { RuleChange } from "./rule-changes.js";

export interface Candidate {
  /** For a Pod that an operator made, its owner. */
  readonly ref: ObjectRef;
  readonly before: JsonObject | undefined;
  readonly after: JsonObject;
  readonly change?: ObjectChange | undefined;
  /** Absent where the apply has none of its Pods created. */
  readonly demand?: Demand | undefined;
}

/** Their Pods are made from a template that is judged in their place, or by a kubelet. */
const KNOWN_OWNERS = new Set([...WORKLOADS.map(kindKey), "Node"]);

/** By namespace: those whose template or count changes, and those under a rule that changes. */
export async function candidatesOf(
  cluster: Cluster,
  ruleChanges: readonly RuleChange[],
): Promise<Map<string, Candidate[]>> {
  const changed = cluster.changesOf(...WORKLOADS).flatMap((change) => changedCandidate(change) ?? []);
  const reached = new Set(ruleChanges.map(({ namespace }) => namespace));
  const scopes = reached.has(undefined) ? [undefined] : [...reached];
  const listings = await Promise.all(scopes.map((scope) => listWorkloads(cluster, scope, WORKLOADS)));
  const standing = listings.flatMap(({ after }) => after).flatMap((one) => standingCandidate(one, cluster) ?? []);
  const all = uniqueBy([...changed, ...standing], ({ ref }) => objectKey(ref));
  const lasting = all.filter(({ after }) => !cluster.deletionOf(refOf(after)));
  return groupBy(lasting, ({ ref }) => ref.namespace ?? "");
}

function changedCandidate(change: ObjectChange): Candidate | undefined {
  const { ref, before, after } = change;
  // A Pod of the input has been through admission itself.
  if (!after || sameKind(ref, POD) || (change.action === "update" && isOver(after))) return undefined;
  const demand = demandOf(change);
  return demand || touches(change, templatePathOf(ref)) ? { ref, before, after, change, demand } : undefined;
}

function standingCandidate(workload: JsonObject, cluster: Cluster): Candidate | undefined {
  const ref = refOf(workload);
  const owner = controllerOf(workload);
  if (isOver(workload) || cluster.isUnpredicted(ref) || (owner && KNOWN_OWNERS.has(kindKey(owner)))) return undefined;
  const change = cluster.changeOf(ref);
  const named = owner && sameKind(ref, POD) ? owner : ref;
  return { ref: named, before: change ? change.before : workload, after: workload };
}
