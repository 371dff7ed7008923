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
import { isPlanned, type Job, leave } from "./job.js";
import type { Keeper } from "./keeper.js";
import { type Consultation, type Occasion, type OwnerRequest, refusal } from "./owner-request.js";

type Answer = Pick<SyncStep, "outcome" | "reason" | "command">;

const ATTEMPTS = 3;

function kindOf({ tool, name = "" }: Keeper): OwnerKind {
  return tool === "argocd" ? APPLICATION : parseFluxOwner(name).kind;
}

/** @throws KubedeltaError when it does not exist or cannot be read. */
async function readOwner(keeper: Keeper, cluster: ClusterSource): Promise<JsonObject> {
  const { tool, name = "" } = keeper;
  return tool === "argocd"
    ? findOwner(cluster, APPLICATION, parseOwnerName(name) ?? { name }, ARGOCD_NAMESPACES)
    : findOwner(cluster, kindOf(keeper), parseFluxOwner(name).name, [FLUX_NAMESPACE]);
}

/** The jobs that Argo CD or Flux must do, by their owner. */
export function byOwner(jobs: readonly Job[]): { keeper: Keeper; jobs: Job[] }[] {
  const groups = groupBy(jobs, ({ keeper, step }) =>
    step.owner ? objectKey(step.owner) : `${keeper?.tool} ${keeper?.name}`,
  );
  return [...groups.values()].flatMap((group) => {
    const [{ keeper }] = group;
    const canBeAsked = keeper?.name !== undefined && (keeper.tool === "argocd" || keeper.tool === "flux");
    return canBeAsked ? { keeper, jobs: group } : [];
  });
}

/** Names each owner and its request in the plan, and leaves the steps that it cannot be asked for. */
export async function consultOwners(all: readonly Job[], cluster: ClusterSource, occasion: Occasion): Promise<void> {
  const owners = new Map<Keeper, JsonObject>();
  for (const { keeper, jobs } of byOwner(all)) {
    try {
      const owner = await readOwner(keeper, cluster);
      owners.set(keeper, owner);
      for (const job of jobs) job.step = { ...job.step, owner: refOf(owner) };
    } catch (error) {
      for (const job of jobs.filter(isPlanned)) leave(job, { reason: messageOf(error) });
    }
  }
  // Flags and labels may name one owner in two ways, so the groups are made again.
  for (const { keeper, jobs } of byOwner(all)) {
    const owner = owners.get(keeper);
    if (owner && jobs.some(isPlanned)) enterInPlan(await consult(owner, jobs, occasion, cluster), jobs);
  }
}

function enterInPlan({ excuses, request }: Consultation, jobs: readonly Job[]): void {
  for (const [job, excuse] of excuses) leave(job, excuse);
  for (const job of jobs.filter(isPlanned)) {
    job.request = request;
    if (request?.remark) job.step = { ...job.step, reason: request.remark };
  }
}

/** `jobs` are all of the owner's jobs, those that are left too. */
async function consult(
  owner: JsonObject,
  jobs: readonly Job[],
  occasion: Occasion,
  cluster: ClusterSource,
): Promise<Consultation> {
  const planned = jobs.filter(isPlanned);
  if (dig(owner, "metadata", "deletionTimestamp"))
    return refusal(planned, { reason: `its ${owner.kind} is being deleted` });
  const { excuses, request } =
    owner.kind === APPLICATION.kind
      ? await consultArgocd(owner, planned, occasion, cluster)
      : consultFlux(owner, jobs, occasion);
  const basis = { uid: dig(owner, "metadata", "uid"), spec: owner.spec, ...request?.basis };
  return { excuses, request: request && { ...request, basis } };
}

/** Makes the request that the plan showed, if all that it stands on still holds. An owner applies its own source. */
export async function askOwner(keeper: Keeper, jobs: readonly Job[], cluster: ClusterSource): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ask(keeper, jobs, cluster);
    } catch (error) {
      // Controllers rewrite the status often.
      if (!failedWith(error, 409) || attempt === ATTEMPTS) return { outcome: "failed", reason: messageOf(error) };
    }
  }
}

async function ask(keeper: Keeper, jobs: readonly Job[], cluster: ClusterSource): Promise<Answer> {
  const planned = jobs.find(isPlanned)?.request;
  if (!planned) throw new KubedeltaError("the plan holds no request to its owner");
  await requireUnchangedObjects(jobs.filter(isPlanned), cluster);
  const resource = await ownerResource(cluster, kindOf(keeper));
  if (resource.state !== "found") throw new KubedeltaError("its owner's kind is gone");
  const owner = await readOwner(keeper, cluster);
  const { excuses, request } = await consult(owner, jobs, planned.occasion, cluster);
  const [excuse] = excuses.values();
  if (excuse || !request) return { outcome: "left", ...excuse };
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
async function requireUnchangedObjects(jobs: readonly Job[], cluster: ClusterSource): Promise<void> {
  for (const group of groupBy(jobs, ({ resource }) => `${resource.apiVersion}/${resource.kind}`).values()) {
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
