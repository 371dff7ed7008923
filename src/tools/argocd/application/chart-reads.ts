// Many Applications may share a chart that holds the values files of them all. Each reads only those that it names.
import { posix } from "node:path";
import { memoized, weaklyMemoized } from "../../../object/memoized.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import { LOCAL_REPOSITORY, metadataOf } from "../../helm/chart-dependencies.js";
import { chartFiles } from "../../helm/chart-inputs.js";

const VALUES_FILE = /values.*\.ya?ml$/i;
const READ_BY_HELM = /^(?:values\.yaml$|templates\/|charts\/|crds\/)/;
/** A template gets at any other file through `.Files`, and a value can be a template. */
const READS_FILES = /\bFiles\b/;

const sharedFilesOf = weaklyMemoized((tree: RepoTree) => memoized((folder: string) => sharedFiles(tree, folder)));

/** The files of a chart that a release can read, besides its own values files. `values` are the texts of all its values. */
export function filesReadOfChart(tree: RepoTree, folder: string, values: readonly string[]): readonly string[] {
  return values.some((text) => READS_FILES.test(text)) ? chartFiles(tree, folder) : sharedFilesOf(tree)(folder);
}

function sharedFiles(tree: RepoTree, folder: string): readonly string[] {
  const all = chartFiles(tree, folder);
  const shared = all.filter((file) => {
    const inner = posix.relative(folder, file);
    return inner.startsWith("../") || READ_BY_HELM.test(inner) || !VALUES_FILE.test(inner);
  });
  if (shared.length === all.length || hasRemoteDependency(tree, folder)) return all;
  const mayReadFiles = (file: string): boolean => file.endsWith(".tgz") || READS_FILES.test(tree.text(file));
  return shared.filter((file) => !file.endsWith(".md")).some(mayReadFiles) ? all : shared;
}

/** A library's templates run with the files of the chart that calls them. */
function hasRemoteDependency(tree: RepoTree, folder: string): boolean {
  const read = (name: string): Buffer | undefined => {
    const file = posix.join(folder, name);
    return tree.isFile(file) ? tree.bytes(file) : undefined;
  };
  const { dependencies } = metadataOf(read, folder);
  return dependencies.some(({ repository }) => repository !== "" && !repository.startsWith(LOCAL_REPOSITORY));
}
