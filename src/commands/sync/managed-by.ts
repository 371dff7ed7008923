import { ownersOf } from "../../apiserver/merge/owners.js";
import { deployerOf } from "../../apply/choose.js";
import { toolOf } from "../../apply/tools.js";
import type { SurveyOptions } from "../../engine/survey.js";
import { groupOf, refOf } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import type { ToolName } from "../../report/diff-report.js";
import { HELM_GROUP, KUSTOMIZE_GROUP, labelledOwner } from "../../tools/flux/model/owner.js";
import { releaseOf } from "../../tools/helm/model/release.js";

/** The tool, other than kubectl, that keeps an object. Sync does not write beside it. */
export interface ManagedBy {
  readonly tool: Exclude<ToolName, "kubectl">;
  /** Its Application, Flux object or release, as `--argocd-app`, `--flux` or `NAMESPACE/NAME` would name it. */
  readonly name: string | undefined;
}

export function managedByInFlags({
  argocdApp,
  flux,
  release,
  namespace,
  applier,
}: SurveyOptions): ManagedBy | undefined {
  if (argocdApp !== undefined) return { tool: "argocd", name: argocdApp };
  if (flux !== undefined) return { tool: "flux", name: flux };
  if (release !== undefined && (applier ?? "helm") === "helm")
    return { tool: "helm", name: `${namespace ?? ""}/${release}` };
  return applier === undefined || applier === "kubectl" ? undefined : { tool: applier, name: undefined };
}

/** By the live object alone, so that no flag can talk sync into being a second writer. */
export function managedByOf(live: JsonObject, manifest: JsonObject): ManagedBy | undefined {
  const [kustomization, helmRelease] = [labelledOwner(live, KUSTOMIZE_GROUP), labelledOwner(live, HELM_GROUP)];
  if (kustomization) return { tool: "flux", name: `Kustomization/${kustomization}` };
  if (helmRelease) return { tool: "flux", name: `HelmRelease/${helmRelease}` };
  const application = trackingApplication(live);
  if (application) return { tool: "argocd", name: application };
  const release = releaseOf(live);
  if (release) return { tool: "helm", name: `${release.namespace}/${release.name}` };
  // A kubectl apply on top makes kubectl the deployer, but the controller has not let go of the object for that.
  const controller = ownersOf(live)
    .map(({ manager, subresource }) => !subresource && toolOf({ manager }, undefined))
    .find((tool) => tool === "argocd" || tool === "flux");
  const tool = controller ?? toolOf(deployerOf(live, manifest), undefined);
  if (!tool || tool === "kubectl") return undefined;
  const label = tool === "argocd" ? digString(live, "metadata", "labels", "app.kubernetes.io/instance") : undefined;
  return { tool, name: label?.replace("_", "/") };
}

/** The annotation names the object too, so that a copy which an operator made of it does not count. */
function trackingApplication(live: JsonObject): string | undefined {
  const { apiVersion, kind, name } = refOf(live);
  const [, application, type, objectName] =
    /^([^:]+):([^:]*):[^/]*\/(.*)$/.exec(
      digString(live, "metadata", "annotations", "argocd.argoproj.io/tracking-id") ?? "",
    ) ?? [];
  return type === `${groupOf(apiVersion)}/${kind}` && objectName === name ? application?.replace("_", "/") : undefined;
}
