import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { failedWith } from "../../live/cluster/request-failure.js";
import { withoutBookkeeping } from "../../object/bookkeeping.js";
import { groupBy } from "../../object/collections.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { describeRef, objectKey, refOf } from "../../object/identity.js";
import { dig, type Json, type JsonObject, jsonEqual, withValue } from "../../object/json.js";
import { ABSENT } from "../../object/live-source.js";
import type { SyncStep } from "../../report/sync-report.js";
import { APPLICATION, ARGOCD_NAMESPACES } from "../../tools/argocd/read.js";
import { findOwner, type OwnerKind, ownerResource, parseOwnerName } from "../../tools/common/find-owner.js";
import { FLUX_NAMESPACE, parseFluxOwner } from "../../tools/flux/read.js";
import { consultArgocd } from "./ask-argocd.js";
import { consultFlux } from "./ask-flux.js";
import type { ManagedBy } from "./managed-by.js";
import { type Consultation, type Occasion, type OwnerRequest, refusal } from "./owner-request.js";
import { isPlanned, leave, type SyncTask } from "./task.js";

type Answer = Pick<SyncStep, "outcome" | "reason" | "command">;

const ATTEMPTS = 3;

function kindOf({ tool, name = "" }: ManagedBy): OwnerKind {
  return tool === "argocd" ? APPLICATION : parseFluxOwner(name).kind;
}

/** @throws KubedeltaError when it does not exist or cannot be read. */
async function readOwner(managedBy: ManagedBy, cluster: ClusterSource): Promise<JsonObject> {
  const { tool, name = "" } = managedBy;
  return tool === "argocd"
    ? findOwner(cluster, APPLICATION, parseOwnerName(name) ?? { name }, ARGOCD_NAMESPACES)
    : findOwner(cluster, kindOf(managedBy), parseFluxOwner(name).name, [FLUX_NAMESPACE]);
}

/** The tasks that Argo CD or Flux must do, by their owner. */
export function byOwner(tasks: readonly SyncTask[]): { managedBy: ManagedBy; tasks: SyncTask[] }[] {
  const groups = groupBy(tasks, ({ managedBy, step }) =>
    step.owner ? objectKey(step.owner) : `${managedBy?.tool} ${managedBy?.name}`,
  );
  return [...groups.values()].flatMap((group) => {
    const [{ managedBy }] = group;
    const canBeAsked = managedBy?.name !== undefined && (managedBy.tool === "argocd" || managedBy.tool === "flux");
    return canBeAsked ? { managedBy, tasks: group } : [];
  });
}

/** Names each owner and its request in the plan, and leaves the steps that it cannot be asked for. */
export async function consultOwners(
  all: readonly SyncTask[],
  cluster: ClusterSource,
  occasion: Occasion,
): Promise<void> {
  const owners = new Map<ManagedBy, JsonObject>();
  for (const { managedBy, tasks } of byOwner(all)) {
    try {
      const owner = await readOwner(managedBy, cluster);
      owners.set(managedBy, owner);
      for (const task of tasks) task.step = { ...task.step, owner: refOf(owner) };
    } catch (error) {
      for (const task of tasks.filter(isPlanned)) leave(task, { reason: messageOf(error) });
    }
  }
  // Flags and labels may name one owner in two ways, so the groups are made again.
  for (const { managedBy, tasks } of byOwner(all)) {
    const owner = owners.get(managedBy);
    if (owner && tasks.some(isPlanned)) enterInPlan(await consult(owner, tasks, occasion, cluster), tasks);
  }
}

function enterInPlan({ left, request }: Consultation, tasks: readonly SyncTask[]): void {
  for (const [task, why] of left) leave(task, why);
  for (const task of tasks.filter(isPlanned)) {
    task.request = request;
    if (request?.remark) task.step = { ...task.step, reason: request.remark };
  }
}

/** `tasks` are all of the owner's tasks, those that are left too. */
async function consult(
  owner: JsonObject,
  tasks: readonly SyncTask[],
  occasion: Occasion,
  cluster: ClusterSource,
): Promise<Consultation> {
  const planned = tasks.filter(isPlanned);
  if (dig(owner, "metadata", "deletionTimestamp"))
    return refusal(planned, { reason: `its ${owner.kind} is being deleted` });
  const { left, request } =
    owner.kind === APPLICATION.kind
      ? await consultArgocd(owner, planned, occasion, cluster)
      : consultFlux(owner, tasks, occasion);
  const basis = { uid: dig(owner, "metadata", "uid"), spec: owner.spec, ...request?.basis };
  return { left, request: request && { ...request, basis } };
}

/** Makes the request that the plan showed, if all that it stands on still holds. An owner applies its own source. */
export async function askOwner(
  managedBy: ManagedBy,
  tasks: readonly SyncTask[],
  cluster: ClusterSource,
): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ask(managedBy, tasks, cluster);
    } catch (error) {
      // Controllers rewrite the status often.
      if (!failedWith(error, 409) || attempt === ATTEMPTS) return { outcome: "failed", reason: messageOf(error) };
    }
  }
}

async function ask(managedBy: ManagedBy, tasks: readonly SyncTask[], cluster: ClusterSource): Promise<Answer> {
  const planned = tasks.find(isPlanned)?.request;
  if (!planned) throw new KubedeltaError("the plan holds no request to its owner");
  await requireUnchangedObjects(tasks.filter(isPlanned), cluster);
  const resource = await ownerResource(cluster, kindOf(managedBy));
  if (resource.state !== "found") throw new KubedeltaError("its owner's kind is gone");
  const owner = await readOwner(managedBy, cluster);
  const { left, request } = await consult(owner, tasks, planned.occasion, cluster);
  const [why] = left.values();
  if (why || !request) return { outcome: "left", ...why };
  requireSameBasis(planned, request, owner);
  await cluster.write(resource.value, refOf(owner), {
    method: "PATCH",
    contentType: "application/merge-patch+json",
    query: { fieldManager: "kubedelta" },
    // So that the owner is still the one that was just checked.
    body: withValue(request.patch, ["metadata", "resourceVersion"], dig(owner, "metadata", "resourceVersion")),
  });
  return { outcome: "requested" };
}

function requireSameBasis(planned: OwnerRequest, present: OwnerRequest, owner: JsonObject): void {
  const part = Object.keys(planned.basis).find((name) => !jsonEqual(planned.basis[name], present.basis[name]));
  if (part) throw new KubedeltaError(`the ${part} of ${describeRef(refOf(owner))} has changed since the plan`);
}

/** The owner's write has no precondition, so it would overwrite an edit that the plan did not show. */
async function requireUnchangedObjects(tasks: readonly SyncTask[], cluster: ClusterSource): Promise<void> {
  for (const group of groupBy(tasks, ({ resource }) => `${resource.apiVersion}/${resource.kind}`).values()) {
    const refs = group.map(({ step }) => step);
    const lookups = await cluster.get(group[0].resource, refs);
    for (const [index, { step, live }] of group.entries()) {
      const lookup = lookups[index] ?? ABSENT;
      if (lookup.state === "unreadable")
        throw new KubedeltaError(`${describeRef(step)} cannot be read again: ${lookup.reason}`);
      const present = lookup.state === "found" ? lookup.value : undefined;
      if (!jsonEqual(essenceOf(live), essenceOf(present)))
        throw new KubedeltaError(`${describeRef(step)} has changed since the plan`);
    }
  }
}

function essenceOf(object: JsonObject | undefined): Json {
  if (!object) return null;
  const content = withValue(withoutBookkeeping(object), ["status"], undefined);
  return [dig(object, "metadata", "uid") ?? null, content];
}
