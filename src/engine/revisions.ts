import type { IgnoreRule, Inventory } from "../apply/rollout.js";
import { isObstructed, pastObstaclesAtBase } from "../diff/as-at-base.js";
import { withChangedVersions } from "../diff/changed-versions.js";
import type { Comparison } from "../diff/comparison.js";
import type { Removal } from "../diff/deletions.js";
import type { ApplySettings } from "../diff/entries.js";
import { imaginedObjects, standInCrds } from "../diff/imagined.js";
import type { Applied } from "../diff/live-state.js";
import { withFaultsOnRelease } from "../diff/on-release.js";
import { withoutStandIns } from "../diff/unknown-entry.js";
import { atRelease } from "../live/at-release.js";
import { objectsSource } from "../live/snapshot/list-source.js";
import { CRD_KIND, objectKey, refOf, sameKind } from "../object/identity.js";
import { type JsonObject, jsonEqual } from "../object/json.js";
import { found, type LiveSource } from "../object/live-source.js";
import type { Manifest, ManifestInput } from "../object/manifest.js";
import { crdDefines } from "../schema/from-crd.js";
import { toolNamed } from "../tools/registry.js";
import type { OfflineRules } from "../tools/tool.js";
import type { Unit } from "../tools/unit.js";
import { admitRemovals } from "./admit-removals.js";
import { type DiffSettings, findingsOf, type Predicted, predict, type UnitFindings } from "./predict.js";
import { findRemovals } from "./removals.js";
import { hooksAtBase } from "./since-base.js";

/** One unit at two revisions. */
export interface Revisions {
  readonly unit: Unit;
  readonly base: ManifestInput;
  readonly head: ManifestInput;
  /** Those of its tool, besides the ones in the settings. */
  readonly ignoreRules?: readonly IgnoreRule[] | undefined;
  /** The admission policies and bindings that its cluster has at both revisions. */
  readonly policies?: readonly JsonObject[] | undefined;
}

/** The CRDs of all units, at each revision. */
export interface KnownCrds {
  readonly base: readonly Manifest[];
  readonly head: readonly Manifest[];
}

/** What a deletion takes along is in the real cluster, which was not read. */
export const UNSEEN_LOSSES = new Map([
  ["CustomResourceDefinition", ["every object of its kind"]],
  ["Namespace", ["everything in it"]],
  ["PersistentVolumeClaim", ["the data on its volume, unless the reclaim policy is Retain"]],
]);

/**
 * Without live state: each unit's base is applied to an empty cluster in the model, and its head on top of that.
 * `further` holds CRDs that the cluster has besides those of the units.
 */
export async function diffRevisions(
  all: readonly Revisions[],
  baseName: string,
  settings: DiffSettings,
  further: KnownCrds = { base: [], head: [] },
): Promise<UnitFindings[]> {
  const crds = {
    base: crdsAmong([...further.base, ...all.flatMap(({ base }) => base.manifests)]),
    head: crdsAmong([...further.head, ...all.flatMap(({ head }) => head.manifests)]),
  };
  const findings: UnitFindings[] = [];
  for (const revisions of all) {
    const ignoreRules = [...(settings.ignoreRules ?? []), ...(revisions.ignoreRules ?? [])];
    findings.push(await diffRevisionsOf(revisions, crds, baseName, { ...settings, ignoreRules }));
  }
  return findings;
}

export function crdsAmong(manifests: readonly Manifest[]): Manifest[] {
  return manifests.filter(({ object }) => sameKind(refOf(object), CRD_KIND));
}

async function diffRevisionsOf(
  { unit, base, head, policies = [] }: Revisions,
  crds: KnownCrds,
  baseName: string,
  settings: DiffSettings,
): Promise<UnitFindings> {
  const { tool = "kubectl" } = unit.owner;
  const rules = toolNamed(tool).offline?.(unit.owner) ?? {};
  const plain = appliedByKubectl(unit);
  const applySettings: ApplySettings = {
    requiredNamespace: tool === "kubectl" ? unit.namespace : undefined,
    strict: unit.owner.strict,
    whyHook: rules.whyHook,
    apply: rules.apply,
    // All that the base has left is the owner's.
    mayPruneFirst: () => toolNamed(tool).mayPruneFirst !== undefined,
  };
  const lasting = [...base.manifests, ...head.manifests].filter(({ object }) => !rules.whyHook?.(object));
  const baseCrds = crds.base.map(({ object }) => ({ object, changes: false }));
  const { kubeVersion } = settings;
  const clusterWith = (objects: readonly JsonObject[]): LiveSource =>
    atRelease(clusterOf(objects, baseName), kubeVersion);
  const empty = { source: clusterWith(standInCrds(lasting, crds.base, unit.namespace)), earlier: baseCrds };
  const before = await predict(plain, base, empty, settings, { ...applySettings, imagined: {} });

  const stored = imaginedObjects(before.entries);
  const standIns = standInCrds(lasting, [...crds.base, ...crds.head], unit.namespace);
  const source = clusterWith([...standIns, ...stored]);
  const standing = policies.map((object) => ({ object, changes: false }));
  const target = { source, earlier: [...baseCrds, ...changedCrds(crds), ...standing] };
  const imagined = { base: comparisonsOf(before) };
  const predicted = await predict(plain, head, target, settings, { ...applySettings, imagined });
  let entries = pastObstaclesAtBase(before, predicted, settings.showSecrets);
  if (kubeVersion !== undefined) {
    const bare = { ...target, source: clusterWith(standIns) };
    const anew = await predict(plain, head, bare, settings, { ...applySettings, imagined: {} });
    entries = withFaultsOnRelease(entries, anew.entries, kubeVersion);
  }
  const after = { ...predicted, entries: withChangedVersions(before.entries, entries, standIns) };
  const findings = await findingsOf(unit, head, after, source, settings);

  const isWhole = base.problems.length + head.problems.length === 0;
  const removals = isWhole ? await removalsBetween(before, after, stored, source, rules) : [];
  return {
    ...findings,
    removals: await admitRemovals(removals, after, unit, source),
    kindsWithoutSchema: changedKindsAmong(standIns, findings),
    baseHooks: hooksAtBase(before),
    problems: [...findings.problems, ...base.problems],
    warnings: [...findings.warnings, ...warnOfChanges(findings, rules)],
  };
}

function changedKindsAmong(crds: readonly JsonObject[], { entries }: UnitFindings): string[] {
  const changed = [...entries.values()].map(({ resource }) => resource).filter(({ action }) => action !== "unchanged");
  return changed.filter((ref) => crds.some((crd) => crdDefines(crd, ref))).map(({ kind }) => kind);
}

function comparisonsOf({ entries }: Predicted): Map<string, Comparison | undefined> {
  const compared = [...entries].filter(([, { comparison }]) => comparison);
  return new Map(compared.map(([{ ref }, { comparison }]) => [objectKey(ref), comparison]));
}

/** No tool's state can be read, so the apply is one that takes every field: server-side, unless the flags say not. */
function appliedByKubectl(unit: Unit): Unit {
  const { serverSide = true, fieldManager } = unit.owner.apply;
  const apply = { serverSide, fieldManager, forceConflicts: serverSide };
  return { ...unit, owner: { ...unit.owner, tool: undefined, name: undefined, prunesByLabel: false, apply } };
}

function clusterOf(objects: readonly JsonObject[], name: string): LiveSource {
  const manifests = objects.map((object) => ({ object }));
  const source = objectsSource(manifests, name);
  return { ...source, info: { ...source.info, managedFieldsStripped: false } };
}

function changedCrds({ base, head }: KnownCrds): Applied[] {
  const before = new Map(base.map(({ object }) => [refOf(object).name, object]));
  const changed = head.filter(({ object }) => !jsonEqual(object, before.get(refOf(object).name)));
  return changed.map(({ object }) => ({ object, changes: true }));
}

async function removalsBetween(
  before: Predicted,
  after: Predicted,
  stored: readonly JsonObject[],
  source: LiveSource,
  { spares = () => undefined }: OfflineRules,
): Promise<Removal[]> {
  const hidden = new Set([...before.selected.hidden].map(({ object }) => objectKey(refOf(object))));
  const shown = stored.map(refOf).filter((ref) => !hidden.has(objectKey(ref)));
  const inventory = { owner: source.info.name, objects: found(shown), spares };
  const removals = await findRemovals(inventory, shown, after.inputKeys(), source);
  const comparisons = comparisonsOf(before);
  return [...removals, ...unstoredRemovals(before, after, inventory)].map((removal) => {
    if (removal.fate !== "deleted") return removal;
    const live = withoutStandIns(removal.live, comparisons.get(objectKey(removal.ref)));
    return { ...removal, live, takesAlong: UNSEEN_LOSSES.get(removal.ref.kind) ?? [] };
  });
}

/** An object that the model could not apply is in no imagined cluster, and is deleted all the same. */
function unstoredRemovals(before: Predicted, after: Predicted, { owner, spares }: Inventory): Removal[] {
  const unstored = [...before.entries].filter(([, entry]) => isObstructed(entry)).map(([subject]) => subject);
  return unstored
    .filter(({ ref, manifest }) => !after.inputKeys().has(objectKey(ref)) && !before.selected.hidden.has(manifest))
    .map(({ ref, manifest: { object } }) => {
      const reason = spares(object);
      if (reason !== undefined) return { ref, owner, fate: "spared", reason };
      const resource = { ...ref, plural: "", namespaced: ref.namespace !== undefined };
      return { ref, owner, fate: "deleted", live: object, resource, takesAlong: [] };
    });
}

function warnOfChanges({ entries }: UnitFindings, { warnOfChange }: OfflineRules): string[] {
  const changed = [...entries].filter(([, { resource }]) => resource.action !== "unchanged");
  return changed.flatMap(([{ manifest }]) => warnOfChange?.(manifest) ?? []);
}
