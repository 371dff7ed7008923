import { isSuspended } from "../../appliers/flux/owner.js";
import type { ClusterSource } from "../../cluster/cluster-source.js";
import { failedWith } from "../../cluster/request-failure.js";
import { groupBy } from "../../object/collections.js";
import { messageOf } from "../../object/errors.js";
import { groupOf, objectKey, refOf } from "../../object/identity.js";
import { digList, digString, type JsonObject } from "../../object/json.js";
import type { SyncStep } from "../../report/sync-report.js";
import { APPLICATION, ARGOCD_NAMESPACES } from "../tools/argocd.js";
import { findOwner, type OwnerKind, ownerResource, parseOwnerName } from "../tools/find-owner.js";
import { FLUX_NAMESPACE, parseFluxOwner } from "../tools/flux.js";
import { HELM_RELEASE } from "../tools/flux-helm-release.js";
import { isDestructive, isPlanned, type Job, leave } from "./job.js";
import type { Keeper } from "./keeper.js";
import type { Occasion } from "./owner-request.js";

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

/** Names each owner in the plan, and leaves the steps of one that cannot be asked. */
export async function consultOwners(all: readonly Job[], cluster: ClusterSource, _occasion: Occasion): Promise<void> {
  /** An owner, or why it cannot be read. */
  const owners = new Map<Keeper, JsonObject | string>();
  for (const { keeper, jobs } of byOwner(all)) {
    const owner = await readOwner(keeper, cluster).catch(messageOf);
    owners.set(keeper, owner);
    if (typeof owner === "object") for (const job of jobs) job.step = { ...job.step, owner: refOf(owner) };
  }
  // Flags and labels may name one owner in two ways, so the groups are made again.
  for (const { keeper, jobs } of byOwner(all)) {
    const owner = owners.get(keeper);
    const reason = typeof owner === "object" ? whyNotAsk(owner, jobs) : owner;
    if (reason) for (const job of jobs.filter(isPlanned)) leave(job, { reason });
  }
}

/** Why the owner cannot be asked now. `jobs` are all of its jobs, those that are left too. */
function whyNotAsk(owner: JsonObject, jobs: readonly Job[]): string | undefined {
  if (owner.kind === APPLICATION.kind) {
    const isBusy =
      owner.operation ||
      ["Running", "Terminating"].includes(digString(owner, "status", "operationState", "phase") ?? "");
    return isBusy ? "its Application has an operation running" : undefined;
  }
  if (isSuspended(owner)) return `its ${owner.kind} is suspended`;
  // Flux cannot be asked for only some objects.
  const withheld = jobs.some((job) => job.step.outcome === "left" && isDestructive(job));
  return withheld ? `its ${owner.kind} would also delete what sync may not` : undefined;
}

/** Asks Argo CD to sync just these objects, or Flux to reconcile. Each applies its own source, not our input. */
export async function askOwner(
  keeper: Keeper,
  jobs: readonly Job[],
  cluster: ClusterSource,
): Promise<Pick<SyncStep, "outcome" | "reason">> {
  for (let attempt = 1; ; attempt++) {
    try {
      const [owner, resource] = [await readOwner(keeper, cluster), await ownerResource(cluster, kindOf(keeper))];
      const reason = whyNotAsk(owner, jobs);
      if (reason || resource.state !== "found")
        return { outcome: "left", reason: reason ?? "its owner's kind is gone" };
      const steps = jobs.filter(isPlanned).map(({ step }) => step);
      const body =
        keeper.tool === "argocd"
          ? syncOperation(owner, steps)
          : { metadata: { annotations: { "reconcile.fluxcd.io/requestedAt": new Date().toISOString() } } };
      await cluster.write(resource.value, refOf(owner), {
        method: "PATCH",
        contentType: "application/merge-patch+json",
        query: { fieldManager: "kubedelta" },
        body,
      });
      const ignoresDrift =
        owner.kind === HELM_RELEASE.kind && digString(owner, "spec", "driftDetection", "mode") !== "enabled";
      return {
        outcome: "requested",
        ...(ignoresDrift && { reason: "without spec.driftDetection.mode: enabled, it undoes no drift" }),
      };
    } catch (error) {
      // Argo CD rewrites the status often.
      if (!failedWith(error, 409) || attempt === ATTEMPTS) return { outcome: "failed", reason: messageOf(error) };
    }
  }
}

/** The resourceVersion keeps it from replacing an operation that began a moment ago. */
function syncOperation(application: JsonObject, steps: readonly SyncStep[]): JsonObject {
  const resources = steps.map(({ apiVersion, kind, namespace = "", name }) => ({
    group: groupOf(apiVersion),
    kind,
    namespace,
    name,
  }));
  const sync = {
    resources,
    prune: steps.some(({ action }) => action === "delete"),
    syncOptions: digList(application, "spec", "syncPolicy", "syncOptions"),
  };
  return {
    metadata: { resourceVersion: digString(application, "metadata", "resourceVersion") ?? "" },
    operation: { initiatedBy: { username: "kubedelta" }, sync },
  };
}
