import type { Rollout } from "../../apply/rollout.js";
import type { Subject } from "../../diff/live-state.js";
import { groupBy } from "../../object/collections.js";
import type { JsonObject } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import { livesOf, type OwnerKind, ownerResource, parseOwnerName } from "../common/find-owner.js";
import { releaseOf, whyHook } from "../helm/model/release.js";
import type { ToolContext } from "../tool.js";
import { driftIgnoreRules, HELM_MANAGER, type HelmRelease, planHelmRelease } from "./model/helm-release.js";
import { detectedKustomizationRollout } from "./model/kustomization.js";
import { HELM_GROUP, identityOf, KUSTOMIZE_GROUP, labelledOwner } from "./model/owner.js";
import { HELM_RELEASE, helmReleaseWarnings, readHelmRelease } from "./read-helm-release.js";
import { accountsOf, KUSTOMIZATION, readKustomization } from "./read-kustomization.js";

/** Flux without `--flux`. Each object's labels name its owner, which is read if it can be. Nothing is deleted. */
export async function detectedFluxRollout(
  subjects: readonly Subject[],
  { source, manifests }: ToolContext,
): Promise<Rollout> {
  const lives = livesOf(subjects);
  const labels = new Set(lives.flatMap((live) => labelledOwner(live, KUSTOMIZE_GROUP) ?? []));
  const kustomizations = await Promise.all(
    [...labels].map(async (label) => {
      const owner = await readLabelled(KUSTOMIZATION, label, source);
      return [label, owner && (await readKustomization(owner, source))] as const;
    }),
  );
  const kustomize = detectedKustomizationRollout(new Map(kustomizations), accountsOf(manifests));

  const releases = new Map<string | undefined, HelmRelease>();
  const warnings = [...(kustomize.warnings ?? [])];
  for (const [label, objects] of groupBy(lives, (live) => labelledOwner(live, HELM_GROUP))) {
    if (label === undefined) continue;
    const owner = await readLabelled(HELM_RELEASE, label, source);
    if (!owner)
      warnings.push(
        `HelmRelease ${label} cannot be read: what its post-renderers or commonMetadata set may show as a change.`,
      );
    releases.set(label, await readHelmRelease(owner ?? standIn(label, objects), subjects, source));
  }
  const all = [...releases.values()];
  const [sole, ...others] = [...kustomizations.map(([, one]) => one), ...all];
  return {
    // Among several owners, nothing says whose a new object is.
    identity: sole && others.length === 0 ? identityOf(sole.object) : undefined,
    plan(candidate) {
      const { live, detected } = candidate;
      const own = releases.get(labelledOwner(live, HELM_GROUP));
      const byHelm = detected.manager === HELM_MANAGER || (own !== undefined && !labelledOwner(live, KUSTOMIZE_GROUP));
      if (!byHelm) return kustomize.plan(candidate);
      const release = own ?? (all.length === 1 ? all[0] : undefined);
      if (release) return planHelmRelease(candidate, release);
      return { does: "unchecked", reason: "its HelmRelease is not known: name it with --flux" };
    },
    ...(all.length > 0 && labels.size === 0 && { whyHook }),
    ignoreRules: [...(kustomize.ignoreRules ?? []), ...all.flatMap(({ object }) => driftIgnoreRules(object))],
    warnings: [...warnings, ...all.flatMap(helmReleaseWarnings)],
  };
}

async function readLabelled(kind: OwnerKind, label: string, source: LiveSource): Promise<JsonObject | undefined> {
  const name = parseOwnerName(label);
  const resource = await ownerResource(source, kind);
  const [lookup] = name && resource.state === "found" ? await source.get(resource.value, [name]) : [];
  return lookup?.state === "found" ? lookup.value : undefined;
}

/** A HelmRelease as far as its objects show it. */
function standIn(label: string, objects: readonly JsonObject[]): JsonObject {
  const [namespace = "", name = ""] = label.split("/");
  const release = objects.map(releaseOf).find(Boolean);
  const spec: JsonObject = release ? { releaseName: release.name, targetNamespace: release.namespace } : {};
  return { apiVersion: `${HELM_GROUP}/v2`, kind: HELM_RELEASE.kind, metadata: { namespace, name }, spec };
}
