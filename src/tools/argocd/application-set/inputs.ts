// What decides the Applications of an ApplicationSet, as far as that is known before any template is filled.
import { dig, digList, digString, type Json, type JsonObject } from "../../../object/json.js";
import type { DiscoveryContext } from "../../discovery.js";
import { type Generator, generatorsIn } from "./generators.js";
import { selectPaths } from "./git.js";
import { foldersOf, folderTest, templatedTest } from "./paths.js";

/** The generators of a spec, and those inside them. */
export function allGeneratorsOf(spec: JsonObject): Generator[] {
  const generators = digList(spec, "generators").flatMap(generatorsIn);
  return generators.flatMap((generator) => [generator, ...allGeneratorsOf(generator.settings)]);
}

/** The files and folders of this repository that git generators may give. */
export function gitInputsOf(
  generators: readonly Generator[],
  context: DiscoveryContext,
): { files: string[]; folders: string[] } {
  const local = generators.filter(({ type, settings }) => type === "git" && mayBeHere(settings, "revision", context));
  const patterns = (field: string) =>
    local.flatMap(({ settings }) => digList(settings, field)).filter((item) => dig(item, "exclude") !== true);
  const directories = patterns("directories");
  const testOfFolder = (pattern: string) => (isTemplated(pattern) ? templatedTest(pattern) : folderTest(pattern));
  return {
    files: selectPaths(context.tree.files, patterns("files"), templatedTest),
    folders: directories.length > 0 ? selectPaths(foldersOf(context.tree), directories, testOfFolder) : [],
  };
}

/** The files that its Applications may deploy. Where those cannot be generated, a change to one must not pass unseen. */
export function templateInputsOf(
  spec: JsonObject,
  generators: readonly Generator[],
  context: DiscoveryContext,
): string[] {
  const templates = [spec, ...generators.map(({ settings }) => settings)].map((holder) =>
    dig(holder, "template", "spec"),
  );
  const sources = templates.flatMap((template) => [dig(template, "source") ?? {}, ...digList(template, "sources")]);
  const local = sources.filter((source) => mayBeHere(source, "targetRevision", context));
  if (local.length === 0) return [];
  const folders = local.flatMap((source) => digString(source, "path") ?? []).map((path) => `${path}/*`);
  const valueFiles = sources.flatMap(valueFilesOf);
  const items = [...folders, ...valueFiles].map((path) => ({ path }));
  return selectPaths(context.tree.files, items, templatedTest);
}

function valueFilesOf(source: Json): string[] {
  const fromRoot = /^(?:\$[^/]*)?\//;
  return digList(source, "helm", "valueFiles")
    .map(String)
    .map((file) => (fromRoot.test(file) ? file.replace(fromRoot, "") : `${digString(source, "path") ?? "."}/${file}`));
}

function mayBeHere(source: Json, revisionField: string, context: DiscoveryContext): boolean {
  const url = digString(source, "repoURL");
  const revision = digString(source, revisionField) || undefined;
  if (url === undefined || !(isTemplated(url) || context.isThisRepository(url))) return false;
  return isTemplated(revision) || context.isThisBranch(revision);
}

function isTemplated(text: string | undefined): boolean {
  return text?.includes("{{") === true;
}
