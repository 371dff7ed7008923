import { type JsonObject, withValue } from "../../object/json.js";
import { whyHook } from "../helm/model/release.js";
import type { OpenedTool, ToolContext } from "../tool.js";
import { driftIgnoreRules, planHelmRelease } from "./model/helm-release.js";
import { renderedKustomizationRollout } from "./model/kustomization.js";
import { HELM_RELEASE, helmReleaseWarnings, readHelmRelease, releaseNameOf } from "./read-helm-release.js";

/** An owner as the repository has it, whose manifests are rendered already. The live owner is not read. */
export function openRendered(owner: JsonObject, { source }: ToolContext): OpenedTool {
  if (owner.kind !== HELM_RELEASE.kind) return { rollout: async () => renderedKustomizationRollout(owner) };
  const postRendered = withValue(owner, ["spec", "postRenderers"], undefined);
  return {
    namespace: releaseNameOf(owner).namespace,
    async rollout(subjects) {
      const helmRelease = await readHelmRelease(postRendered, subjects, source);
      return {
        plan: (candidate) => planHelmRelease(candidate, helmRelease),
        whyHook,
        ignoreRules: driftIgnoreRules(owner),
        warnings: helmReleaseWarnings(helmRelease),
      };
    },
  };
}
