// The three dialects of wildcards in a git generator. They differ in what crosses a slash.
import { posix } from "node:path";
import { compilePattern } from "../../../apiserver/validation/pattern.js";
import type { RepoTree } from "../../../system/repo-tree.js";

export type PathTest = (path: string) => boolean;

const TOKEN = /\\.|\[(?:\\.|[^\\\]])+\]|(?<=^|\/)\*\*(?:\/|$)|./gsu;

const PATH_MATCH = new Map([
  ["*", "[^/]*"],
  ["**", "[^/]*"],
  ["**/", "[^/]*/"],
  ["?", "[^/]"],
]);
const PATHSPEC = new Map([
  ["*", ".*"],
  ["**", ".*"],
  ["**/", ".*/"],
  ["?", "."],
]);
const DOUBLESTAR = new Map([...PATH_MATCH, ["**", ".*"], ["**/", "(?:.*/)?"]]);
const ALTERNATIVES = new Map([...DOUBLESTAR, ["{", "(?:"], [",", "|"], ["}", ")"]]);

/** Go's `path.Match`, for `directories`. A `!` does not negate a class there. */
export function folderTest(pattern: string): PathTest {
  return testOf(pattern.replaceAll("[!", "[\\!"), PATH_MATCH);
}

/** `git ls-files`, for `files`. A `*` crosses slashes, and a folder stands for all its files. */
export function pathspecTest(pattern: string): PathTest {
  const pathspec = posix.normalize(pattern).replace(/\/$/, "");
  const fits = testOf(pathspec, PATHSPEC);
  return (path) => pathspec === "." || path === pathspec || path.startsWith(`${pathspec}/`) || fits(path);
}

/** For `files`, where the controller has its new globbing turned on. */
export function doublestarTest(pattern: string): PathTest {
  return testOf(posix.join(".", pattern), pattern.includes("{") ? ALTERNATIVES : DOUBLESTAR);
}

/** Fits every path that a pattern can fit once its templates are filled. */
export function templatedTest(pattern: string): PathTest {
  return pathspecTest(pattern.replace(/(?:\{\{.*\}\}|\*\*|\{.*\})\/?/gs, "*"));
}

/** Matches `GetGitDirectories`, which does not enter hidden folders. */
export function foldersOf(tree: RepoTree): string[] {
  const folders = new Set<string>();
  for (const file of tree.files) {
    let folder = posix.dirname(file);
    while (folder !== "." && !folders.has(folder)) {
      folders.add(folder);
      folder = posix.dirname(folder);
    }
  }
  return [...folders].filter((folder) => !/(?:^|\/)\./.test(folder)).sort();
}

function testOf(pattern: string, wildcards: ReadonlyMap<string, string>): PathTest {
  const source = pattern.replace(TOKEN, (token) => wildcards.get(token) ?? patternOfToken(token));
  const compiled = compilePattern(`^(?:${source})$`);
  return (path) => compiled?.test(path) ?? false;
}

function patternOfToken(token: string): string {
  if (token.startsWith("[") && token.length > 1) return token.replace(/^\[!/, "[^");
  return token.replace(/^\\(?=.)/s, "").replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
}
