import { KubedeltaError } from "../../object/errors.js";
import { isBelow } from "../../system/repo-tree.js";
import { type Change, SIDES, type Side } from "./change.js";
import type { FileSearch } from "./file-search.js";
import { type GraphSettings, OwnerGraph } from "./graph.js";
import { ancestorsOf, type OwnerNode } from "./node.js";
import type { Graphs } from "./pairs.js";
import { findRootFiles, type RootFiles } from "./root-files.js";
import { nodeOfRoot, type Root, rootsOf } from "./roots.js";
import { scanOwners } from "./scan.js";

/** Where discovery starts. */
export interface Start {
  /** Roots and sources that are known in full, at each revision. */
  readonly given: Readonly<Record<Side, readonly Root[]>>;
  /** The files and folders in which to look for owners that nothing else deploys. */
  readonly places: readonly string[];
}

const NO_ROOT =
  "found no Argo CD Application, ApplicationSet or Flux object to start from. Name the file, kustomization or chart that is applied by hand, or list sources in kubedelta.yaml";

/** Finds the owners of both revisions. */
export async function discover(
  change: Change,
  start: Start,
  searches: Readonly<Record<Side, FileSearch>>,
  settings: GraphSettings,
): Promise<Graphs> {
  const sides = start.places.length > 0 ? SIDES : [];
  const scans = await Promise.all(sides.map((side) => scanOwners(change[side], searches[side], settings)));
  const isInScope = (file: string): boolean => start.places.some((place) => file === place || isBelow(file, place));
  const nodesOf = (roots: readonly Root[], side: Side): OwnerNode[] =>
    roots.map((root) => nodeOfRoot(root, change[side], settings.renderers));
  const given = SIDES.flatMap((side) => nodesOf(start.given[side], side));
  const deployed = new Set(given.flatMap(({ recipe }) => recipe?.files ?? []));

  for (;;) {
    const found = findRootFiles(scans, [change.base, change.head], isInScope, deployed);
    if (found.roots.length + given.length === 0) throw new KubedeltaError(NO_ROOT);
    const base = new OwnerGraph(change.base, searches.base, settings);
    const graphs = { base, head: new OwnerGraph(change.head, searches.head, settings, base) };
    const rootsAt = (side: Side): Root[] => [
      ...start.given[side],
      ...rootsOf(found, scans, change[side], searches[side]),
    ];
    // The base comes first, since it says which releases the head upgrades.
    for (const side of SIDES) await graphs[side].discover(nodesOf(rootsAt(side), side));
    const mistaken = deployedRoots(found, graphs);
    if (mistaken.length === 0 || mistaken.length === found.roots.length + given.length) return graphs;
    for (const file of mistaken) deployed.add(file);
  }
}

/** The root files that a generated owner turns out to deploy. No file said so, as it was not rendered yet. */
function deployedRoots(found: RootFiles, graphs: Graphs): string[] {
  const roots = new Set(found.roots);
  const deployed = new Set<string>();
  for (const node of SIDES.flatMap((side) => [...graphs[side].nodes.values()])) {
    const read = node.parent ? (node.recipe?.files ?? []).filter((file) => roots.has(file)) : [];
    const lineage = [node, ...ancestorsOf(node)];
    const origins = new Set(lineage.map(({ manifest }) => manifest?.location?.file));
    for (const file of read) if (!found.filesOf(file).some((own) => origins.has(own))) deployed.add(file);
  }
  return [...deployed];
}
