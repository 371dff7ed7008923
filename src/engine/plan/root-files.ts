import { posix } from "node:path";
import { kustomizationFiles } from "../../manifests/kustomize/inputs.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { isKustomization } from "./file-search.js";
import { foldersAbove, type Scan } from "./scan.js";

type Reads = Map<string, Set<string>>;

/** Where discovery starts. */
export interface RootFiles {
  /** Files with owners that nothing else deploys, and kustomizations that nothing deploys and that hold such files. */
  readonly roots: readonly string[];
  /** The files that some owner or root kustomization reads. */
  readonly read: ReadonlySet<string>;
  /** What each root leads to at once: itself, and for a kustomization its files. */
  filesOf(root: string): string[];
}

/**
 * A file that an owner reads at either revision is no root, or else removing that owner would leave its children
 * standing. `deployed` are files that discovery has shown to be read, although no file says so.
 */
export function findRootFiles(
  scans: readonly Scan[],
  trees: readonly RepoTree[],
  isInScope: (file: string) => boolean,
  deployed: ReadonlySet<string>,
): RootFiles {
  const reads: Reads = new Map();
  for (const [file, others] of scans.flatMap((scan) => [...scan.reads])) {
    if (isInScope(file)) reads.set(file, new Set([...(reads.get(file) ?? []), ...others]));
  }
  const readByOwners = new Set([...deployed, ...[...reads.values()].flatMap((files) => [...files])]);
  const unread = new Set([...reads.keys()].filter((file) => !readByOwners.has(file)));
  for (const tree of trees)
    addKustomizations(tree, unread, (file) => isInScope(file) && !readByOwners.has(file), reads);

  const tops = topsOf(reads).filter((file) => !deployed.has(file));
  const roots = withoutSwitchedOff(tops, reads);
  return {
    roots: roots.sort(),
    read: new Set([...deployed, ...[...reads.values()].flatMap((files) => [...files])]),
    filesOf: (root) => (isKustomization(root) ? [root, ...(reads.get(root) ?? [])] : [root]),
  };
}

function addKustomizations(
  tree: RepoTree,
  ownerFiles: ReadonlySet<string>,
  isCandidate: (file: string) => boolean,
  reads: Reads,
): void {
  for (const file of tree.files.filter((path) => isKustomization(path) && isCandidate(path))) {
    const files = filesOfKustomization(tree, file).filter((other) => other !== file);
    if (files.some((other) => ownerFiles.has(other))) reads.set(file, new Set([...(reads.get(file) ?? []), ...files]));
  }
}

/** One that cannot be read is no root, and the owner files beside it then are. */
function filesOfKustomization(tree: RepoTree, file: string): readonly string[] {
  try {
    return kustomizationFiles(tree, posix.dirname(file));
  } catch {
    return [];
  }
}

/** The files that no other reads, and one from each circle that nothing leads to. */
function topsOf(reads: Reads): string[] {
  const read = new Set([...reads.values()].flatMap((files) => [...files]));
  const tops = [...reads.keys()].filter((file) => !read.has(file));
  const reached = reachedFrom(tops, reads);
  const rest = [...reads.keys()].filter((file) => !reached.has(file));
  const reach = new Map(rest.map((file) => [file, reachedFrom([file], reads)]));
  for (const [file, files] of [...reach].sort(([, a], [, b]) => b.size - a.size)) {
    if (reached.has(file)) continue;
    tops.push(file);
    for (const other of files) reached.add(other);
  }
  return tops;
}

function reachedFrom(starts: readonly string[], reads: Reads): Set<string> {
  const reached = new Set(starts);
  for (const file of reached) for (const other of reads.get(file) ?? []) reached.add(other);
  return reached;
}

/** A file below a kustomization that another root deploys, and that this does not list, is switched off. */
function withoutSwitchedOff(tops: readonly string[], reads: Reads): string[] {
  const isTop = new Set(tops);
  const deployed = [...reachedFrom(tops, reads)].filter((file) => isKustomization(file) && !isTop.has(file));
  const byFolder = new Map(deployed.map((file) => [posix.dirname(file), file]));
  return tops.filter((file) => {
    const above = foldersAbove(file).flatMap((folder) => byFolder.get(folder) ?? []);
    if (above.length === 0) return true;
    const own = reachedFrom([file], reads);
    return above.every((kustomization) => own.has(kustomization));
  });
}
