import type { Applied } from "../../diff/live-state.js";
import { uniqueBy } from "../../object/collections.js";
import { CRD_KIND, groupOf, type KindRef, kindKey, NAMESPACE_KIND, refOf } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import type { Manifest } from "../../object/manifest.js";
import { builtinResource } from "../../schema/builtin/index.js";
import { SIDES, type Side } from "./change.js";
import type { ClusterChange } from "./compare.js";
import type { Wanted } from "./file-search.js";
import type { OwnerGraph } from "./graph.js";
import { targetOf } from "./node.js";

/**
 * The namespaces and CRDs that each revision will bring to the cluster: those that it lacks, and those that the change
 * edits. The tools try again until an apply works, so these count whichever owner holds them.
 */
export async function pendingFoundations(change: ClusterChange, source: LiveSource): Promise<Record<Side, Applied[]>> {
  const { cluster, graphs } = change;
  const wanted = await missingFrom(source, change);
  for (const side of SIDES) await graphs[side].render(graphs[side].providersOf(cluster, wanted));

  const pending: Record<Side, Manifest[]> = { base: [], head: [] };
  for (const kind of [NAMESPACE_KIND, CRD_KIND]) {
    const base = graphs.base.objects.list(cluster, kindKey(kind));
    const head = graphs.head.objects.list(cluster, kindKey(kind));
    const absent = await absentAmong(kind, [...base, ...head].map(nameOf), source);
    const earlier = new Map(base.map((manifest) => [nameOf(manifest), manifest.object]));
    const isAbsent = (manifest: Manifest): boolean => absent.has(nameOf(manifest));
    function isEdited(manifest: Manifest): boolean {
      const before = earlier.get(nameOf(manifest));
      // Helm installs what is in crds/, and never upgrades it.
      return manifest.helmRole === "crd" ? before === undefined : !jsonEqual(manifest.object, before);
    }
    pending.base.push(...base.filter(isAbsent));
    pending.head.push(...head.filter((manifest) => isAbsent(manifest) || isEdited(manifest)));
  }
  for (const side of SIDES) pending[side].unshift(...(await namespacesToCreate(graphs[side], cluster, source)));
  return { base: pending.base.map(asApplied), head: pending.head.map(asApplied) };
}

async function namespacesToCreate({ nodes }: OwnerGraph, cluster: string, source: LiveSource): Promise<Manifest[]> {
  const creators = [...nodes.values()].filter((node) => node.recipe?.createsNamespace && targetOf(node) === cluster);
  const names = creators.flatMap(({ recipe }) => recipe?.namespace ?? []);
  const absent = await absentAmong(NAMESPACE_KIND, names, source);
  return [...absent].map((name) => ({ object: { ...NAMESPACE_KIND, metadata: { name } } }));
}

/** What the touched objects stand on and the cluster lacks, as one that is behind the base does. */
async function missingFrom(source: LiveSource, { changes }: ClusterChange): Promise<Wanted[]> {
  const refs = changes.flatMap(({ pair, objects }) => {
    const stated = objects.flatMap(({ head }) => (head ? refOf(head.object) : []));
    return stated.map((ref) => ({ ...ref, namespace: ref.namespace ?? pair.node.recipe?.namespace }));
  });
  const names = refs.flatMap(({ namespace }) => namespace ?? []);
  const namespaces = await absentAmong(NAMESPACE_KIND, names, source);
  const wanted = [...namespaces].map((hint) => ({ kind: NAMESPACE_KIND.kind, hint }));
  for (const { apiVersion, kind } of uniqueBy(refs, kindKey)) {
    const { state } = await source.resource({ apiVersion, kind });
    if (state === "absent") wanted.push({ kind: CRD_KIND.kind, hint: groupOf(apiVersion) });
  }
  return wanted;
}

async function absentAmong(kind: KindRef, names: readonly string[], source: LiveSource): Promise<Set<string>> {
  const resource = builtinResource(kind);
  const distinct = [...new Set(names)];
  if (!resource || distinct.length === 0) return new Set();
  const asked = distinct.map((name) => ({ name }));
  const answers = await source.get(resource, asked);
  return new Set(distinct.filter((_, index) => answers[index]?.state === "absent"));
}

function nameOf({ object }: Manifest): string {
  return refOf(object).name;
}

function asApplied({ object }: Manifest): Applied {
  return { object, changes: true };
}
