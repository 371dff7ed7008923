// Matches `getResolvedValueFiles` of Argo CD's repo server.
import { posix } from "node:path";
import { KubedeltaError } from "../../../object/errors.js";
import { dig, digList } from "../../../object/json.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import type { ValuesLayer } from "../../renderers.js";
import { doublestarTest } from "../application-set/paths.js";
import { substitute } from "./environment.js";
import { isPackaged, type Source } from "./source.js";

const GLOB = /[*?[]/;
const URL_SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;

/** Where a path of the `helm` settings leads. The file may not exist, and the path may be a glob. */
export type Place =
  | { readonly type: "file"; readonly tree: RepoTree; readonly path: string }
  | { readonly type: "chart-file"; readonly path: string }
  | { readonly type: "unreadable"; readonly reason: string };

export function placeOf(stated: string, source: Source): Place {
  const [first = "", ...rest] = stated.split("/");
  if (source.refs.has(first)) return placeIn(source.refs.get(first), substitute(rest.join("/"), source));
  const path = substitute(stated, source);
  const scheme = URL_SCHEME.exec(path)?.[1];
  if (scheme) {
    const reason = `it takes values from a ${scheme}:// URL, which kubedelta does not read: keep them in a repository`;
    return { type: "unreadable", reason };
  }
  if (isPackaged(source.spec)) return { type: "chart-file", path: posix.join(".", path) };
  return placeIn(source.tree, path.startsWith("/") ? path : `${source.folder}/${path}`);
}

function placeIn(tree: RepoTree | undefined, path: string): Place {
  if (!tree) return { type: "unreadable", reason: `${path} is in a source that is no git repository` };
  return { type: "file", tree, path: tree.locate(path) };
}

/** In the order in which Helm gets them. A file that is named keeps that position, even if a glob matches it too. */
export function valueFilesOf(source: Source): Place[] {
  const stated = digList(source.spec, "helm", "valueFiles").map((path) => placeOf(String(path), source));
  const expanded = stated.flatMap((place) => {
    if (place.type !== "file" || !GLOB.test(place.path)) return [place];
    const matches = filesMatching(place.tree, place.path).map((path) => ({ ...place, path }));
    if (matches.length === 0) return [place];
    return matches.filter((match) => !stated.some((other) => isSameFile(match, other)));
  });
  return expanded.filter((place, index) => !expanded.slice(0, index).some((other) => isSameFile(place, other)));
}

export function valuesLayersOf(source: Source): ValuesLayer[] {
  const isOptional = dig(source.spec, "helm", "ignoreMissingValueFiles") === true;
  return valueFilesOf(source).flatMap((place): ValuesLayer[] => {
    if (place.type === "unreadable") throw new KubedeltaError(place.reason);
    if (place.type === "chart-file") {
      if (!GLOB.test(place.path)) return [{ ...place, isOptional }];
      throw new KubedeltaError(`kubedelta does not look for ${place.path} inside a packaged chart: name each file`);
    }
    if (place.tree.isFile(place.path)) return [place];
    if (isOptional) return [];
    const remedy = "add it, or set helm.ignoreMissingValueFiles";
    throw new KubedeltaError(`the values file ${place.path} does not exist: ${remedy}`);
  });
}

function isSameFile(a: Place, b: Place): boolean {
  if (a.type === "file" && b.type === "file") return a.tree === b.tree && a.path === b.path;
  return a.type === "chart-file" && b.type === "chart-file" && a.path === b.path;
}

/** As Go's doublestar lists them: a folder's own files come before those of its subfolders. */
function filesMatching(tree: RepoTree, glob: string): string[] {
  const patterns = glob.split("/");
  const firstWild = patterns.findIndex((pattern) => /[*?[{\\]/.test(pattern));
  const folder = patterns.slice(0, firstWild).join("/") || ".";
  const rankOf = (path: string): string => `${posix.dirname(path).replaceAll("/", "\x01")}\0${posix.basename(path)}`;
  return tree
    .filesIn(folder)
    .filter(doublestarTest(glob))
    .sort((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));
}
