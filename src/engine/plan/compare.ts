import type { Applied } from "../../diff/live-state.js";
import { NO_CLUSTER } from "../../live/open.js";
import { uniqueBy } from "../../object/collections.js";
import { CRD_KIND, groupOf, kindKey, NAMESPACE_KIND, type ObjectRef, objectKey, refOf } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import { found, type LiveSource } from "../../object/live-source.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import { builtinResource } from "../../schema/builtin/index.js";
import { kindDefinedBy } from "../../schema/from-crd.js";
import type { Unit } from "../../tools/unit.js";
import { AppliedSoFar, inDependencyOrder } from "../order.js";
import { type DiffSettings, findingsOf, predict, type UnitFindings } from "../predict.js";
import { findRemovals } from "../removals.js";
import { diffRevisions, type KnownCrds } from "../revisions.js";
import { withDriftMarked } from "../since-base.js";
import { SIDES, type Side } from "./change.js";
import { labelOf, type OwnerNode } from "./node.js";
import { isSame, keyOf, type ObjectPair, type OwnerChange } from "./objects.js";
import type { Graphs } from "./pairs.js";

/** The changes to one cluster. */
export interface ClusterChange {
  readonly cluster: string;
  readonly changes: readonly OwnerChange[];
  readonly graphs: Graphs;
}

/** Without live state, the base stands in for it. Only the objects that differ are predicted. */
export async function compareOffline(
  { cluster, changes, graphs }: ClusterChange,
  baseName: string,
  settings: DiffSettings,
): Promise<Map<OwnerChange, UnitFindings>> {
  const differing = changes.map((change) => change.objects.filter((object) => !object.spared && !isSame(object)));
  const manifests = differing.flat().flatMap(({ base, head }) => head ?? base ?? []);
  const crds = await crdsFor(manifests, cluster, graphs);
  const revisions = changes.map((change, index) => ({
    unit: unitOf(change),
    base: inputOf(differing[index] ?? [], "base"),
    head: inputOf(differing[index] ?? [], "head"),
  }));
  const findings = await diffRevisions(revisions, baseName, settings, crds);
  return new Map(changes.map((change, index) => [change, findings[index] as UnitFindings]));
}

/** With live state, every object of a touched owner is predicted, and what the base would do too is marked as drift. */
export async function compareLive(
  { cluster, changes, graphs }: ClusterChange,
  source: LiveSource,
  settings: DiffSettings,
): Promise<Map<OwnerChange, UnitFindings>> {
  const soFar = new AppliedSoFar();
  // The tools try again until it works, so a new namespace or CRD counts wherever it comes from.
  soFar.add(NO_CLUSTER, newFoundations(cluster, graphs));
  const findings = new Map<OwnerChange, UnitFindings>();
  for (const { change, ...unit } of inDependencyOrder(changes.map((change) => ({ ...unitOf(change), change })))) {
    const applied = change.objects.filter(({ spared }) => !spared);
    const base = inputOf(applied, "base");
    const head = inputOf(applied, "head");
    const target = { source, earlier: soFar.in(NO_CLUSTER) };
    const before = await predict(
      { ...unit, owner: (change.pair.base ?? change.pair.node).owner },
      base,
      target,
      settings,
    );
    const after = await predict(unit, head, target, settings);
    soFar.addPredicted(NO_CLUSTER, after);
    const marked = withDriftMarked(await findingsOf(unit, head, after, source, settings), before, { base, head });
    const gone = new Set(applied.flatMap((object) => (object.head ? [] : object.base)));
    const refs = before.state.subjects.flatMap(({ manifest, ref }) => (isAmong(manifest, gone, unit) ? ref : []));
    const inventory = { owner: labelOf(change.pair.node), objects: found(refs), spares: () => undefined };
    findings.set(change, { ...marked, removals: await findRemovals(inventory, refs, after.inputKeys, source) });
  }
  return findings;
}

function isAmong(manifest: Manifest, others: ReadonlySet<Manifest | undefined>, { namespace }: Unit): boolean {
  if (others.has(manifest)) return true;
  // A tool may have put its marks on a copy.
  const key = keyOf(manifest, namespace);
  return [...others].some((other) => other && keyOf(other, namespace) === key);
}

function unitOf({ pair }: OwnerChange): Unit {
  const { node } = pair;
  const { recipe, owner } = node;
  const needed = [
    ...(recipe?.dependsOn ?? []).map((ref) => siblingKey(node, ref)),
    ...(node.parent ? [node.parent.key] : []),
  ];
  return {
    name: node.key,
    cluster: NO_CLUSTER,
    namespace: recipe?.namespace,
    sources: [],
    owner: { ...owner, apply: { ...owner.apply, serverSide: recipe?.serverSide } },
    selection: { selector: "", exclude: [] },
    dependsOn: needed,
  };
}

function siblingKey({ home }: OwnerNode, ref: ObjectRef): string {
  return `${home}\0${objectKey(ref)}`;
}

function inputOf(objects: readonly ObjectPair[], side: Side): ManifestInput {
  return { manifests: objects.flatMap((object) => object[side] ?? []), problems: [] };
}

/** The cluster's CRDs for these manifests. An owner that the change leaves alone is rendered if its files may hold one. */
async function crdsFor(manifests: readonly Manifest[], cluster: string, graphs: Graphs): Promise<KnownCrds> {
  const kinds = uniqueBy(
    manifests.map(({ object }) => refOf(object)),
    kindKey,
  ).filter((kind) => !builtinResource(kind));
  const crdsAt = (side: Side): Manifest[] => graphs[side].objects.list(cluster, kindKey(CRD_KIND));
  const defined = new Set(crdsAt("head").map(({ object }) => kindDefinedBy(object)));
  const missing = kinds.filter((kind) => !defined.has(kindKey(kind)));
  const wanted = missing.map(({ apiVersion }) => ({ kind: CRD_KIND.kind, hint: `group: ${groupOf(apiVersion)}` }));
  for (const side of SIDES) await graphs[side].render(graphs[side].providersOf(cluster, wanted));
  const used = new Set(kinds.map(kindKey));
  const usedAt = (side: Side): Manifest[] => crdsAt(side).filter(({ object }) => used.has(kindDefinedBy(object)));
  return { base: usedAt("base"), head: usedAt("head") };
}

function newFoundations(cluster: string, graphs: Graphs): Applied[] {
  return [NAMESPACE_KIND, CRD_KIND].flatMap((kind) => {
    const [before = [], after = []] = SIDES.map((side) => graphs[side].objects.list(cluster, kindKey(kind)));
    const known = new Map(before.map(({ object }) => [refOf(object).name, object]));
    // Helm installs what is in crds/, and never upgrades it.
    const applied = after.filter(({ object, helmRole }) => helmRole !== "crd" || !known.has(refOf(object).name));
    const changed = applied.filter(({ object }) => !jsonEqual(object, known.get(refOf(object).name)));
    return changed.map(({ object }) => ({ object, changes: true }));
  });
}
