// Matches `action.Upgrade` of helm-controller, and the install that it runs for a new release.
import type { Applier } from "../../../apply/applier.js";
import type { Candidate, IgnorableChange, IgnoreRule, Judged, Plan } from "../../../apply/rollout.js";
import { annotationOf, CRD_KIND, type KindRef, labelOf, sameKind } from "../../../object/identity.js";
import { dig, digList, digString, type Json, type JsonObject } from "../../../object/json.js";
import type { SecondOpinion } from "../../../report/diff-report.js";
import { withMarks } from "../../common/model/marks.js";
import { replace } from "../../common/model/writes.js";
import { planHelm } from "../../helm/model/plan.js";
import { type Release, releaseOf, withOwnership } from "../../helm/model/release.js";
import { commonMetadata, fluxOpinion, HELM_GROUP, isOwnedBy, ownerLabels, titleOf } from "./owner.js";
import { ignoreRulesOf, whyTransformed } from "./targets.js";

export const HELM_MANAGER = "helm-controller";

export interface HelmRelease {
  /** With the text of each patch parsed. */
  readonly object: JsonObject;
  readonly release: Release;
  /** The objects of the chart's `crds/` that the cluster has already. */
  readonly existingCrds: readonly JsonObject[];
  isServed(kind: KindRef): boolean;
}

/** Helm's install or upgrade as helm-controller runs it: it forces conflicts, adopts objects and handles `crds/` itself. */
export function planHelmRelease(
  candidate: Candidate,
  { object: owner, release, existingCrds, isServed }: HelmRelease,
): Plan {
  const { source, manifest, live, type } = candidate;
  const upgrades = release.installed.state !== "absent";
  const action = dig(owner, "spec", upgrades ? "upgrade" : "install");
  const crdPolicy = crdPolicyOf(action);
  const adopts = live && dig(action, "disableTakeOwnership") !== true;
  const sent = withMarks(manifest, commonMetadata(owner), ownerLabels(owner));
  const plan = planHelm(
    { ...candidate, source: { object: sent }, manifest: sent, live: adopts ? withOwnership(live, release) : live },
    {
      release,
      manager: HELM_MANAGER,
      serverSide: serverSideOf(action),
      installsServerSide: true,
      forceConflicts: true,
      crds: crdPolicy === "CreateReplace" ? [] : existingCrds,
      isServed,
    },
  );
  if (plan.does !== "apply") return plan;

  // In piped input, only the live object shows that a CRD is from crds/: it has Flux's labels and not Helm's.
  const looksLikeChartCrd = sameKind(type, CRD_KIND) && isOwnedBy(live, owner) && !releaseOf(live);
  if (source.helmRole === "crd" || looksLikeChartCrd) return planCrd(candidate, owner, crdPolicy, plan.applier);
  const transformed = whyPostRendered(manifest, owner);
  if (transformed) return { does: "unchecked", reason: transformed };
  const replaces = upgrades && dig(action, "force") === true && plan.applier.mode === "client-side";
  return replaces ? { ...plan, apply: replace } : plan;
}

/** `action` is `spec.install` or `spec.upgrade`. Undefined leaves the choice to Helm. */
export function serverSideOf(action: Json | undefined): boolean | undefined {
  const mode = dig(action, "serverSideApply");
  if (mode === undefined || mode === "auto") return undefined;
  return mode === true || mode === "enabled";
}

export function crdPolicyOf(action: Json | undefined): string {
  const implied = dig(action, "skipCRDs") === true ? "Skip" : "Create";
  return digString(action, "crds") ?? implied;
}

function whyPostRendered(manifest: JsonObject, owner: JsonObject): string | undefined {
  // A manifest with Flux's labels has been through the post-renderers already.
  if (isOwnedBy(manifest, owner)) return undefined;
  return digList(owner, "spec", "postRenderers")
    .map((renderer) => whyTransformed(manifest, dig(renderer, "kustomize"), titleOf(owner)))
    .find(Boolean);
}

function planCrd({ manifest, live }: Candidate, owner: JsonObject, policy: string, applier: Applier): Plan {
  if (policy === "Skip" || (live && policy !== "CreateReplace")) {
    return { does: "nothing", reason: `${titleOf(owner)} leaves crds/ as it is (crds: ${policy})` };
  }
  const marked = withMarks(manifest, ownerLabels(owner));
  return { does: "apply", manifest: marked, applier, ...(applier.mode === "client-side" && { apply: replace }) };
}

/** They cover drift alone. A new value in the chart is a change wherever it lies. */
export function driftIgnoreRules(owner: JsonObject): IgnoreRule[] {
  const key = `${HELM_GROUP}/driftDetection`;
  const caveat = "though the next upgrade overwrites it";
  const rules: IgnoreRule[] = [
    ...ignoreRulesOf(
      digList(owner, "spec", "driftDetection", "ignore"),
      (pointer) => `${titleOf(owner)} ignores drift in ${pointer || "this object"}, ${caveat}`,
    ),
    {
      reason: `Flux ignores its drift (${key}: disabled), ${caveat}`,
      ignores: ({ predicted }) => [labelOf(predicted, key), annotationOf(predicted, key)].includes("disabled"),
    },
  ];
  const isDrift = ({ predicted, managers }: IgnorableChange): boolean =>
    isOwnedBy(predicted, owner) && managers.length > 0 && !managers.includes(HELM_MANAGER);
  return rules.map(({ reason, ignores }) => ({ reason, ignores: (change) => isDrift(change) && ignores(change) }));
}

export function helmReleaseOpinion(owner: JsonObject, results: readonly Judged[]): SecondOpinion {
  const corrects = digString(owner, "spec", "driftDetection", "mode") === "enabled";
  const afterDrift = corrects
    ? "Flux's drift detection should undo it at its next reconciliation."
    : "Flux leaves it until the next upgrade, as driftDetection.mode is not enabled.";
  return fluxOpinion(owner, results, afterDrift);
}
