import type { ClusterSource } from "../../cluster/cluster-source.js";
import { failedWith } from "../../cluster/request-failure.js";
import { messageOf } from "../../object/errors.js";
import { groupOf, refOf } from "../../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../../object/json.js";
import type { SyncStep } from "../../report/sync-report.js";
import { findOwner, type OwnerKind, ownerResource, parseOwnerName } from "../tools/find-owner.js";
import { HELM_RELEASE } from "../tools/flux-helm-release.js";
import { KUSTOMIZATION } from "../tools/flux-kustomization.js";
import type { Keeper } from "./keeper.js";
import type { Job } from "./plan.js";

const APPLICATION: OwnerKind = { group: "argoproj.io", kind: "Application", versions: ["v1alpha1"] };
const ATTEMPTS = 3;

function kindOf({ tool, name = "" }: Keeper): OwnerKind {
  if (tool === "argocd") return APPLICATION;
  return /^(?:hr|helmreleases?)\//i.test(name) ? HELM_RELEASE : KUSTOMIZATION;
}

/** @throws KubedeltaError when it does not exist or cannot be read. */
export function readOwner(keeper: Keeper, cluster: ClusterSource): Promise<JsonObject> {
  const { tool, name = "" } = keeper;
  const parsed = parseOwnerName(tool === "flux" ? name.slice(name.indexOf("/") + 1) : name) ?? { name };
  return findOwner(cluster, kindOf(keeper), parsed, tool === "flux" ? ["flux-system"] : ["argocd", "openshift-gitops"]);
}

/** Why the owner cannot be asked now. `jobs` are all of its jobs, those that are left too. */
export function whyNotAsk(owner: JsonObject, jobs: readonly Job[]): string | undefined {
  if (owner.kind === APPLICATION.kind) {
    const isBusy =
      owner.operation ||
      ["Running", "Terminating"].includes(digString(owner, "status", "operationState", "phase") ?? "");
    return isBusy ? "its Application has an operation running" : undefined;
  }
  if (dig(owner, "spec", "suspend") === true) return `its ${owner.kind} is suspended`;
  // Flux cannot be asked for only some objects.
  const withheld = jobs.some(
    ({ step }) => step.outcome === "left" && (step.action === "delete" || step.action === "recreate"),
  );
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
      const steps = jobs.map(({ step }) => step).filter(({ outcome }) => outcome === "planned");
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
