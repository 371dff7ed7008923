// Matches `GetAppSourceType` of Argo CD's repo server: which tool renders a source, and with what settings.

import { posix } from "node:path";
import { KUSTOMIZATION_FILES } from "../../../manifests/kustomize/build.js";
import { KubedeltaError, messageOf } from "../../../object/errors.js";
import {
  digList,
  digObject,
  digString,
  entriesOf,
  getKey,
  isBlank,
  isObject,
  type Json,
  type JsonObject,
  withValue,
} from "../../../object/json.js";
import type { ManifestInput } from "../../../object/manifest.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import { parseYaml } from "../../../yaml/parse.js";
import type { DiscoveryContext } from "../../discovery.js";

const SOURCE_TYPES = ["helm", "kustomize", "directory", "plugin"] as const;
export type SourceType = (typeof SOURCE_TYPES)[number];

/** One source of an Application, with all that is needed to read it. */
export interface Source {
  readonly application: JsonObject;
  readonly context: DiscoveryContext;
  /** The entry of `spec.sources`, with the overrides of its folder. */
  readonly spec: JsonObject;
  /** Absent for a chart from a repository, and for a git repository that is not fetched yet. */
  readonly tree: RepoTree | undefined;
  readonly folder: string;
  /** The repositories of the sources that have a `ref`, by `$ref`. One that is not fetched yet is undefined. */
  readonly refs: ReadonlyMap<string, RepoTree | undefined>;
}

export interface SourceInFolder extends Source {
  readonly tree: RepoTree;
}

/** What the manifests of a source depend on, besides the Application's spec. */
export interface Inputs {
  readonly files: readonly string[];
  readonly settings?: Json;
}

export interface SourceRenderer<S extends Source> {
  inputs(source: S): Inputs;
  render(source: S): Promise<ManifestInput>;
}

/** A hydrator only commits what its dry source renders to, so that source says what is deployed. */
export function sourcesOf(application: JsonObject): JsonObject[] {
  const drySource = digObject(application, "spec", "sourceHydrator", "drySource");
  if (drySource) return [drySource];
  const several = digList(application, "spec", "sources").filter(isObject);
  if (several.length > 0) return several;
  const source = digObject(application, "spec", "source");
  if (!source) throw new KubedeltaError("it has no source: give it spec.source or spec.sources");
  return [source];
}

/** A chart from a Helm repository, or an artifact from an OCI registry. */
export function isPackaged(spec: JsonObject): boolean {
  return Boolean(spec.chart) || textOf(spec, "repoURL").startsWith("oci://");
}

/** Empty where the field is absent, as in Go. */
export function textOf(value: Json | undefined, key: string): string {
  const field = isObject(value) ? getKey(value, key) : undefined;
  return typeof field === "object" || field === undefined ? "" : String(field);
}

/** Matches `NormalizeSource`: settings that say nothing do not choose a tool. An empty `plugin` does. */
export function withoutEmptySettings(spec: JsonObject): JsonObject {
  const empty = ["helm", "kustomize", "directory"].filter((type) => isBlank(spec[type]));
  return empty.reduce((rest, type) => withValue(rest, [type], undefined), spec);
}

/** Matches `mergeSourceParameters`. A file cannot change where the source is. */
export function withOverrides(spec: JsonObject, tree: RepoTree, files: readonly string[]): JsonObject {
  let merged = spec;
  for (const file of files) {
    const overrides = parseMapping(tree.text(file), file);
    const settings = entriesOf(overrides).filter(([key]) => SOURCE_TYPES.some((type) => type === key));
    merged = mergePatch(merged, Object.fromEntries(settings));
  }
  return merged;
}

/** Argo CD decodes the result over the settings that it had, so a null removes only what is inside `valuesObject`. */
function mergePatch(target: JsonObject, patch: JsonObject, removes = false): JsonObject {
  let merged = target;
  for (const [key, value] of entriesOf(patch)) {
    if (value === null && !removes) continue;
    const isValues = removes || key === "valuesObject";
    const next = isObject(value) ? mergePatch(digObject(merged, key) ?? {}, value, isValues) : value;
    merged = withValue(merged, [key], next ?? undefined);
  }
  return merged;
}

export function sourceTypeOf({ spec, tree, folder }: Source): SourceType {
  const stated = SOURCE_TYPES.filter((type) => isObject(spec[type]));
  if (stated.length > 1) {
    throw new KubedeltaError(`a source has settings for ${stated.join(" and ")}, which Argo CD refuses: keep one`);
  }
  if (stated[0]) return stated[0];
  if (!tree) return isPackaged(spec) ? "helm" : "directory";
  if (kustomizationFileIn(tree, folder)) return "kustomize";
  return tree.isFile(posix.join(folder, "Chart.yaml")) ? "helm" : "directory";
}

export function kustomizationFileIn(tree: RepoTree, folder: string): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => posix.join(folder, name)).find((path) => tree.isFile(path));
}

export function parseMapping(text: string, place: string): JsonObject {
  let value: Json;
  try {
    value = parseYaml(text) ?? {};
  } catch (error) {
    throw new KubedeltaError(`${place} is not valid YAML: ${messageOf(error)}`);
  }
  if (!isObject(value)) throw new KubedeltaError(`${place} must be a mapping`);
  return value;
}

export function applicationNameOf({ application }: Pick<Source, "application">): string {
  return digString(application, "metadata", "name") ?? "";
}
