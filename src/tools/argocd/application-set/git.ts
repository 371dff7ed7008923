// Matches GitGenerator.GenerateParams.
import { posix } from "node:path";
import { KubedeltaError } from "../../../object/errors.js";
import { dig, digList, digString, isList, isObject, type Json, type JsonObject } from "../../../object/json.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import type { DiscoveryContext } from "../../discovery.js";
import type { Generation } from "./generation.js";
import { flattened, normalizeName, type ParameterSet } from "./parameters.js";
import { doublestarTest, foldersOf, folderTest, type PathTest, pathspecTest } from "./paths.js";
import { withValues } from "./templating.js";
import { readFirstDocument } from "./yaml-text.js";

export async function generateFromGit(generator: JsonObject, generation: Generation): Promise<ParameterSet[]> {
  const tree = await treeOf(generator, generation.context);
  const hasDirectories = digList(generator, "directories").length > 0;
  const sets = hasDirectories ? fromDirectories(generator, tree, generation) : fromFiles(generator, tree, generation);
  const filled = sets.map(async ({ parameters, file }) => ({
    parameters: await withValues(parameters, generator, generation.templating),
    file,
  }));
  return Promise.all(filled);
}

/** The paths that fit an item of `directories` or `files`, and none that has `exclude`. */
export function selectPaths(
  paths: readonly string[],
  items: readonly Json[],
  testOf: (pattern: string) => PathTest,
): string[] {
  const tests = (isExclusion: boolean) =>
    items
      .filter((item) => (dig(item, "exclude") === true) === isExclusion)
      .map((item) => testOf(digString(item, "path") ?? ""));
  const included = tests(false);
  const excluded = tests(true);
  return paths.filter((path) => included.some((fits) => fits(path)) && !excluded.some((fits) => fits(path)));
}

async function treeOf(generator: JsonObject, context: DiscoveryContext): Promise<RepoTree> {
  const url = digString(generator, "repoURL");
  if (!url) throw new KubedeltaError("a git generator has no repoURL");
  const revision = digString(generator, "revision") || undefined;
  if (context.isThisRepository(url) && context.isThisBranch(revision)) return context.tree;
  return context.renderers.git(url, { name: revision === "HEAD" ? undefined : revision });
}

function fromDirectories(generator: JsonObject, tree: RepoTree, { templating }: Generation): ParameterSet[] {
  const folders = selectPaths(foldersOf(tree), digList(generator, "directories"), folderTest);
  return folders.map((folder) => ({ parameters: pathParameters(generator, folder, {}, templating.isGo) }));
}

function fromFiles(
  generator: JsonObject,
  tree: RepoTree,
  { context, controller, templating }: Generation,
): ParameterSet[] {
  const items = digList(generator, "files");
  if (items.length === 0) throw new KubedeltaError("a git generator needs directories or files");
  const testOf = controller.hasNewGlobbing ? doublestarTest : pathspecTest;
  const [badLink] = selectPaths(tree.badLinksIn("."), items, testOf);
  if (badLink) throw new KubedeltaError(`the link ${badLink} leads to nothing in the repository`);

  return selectPaths(tree.files, items, testOf).flatMap((file) => {
    const filename = posix.basename(file);
    const names = { filename, filenameNormalized: normalizeName(filename) };
    const ofPath = pathParameters(generator, posix.dirname(file), names, templating.isGo);
    return objectsIn(tree, file).map((object) => ({
      parameters: { ...(templating.isGo ? object : flattened(object)), ...ofPath },
      file: tree === context.tree ? file : undefined,
    }));
  });
}

function objectsIn(tree: RepoTree, file: string): JsonObject[] {
  const content = readFirstDocument(tree.text(file), file);
  return (isList(content) ? content : [content]).map((item) => {
    if (item === null || isObject(item)) return item ?? {};
    throw new KubedeltaError(`${file} must hold a map or a list of maps, since a git generator reads it`);
  });
}

function pathParameters(generator: JsonObject, folder: string, fileNames: JsonObject, isGo: boolean): JsonObject {
  const prefix = digString(generator, "pathParamPrefix");
  const basename = posix.basename(folder);
  const names = { basename, basenameNormalized: normalizeName(basename), ...fileNames };
  const segments = folder.split("/");
  if (isGo) {
    const path = { path: folder, segments, ...names };
    return prefix ? { [prefix]: { path } } : { path };
  }
  const key = prefix ? `${prefix}.path` : "path";
  const bySegment = segments.map((segment, index) => [`${key}[${index}]`, segment] as const);
  return { [key]: folder, ...flattened({ [key]: names }), ...Object.fromEntries(bySegment) };
}
