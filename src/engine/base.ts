import type { Removal } from "../diff/deletions.js";
import { imaginedObjects, standInCrds } from "../diff/imagined.js";
import { withOrigins } from "../diff/origin.js";
import type { Findings } from "../diff/report.js";
import { objectsSource } from "../live/snapshot/list-source.js";
import { objectKey, refOf } from "../object/identity.js";
import { digString, type JsonObject } from "../object/json.js";
import { found, type LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import { whyNotSynced } from "../tools/argocd/model/application.js";
import { whyHook, whyKept } from "../tools/helm/model/release.js";
import { diffSource, predict, type SourceSettings } from "./predict.js";
import { findRemovals } from "./removals.js";
import { namedTool } from "./survey.js";

export interface Revisions {
  readonly name: string;
  readonly base: ManifestInput;
  readonly head: ManifestInput;
}

/** The diff against live state, in which whatever the base revision would do too is marked as drift. */
export async function diffSinceBase(
  { base, head }: Revisions,
  source: LiveSource,
  settings: SourceSettings,
): Promise<Findings> {
  const findings = await diffSource(head, source, settings);
  const earlier = await predict(base, source, { ...settings, maySelectNothing: true });
  const lasting = [...earlier.entries].filter(([, { skipped }]) => skipped === undefined);
  const before = new Map(lasting.map(([{ ref }, entry]) => [objectKey(ref), entry]));
  const entries = new Map(
    [...findings.entries].map(([subject, entry]) => [
      subject,
      { ...entry, resource: withOrigins(entry, before.get(objectKey(subject.ref))) },
    ]),
  );

  const hasInventory = [...findings.deployments.rollouts.values()].some(({ inventory }) => inventory);
  const dropped = lasting
    .map(([subject]) => subject)
    .filter(({ ref, live }) => live.state === "found" && !findings.inputKeys.has(objectKey(ref)));
  const reason =
    "kubectl apply leaves it. To learn whether it is deleted, name its owner with --release, --argocd-app, --flux, --applyset or --prune";
  const unowned =
    hasInventory || head.problems.length > 0
      ? []
      : dropped.map(({ ref }): Removal => ({ ref, owner: "", fate: "unknown", reason }));
  return {
    ...findings,
    entries,
    removals: [...findings.removals, ...unowned],
    originOfRemoval: (ref) => (earlier.surveyed.inputKeys.has(objectKey(ref)) ? "change" : "drift"),
    problems: [...findings.problems, ...base.problems],
  };
}

/** Without live state: the base is applied to an empty cluster in the model, and the head on top of that. */
export async function diffRevisions({ name, base, head }: Revisions, given: SourceSettings): Promise<Findings> {
  const { namespace, selector, exclude, validate, explain, includeObjects, showSecrets, ignoreRules, onProgress } =
    given;
  const serverSide = given.serverSide ?? true;
  const byHelm = isByHelm(given);
  const whyNotApplied = byHelm ? whyHook : namedTool(given) === "argocd" ? whyNotSynced : undefined;
  const settings = {
    ...{ namespace, selector, exclude, validate, explain, includeObjects, showSecrets, ignoreRules, onProgress },
    ...{ serverSide, fieldManager: given.fieldManager, forceConflicts: serverSide, whyHook: whyNotApplied },
    anyNamespace: (namedTool(given) ?? "kubectl") !== "kubectl",
  };
  const standIns = standInCrds(base.manifests, base.manifests);
  const clusterOf = (objects: readonly JsonObject[]): LiveSource => {
    const source = objectsSource(
      objects.map((object) => ({ object })),
      name,
    );
    return { ...source, info: { ...source.info, managedFieldsStripped: false } };
  };
  const earlier = await predict(base, clusterOf(standIns), { ...settings, maySelectNothing: true });
  const objects = imaginedObjects(earlier.entries);
  const all = [...base.manifests, ...head.manifests].filter(({ object }) => !whyNotApplied?.(object));
  const undefinedKinds = standInCrds(all, all);
  const cluster = clusterOf([...undefinedKinds, ...objects]);
  const findings = await diffSource(head, cluster, settings);

  const hidden = new Set([...earlier.surveyed.selection.hidden].map(({ object }) => objectKey(refOf(object))));
  const shown = objects.map(refOf).filter((ref) => !hidden.has(objectKey(ref)));
  const inventory = { owner: name, objects: found(shown), spares: byHelm ? whyKept : () => undefined };
  const complete = base.problems.length + head.problems.length === 0;
  const removals = complete ? await findRemovals(inventory, shown, findings.inputKeys, cluster) : [];
  const kinds = undefinedKinds.map((crd) => digString(crd, "spec", "names", "kind"));
  const warning = `The input has no CRD for ${kinds.join(", ")}, so their objects are compared as they are written, with no defaults or validation.`;
  const staleCrds = [...findings.entries].flatMap(([{ manifest, ref }, { resource }]) =>
    namedTool(given) === "helm" && manifest.helmRole === "crd" && resource.action !== "unchanged"
      ? `Helm never upgrades crds/, so an installed release does not get the change to ${ref.name}.`
      : [],
  );
  return {
    ...findings,
    // What a deletion takes along is in the real cluster, which was not read.
    removals: removals.map((removal) =>
      removal.fate === "deleted" ? { ...removal, takesAlong: unseenLosses(removal.ref.kind) } : removal,
    ),
    problems: [...findings.problems, ...base.problems],
    warnings: [...findings.warnings, ...(kinds.length > 0 ? [warning] : []), ...staleCrds],
  };
}

/** A Kustomization applies a chart's hooks as it does any object. */
function isByHelm(settings: SourceSettings): boolean {
  return namedTool(settings) === "helm" || /^(?:hr|helmreleases?)\//i.test(settings.flux ?? "");
}

function unseenLosses(kind: string): string[] {
  const losses = new Map([
    ["CustomResourceDefinition", "every object of its kind"],
    ["Namespace", "everything in it"],
    ["PersistentVolumeClaim", "the data on its volume, unless the reclaim policy is Retain"],
  ]);
  return [losses.get(kind) ?? []].flat();
}
