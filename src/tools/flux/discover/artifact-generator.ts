// Matches `applyCopyOperations` of source-watcher, which builds the artifacts of an ArtifactGenerator.
import { posix } from "node:path";
import { KubedeltaError } from "../../../object/errors.js";
import { dig, digString, isObject, type Json, type JsonObject } from "../../../object/json.js";
import { stringifyJson } from "../../../object/json-text.js";
import { parseYaml } from "../../../yaml/parse.js";
import { pathMatcher, withAncestors } from "../model/patterns.js";
import { mergeMaps } from "../model/values.js";
import { type Artifact, filesIn, type Part, partOf } from "./artifact.js";
import { stringsAt } from "./owner.js";

const WILDCARD = /[*?[\]]/;

/** The two halves of `@alias/pattern`. */
export function copySourceOf(operation: Json): { alias: string; pattern: string } {
  const [, alias, pattern = ""] = /^@([^/]+)\/(.*)$/.exec(digString(operation, "from") ?? "") ?? [];
  if (!alias) throw new KubedeltaError("each copy of an ArtifactGenerator needs `from`, as @ALIAS/PATTERN");
  return { alias, pattern };
}

/** The files that a copy takes, before its exclusions. */
export function selectedFiles(pattern: string, artifact: Artifact): string[] {
  const root = artifact.tree.locate(rootOf(pattern));
  if (!WILDCARD.test(pattern)) {
    return artifact.tree.isFile(root) && !artifact.ignores(root) ? [root] : filesIn(artifact, root);
  }
  // To Go's `fs.Glob`, two stars are one. A folder that matches is copied whole.
  const matches = pathMatcher(pattern.replaceAll("**", "*"));
  return filesIn(artifact, root).filter((file) => withAncestors(file).some(matches));
}

/** The part of a pattern before its first wildcard. */
function rootOf(pattern: string): string {
  const names = pattern.split("/");
  const first = names.findIndex((name) => WILDCARD.test(name));
  return posix.join(".", ...(first < 0 ? names : names.slice(0, first))).replace(/\/$/, "");
}

export function applyCopy(operation: Json, artifact: Artifact, parts: Map<string, Part>): void {
  const { pattern } = copySourceOf(operation);
  const from = digString(operation, "from");
  const strategy = digString(operation, "strategy");
  if (strategy === "Extract") {
    throw new KubedeltaError(`kubedelta does not extract the archives of ${from}: use kubedelta diff on their content`);
  }
  const isExcluded = exclusionOf(operation, rootOf(pattern));
  const selected = selectedFiles(pattern, artifact);
  if (selected.length === 0 && dig(operation, "optional") !== true) {
    throw new KubedeltaError(
      `the ArtifactGenerator copies ${from}, which matches no file: correct it, or add the files`,
    );
  }
  for (const file of selected.filter((path) => !isExcluded(path))) {
    const path = destinationOf(operation, file, parts);
    const earlier = strategy === "Merge" ? parts.get(path) : undefined;
    const part = partOf(artifact, file);
    parts.set(path, earlier ? merged(earlier, part) : part);
  }
}

function exclusionOf(operation: Json, root: string): (file: string) => boolean {
  const patterns = stringsAt(operation, "exclude").flatMap(alternativesOf);
  const matchers = patterns.map((pattern) => pathMatcher(pattern.includes("/") ? pattern : `**/${pattern}`));
  return (file) => {
    const paths = [...withAncestors(file), ...withAncestors(posix.relative(root, file))];
    return matchers.some((matches) => paths.some(matches));
  };
}

/** Expands one pair of braces, as in `*.{md,txt}`. */
function alternativesOf(pattern: string): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}([^{]*)$/.exec(pattern) ?? [];
  if (choices !== undefined) return choices.split(",").map((choice) => `${before}${choice}${after}`);
  if (!pattern.includes("{")) return [pattern];
  throw new KubedeltaError(`kubedelta reads one pair of braces in the exclusion ${pattern}: write it as several`);
}

function destinationOf(operation: Json, file: string, parts: ReadonlyMap<string, Part>): string {
  const { pattern } = copySourceOf(operation);
  const to = digString(operation, "to") ?? "";
  if (!to.startsWith("@artifact/") || to.split("/").includes("..")) {
    throw new KubedeltaError("each copy of an ArtifactGenerator needs `to`, as a path below @artifact/");
  }
  const target = posix.join(".", to.slice("@artifact/".length));
  const root = rootOf(pattern);
  if (WILDCARD.test(pattern)) return posix.join(target, pattern === `${root}/**` ? posix.relative(root, file) : file);
  if (file !== root) return posix.join(target, posix.basename(root), posix.relative(root, file));
  const isFolder = to.endsWith("/") || [...parts.keys()].some((path) => path.startsWith(`${target}/`));
  return isFolder ? posix.join(target, posix.basename(file)) : target;
}

function merged(earlier: Part, later: Part): Part {
  return {
    origins: [...earlier.origins, ...later.origins],
    read: () => stringifyJson(mergeMaps(mappingOf(earlier), mappingOf(later))),
  };
}

function mappingOf(part: Part): JsonObject {
  const value = parseYaml(Buffer.from(part.read()).toString()) ?? {};
  if (isObject(value)) return value;
  throw new KubedeltaError(`the ArtifactGenerator merges ${part.origins.at(-1) ?? "a file"}, which is no YAML mapping`);
}
