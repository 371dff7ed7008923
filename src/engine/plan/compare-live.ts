import type { Applied } from "../../diff/live-state.js";
import { NO_CLUSTER } from "../../live/open.js";
import { CRD_KIND, kindKey, NAMESPACE_KIND, refOf } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import { found, type LiveSource } from "../../object/live-source.js";
import type { Manifest } from "../../object/manifest.js";
import type { Unit } from "../../tools/unit.js";
import { AppliedSoFar, inDependencyOrder } from "../order.js";
import { type DiffSettings, findingsOf, predict, type UnitFindings } from "../predict.js";
import { findRemovals } from "../removals.js";
import { withDriftMarked } from "../since-base.js";
import { SIDES } from "./change.js";
import { type ClusterChange, inputOf, unitOf } from "./compare.js";
import { labelOf } from "./node.js";
import { keyOf, type OwnerChange } from "./objects.js";
import type { Graphs } from "./pairs.js";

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
  for (const { change, ...unit } of inDependencyOrder(
    changes.map((change) => ({ ...unitOf(change.pair.node), change })),
  )) {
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
