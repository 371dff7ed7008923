import { dirname, isAbsolute, join, posix, resolve } from "node:path";
import { KubedeltaError } from "../object/errors.js";
import type { Path } from "../object/path.js";
import { hint } from "../object/suggest.js";
import type { Repository } from "../system/repository-url.js";
import { readConfigFile } from "./config-file.js";
import { type SourceEntry, sourcesSchema } from "./schema.js";
import type { SettingsFile } from "./settings-file.js";

/** Its paths start at the working directory, or at the root of its repository. */
export interface ConfiguredSource extends Omit<SourceEntry, "repository"> {
  readonly repository?: Repository | undefined;
}

const MANIFEST_KEYS = ["files", "kustomize", "chart"] as const;

/** The `sources` of kubedelta.yaml, or those of them that `names` picks. */
export function configuredSources(path: string | undefined, names: readonly string[] = []): ConfiguredSource[] {
  const file = readConfigFile(path);
  const sources = file ? sourcesIn(file) : [];
  const known = sources.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new KubedeltaError(`the configuration has no source ${unknown}${hint(unknown, known)}`);
  return sources.filter(({ name }) => names.length === 0 || names.includes(name));
}

function sourcesIn(file: SettingsFile): ConfiguredSource[] {
  const entries = file.parse(["sources"], sourcesSchema()) ?? [];
  const names = new Set<string>();
  return entries.map((entry, index) => {
    const at = ["sources", index];
    if (names.has(entry.name)) throw file.error(at, `another source is named ${entry.name} too`);
    names.add(entry.name);
    requireManifests(entry, file, at);
    return withLocatedPaths(entry, file, at);
  });
}

function requireManifests(entry: SourceEntry, file: SettingsFile, at: Path): void {
  if (MANIFEST_KEYS.some((key) => entry[key]?.length)) return;
  if (entry.release === undefined) throw file.error(at, "a source needs files, kustomize, chart or release");
  if (entry.repository) throw file.error(at, "a source with a repository needs files, kustomize or chart");
  if (file.at([...at, "chart"]) === null)
    throw file.error([...at, "chart"], "chart is blank. Name one, or remove the key to check the installed release");
}

/** A path is relative to the file, wherever the command runs. */
function withLocatedPaths(entry: SourceEntry, file: SettingsFile, at: Path): ConfiguredSource {
  const repository = entry.repository && repositoryOf(entry.repository, file, [...at, "repository"]);

  function locate(path: string): string {
    if (!repository) return isAbsolute(path) || path.includes("://") ? path : join(dirname(file.name), path);
    if (leavesRepository(path)) throw file.error(at, `${path} is not a path inside the repository`);
    return posix.normalize(path);
  }

  function locateChart(chart: string): string {
    // As for Helm, only a chart that starts with a dot or a slash is surely a folder.
    const isFolder = chart.startsWith(".") || (repository !== undefined && chart.startsWith("/"));
    if (!isFolder) return chart;
    const folder = locate(chart);
    return isAbsolute(folder) ? folder : `./${folder}`;
  }

  return {
    ...entry,
    repository,
    files: entry.files?.map(locate),
    kustomize: entry.kustomize?.map(locate),
    values: entry.values?.map(locate),
    chart: entry.chart && locateChart(entry.chart),
  };
}

function leavesRepository(path: string): boolean {
  return isAbsolute(path) || /:\/\/|\\/.test(path) || posix.normalize(path).split("/")[0] === "..";
}

export function repositoryOf({ url, ref }: Repository, file: SettingsFile, at: Path): Repository {
  if (url.startsWith("-")) throw file.error([...at, "url"], "a URL cannot start with -");
  if (ref !== undefined && /^[-+]|[\s:*^~?[\\]/.test(ref))
    throw file.error([...at, "ref"], "this is not the name of a branch or tag, or the whole id of a commit");
  // As for git, whatever has no colon before its first slash is a folder.
  return { url: /^[^/]+:/.test(url) ? url : resolve(dirname(file.name), url), ref };
}
