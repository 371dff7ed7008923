import { posix } from "node:path";
import { groupBy } from "../../object/collections.js";
import { objectKey, refOf } from "../../object/identity.js";
import { SIDES } from "./change.js";
import type { OwnerGraph } from "./graph.js";
import { ancestorsOf, IN_CLUSTER, type OwnerNode } from "./node.js";
import type { Graphs } from "./pairs.js";
import type { RootFiles } from "./root-files.js";
import { clusterOfFolder } from "./roots.js";

/** The root files that a generated owner turns out to deploy. No file said so, as it was not rendered yet. */
export function deployedRoots(found: RootFiles, graphs: Graphs): string[] {
  const roots = new Set(found.roots);
  const deployed = new Set<string>();
  for (const node of SIDES.flatMap((side) => ownersOf(graphs[side]))) {
    const read = (node.recipe?.files ?? []).filter((file) => roots.has(file));
    const origins = new Set([node, ...ancestorsOf(node)].map(fileOf));
    for (const file of read) if (!found.filesOf(file).some((own) => origins.has(own))) deployed.add(file);
  }
  return [...deployed];
}

/** The owners that another deployed at the base, and whose manifests now lie where nothing deploys them. */
export function retiredOwners({ base, head }: Graphs): OwnerNode[] {
  const deployed = ownersOf(base).filter(({ parent }) => parent?.manifest);
  const byId = groupBy(deployed, idOf);
  return ownersOf(head).filter((node) => {
    if (node.parent?.kind !== "Root") return false;
    const earlier = byId.get(idOf(node)) ?? [];
    if (base.nodes.has(node.key)) return earlier.some(({ key }) => key === node.key);
    // A cluster's own folder is a place to deploy to, unlike an archive.
    return clusterOfFolder(node.parent.name) === undefined && earlier.some(({ key }) => !head.nodes.has(key));
  });
}

/** The files of the owners that a new topmost owner deploys, in the cluster that they would be applied to by hand. */
export function filesBelowNewOwners({ base, head }: Graphs): Set<string> {
  const isNew = ({ key }: OwnerNode): boolean => !base.nodes.has(key);
  const files = ownersOf(head).flatMap((node) => {
    const file = fileOf(node);
    const top = ancestorsOf(node).findLast(({ manifest }) => manifest);
    if (file === undefined || !top || !isNew(top) || !isNew(node)) return [];
    return node.home === (clusterOfFolder(posix.dirname(file)) ?? IN_CLUSTER) ? file : [];
  });
  return new Set(files);
}

/** The root folders that lead to different owners of one name, and so cannot be meant for one cluster. */
export function foldersOfTwins(graphs: Graphs): string[] {
  const twins = SIDES.flatMap((side) => [...graphs[side].twins]);
  return twins.flatMap((pair) => {
    const roots = new Set(pair.flatMap((node) => ancestorsOf(node).slice(-1)));
    const areApart = roots.size > 1 && [...roots].every(({ kind, home }) => kind === "Root" && home === IN_CLUSTER);
    return areApart ? [...roots].map(({ name }) => name) : [];
  });
}

/** Each cluster that vanishes, with the one new cluster that holds the same owners. */
export function renamedClusters({ base, head }: Graphs): [string, string][] {
  const vanished = clustersOnlyIn(base, head);
  const added = clustersOnlyIn(head, base);
  return [...vanished].flatMap(([owners, [from, ...alike]]): [string, string][] => {
    const [to, ...others] = added.get(owners) ?? [];
    const isClear = alike.length + others.length === 0 && to !== IN_CLUSTER;
    return from && to && isClear ? [[from, to]] : [];
  });
}

/** By the names of all their owners. */
function clustersOnlyIn(graph: OwnerGraph, other: OwnerGraph): Map<string, string[]> {
  const elsewhere = new Set(ownersOf(other).map(({ home }) => home));
  const ofRoots = new Set([...graph.nodes.values()].filter(({ kind }) => kind === "Root").map(({ home }) => home));
  const byHome = groupBy(ownersOf(graph), ({ home }) => home);
  const homes = [...byHome.keys()].filter((home) => ofRoots.has(home) && !elsewhere.has(home));
  return groupBy(homes, (home) => (byHome.get(home) ?? []).map(idOf).sort().join("\n"));
}

/** Roots and sources aside. */
function ownersOf(graph: OwnerGraph): OwnerNode[] {
  return [...graph.nodes.values()].filter(({ manifest }) => manifest);
}

/** The same in every cluster. */
export function idOf({ manifest, key }: OwnerNode): string {
  return manifest ? objectKey(refOf(manifest.object)) : key;
}

export function fileOf({ manifest }: OwnerNode): string | undefined {
  return manifest?.location?.file;
}
