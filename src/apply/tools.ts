import { digString, type JsonObject } from "../object/json.js";
import type { ToolName } from "../report/diff-report.js";

const BY_MANAGER: readonly (readonly [RegExp, ToolName])[] = [
  [/^helm$/, "helm"],
  [/^argocd-(?:application-)?controller$/, "argocd"],
  [/^(?:kustomize|helm)-controller$/, "flux"],
  [/^pulumi-kubernetes(?:-.+)?$/, "pulumi"],
];

/** The tool that deploys an object: by its deploying manager, or where it has none, by the marks that tools leave. */
export function toolOf(
  deployer: { readonly manager: string } | undefined,
  live: JsonObject | undefined,
): ToolName | undefined {
  if (deployer) return BY_MANAGER.find(([name]) => name.test(deployer.manager))?.[1] ?? "kubectl";
  const has = (field: string, key: string): boolean => digString(live, "metadata", field, key) !== undefined;
  if (has("labels", "kustomize.toolkit.fluxcd.io/name") || has("labels", "helm.toolkit.fluxcd.io/name")) return "flux";
  if (has("annotations", "argocd.argoproj.io/tracking-id")) return "argocd";
  return has("annotations", "meta.helm.sh/release-name") ? "helm" : undefined;
}
