import { posix } from "node:path";
import { KubedeltaError } from "../../object/errors.js";
import { memoized, weaklyMemoized } from "../../object/memoized.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { type Dependency, LOCAL_REPOSITORY, metadataOf } from "./chart-dependencies.js";

const filesByTree = weaklyMemoized((tree: RepoTree) => memoized((path: string) => findChartFiles(tree, path)));

/**
 * The files on which the chart at `path` depends: its own, and those of its `file://` dependencies.
 * @throws KubedeltaError when there is no chart, or a path or a link leaves the repository.
 */
export function chartFiles(tree: RepoTree, path: string): readonly string[] {
  return filesByTree(tree)(tree.locate(path));
}

function findChartFiles(tree: RepoTree, path: string): readonly string[] {
  const own = ownFiles(tree, path);
  if (tree.isFile(path)) return own;
  const read = (name: string): Buffer | undefined => {
    const file = posix.join(path, name);
    return tree.isFile(file) ? tree.bytes(file) : undefined;
  };
  const { dependencies } = metadataOf(read, path);
  const folders = dependencies.flatMap((dependency) => localPathOf(tree, path, dependency) ?? []);
  // A dependency that is vendored need not be where it was taken from.
  const theirs = folders.filter((folder) => tree.isFolder(folder)).flatMap((folder) => ownFiles(tree, folder));
  return [...new Set([...own, ...theirs])];
}

/** The files in a chart's folder, or the one file of a packaged chart. */
export function ownFiles(tree: RepoTree, path: string): readonly string[] {
  if (tree.isFile(path)) return [path];
  const [badLink] = tree.badLinksIn(path);
  if (badLink !== undefined) throw new KubedeltaError(`the link ${badLink} leads to nothing in the repository`);
  if (!tree.isFolder(path)) throw new KubedeltaError(`the repository has no chart at ${path}`);
  return tree.filesIn(path);
}

/** Where a `file://` dependency of the chart at `path` is. Undefined for any other. */
export function localPathOf(tree: RepoTree, path: string, { repository }: Dependency): string | undefined {
  if (!repository.startsWith(LOCAL_REPOSITORY)) return undefined;
  const target = repository.slice(LOCAL_REPOSITORY.length);
  if (posix.isAbsolute(target)) throw new KubedeltaError(`${repository} in ${path} leads out of the repository`);
  return tree.locate(path, target);
}
