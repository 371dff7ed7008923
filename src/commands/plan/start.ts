import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { DEFAULT_CONFIG } from "../../config/config-file.js";
import { configuredSources } from "../../config/sources.js";
import type { Change, Side } from "../../engine/plan/change.js";
import type { Start } from "../../engine/plan/discover.js";
import type { FileSearch } from "../../engine/plan/file-search.js";
import { IN_CLUSTER, plainOwner } from "../../engine/plan/node.js";
import { clusterOfFolder, type Root } from "../../engine/plan/roots.js";
import { KUSTOMIZATION_FILES } from "../../manifests/kustomize/build.js";
import { readManifests } from "../../manifests/read.js";
import { KubedeltaError, refuseIf } from "../../object/errors.js";
import { describeProblem } from "../../render/text/summary-text.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { Source } from "../../tools/unit.js";
import { sourcesOf } from "../options/input.js";
import { ownerOf } from "../options/owner.js";
import type { PlanOptions } from "./options.js";

/** The roots that the options name, or else the whole repository and the sources of the configuration. */
export async function startOf(
  options: PlanOptions,
  change: Change,
  searches: Readonly<Record<Side, FileSearch>>,
): Promise<Start> {
  const { roots = [], values = [] } = options;
  const given: Root[] = [];
  const places: string[] = [];
  for (const path of roots) {
    const inner = pathIn(change.head, path);
    const source = inner === undefined ? await outsideSource(path) : sourceAt(inner, path, values, change, searches);
    if (source) given.push(rootOf(inner ?? path, source, roots.length > 1));
    else places.push(inner as string);
  }
  const hasChart = given.some(({ sources }) => sources.some(({ type }) => type === "chart"));
  refuseIf(values.length > 0 && !hasChart, "--values is for a ROOT that is a chart");
  if (roots.length > 0) return { given: { base: given, head: given }, places };
  const config = options.config ?? DEFAULT_CONFIG;
  return { given: { base: sourcesAt(config, change, "base"), head: sourcesAt(config, change, "head") }, places: ["."] };
}

function rootOf(name: string, source: Source, isOneOfSeveral: boolean): Root {
  const rendersOwners = source.type === "chart" || source.type === "kustomization";
  // What these hold is not known yet, and two overlays of one base would hold the same owners.
  const cluster = clusterOfFolder(name) ?? (isOneOfSeveral && rendersOwners ? name : IN_CLUSTER);
  const owner = plainOwner(source.type === "chart" ? "helm" : undefined);
  return { kind: "Root", name, cluster, sources: [source], namespace: undefined, owner };
}

/** Undefined for a file or folder with owners, among which the roots are then looked for. */
function sourceAt(
  path: string,
  asGiven: string,
  values: readonly string[],
  change: Change,
  searches: Readonly<Record<Side, FileSearch>>,
): Source | undefined {
  const trees = [change.base, change.head];
  const has = (name: string): boolean => trees.some((tree) => tree.isFile(posix.join(path, name)));
  if (!trees.some((tree) => tree.isFile(path) || tree.isFolder(path)))
    throw new KubedeltaError(`the repository has no ${asGiven}, now or at ${change.baseName}`);
  if (has("Chart.yaml")) {
    const files = values.map((file) => valuesFileIn(change, file, path));
    const release = posix.basename(path === "." ? change.head.root : path);
    return { type: "chart", chart: `./${path}`, version: undefined, release, values: files, set: [], setString: [] };
  }
  if (KUSTOMIZATION_FILES.some(has)) return { type: "kustomization", path };
  const holdsOwners = (side: Side): boolean =>
    searches[side].markedAmong([path, ...change[side].filesIn(path)]).length > 0;
  return holdsOwners("base") || holdsOwners("head") ? undefined : { type: "files", paths: [path], recursive: true };
}

/** From the working directory, or else from the chart's folder. */
function valuesFileIn({ base, head }: Change, file: string, chart: string): string {
  const candidates = [pathIn(head, file), posix.join(chart, file)];
  const path = candidates.find((one) => one !== undefined && (head.isFile(one) || base.isFile(one)));
  if (path === undefined) throw new KubedeltaError(`the repository has no values file ${file}`);
  return path;
}

/** A file that is in no revision, such as an Application that was applied by hand, is the same at both. */
async function outsideSource(path: string): Promise<Source> {
  const { manifests, problems } = await readManifests([path], { recursive: true });
  if (problems.length > 0) throw new KubedeltaError(problems.map(describeProblem).join("\n"));
  return { type: "objects", objects: manifests.map(({ object }) => object) };
}

/** The sources of the configuration as it is at one revision. One outside the repository is the same at both. */
function sourcesAt(config: string, change: Change, side: Side): Root[] {
  const inner = pathIn(change.head, config);
  const isTracked = inner !== undefined && (change.head.isFile(inner) || change.base.isFile(inner));
  const tree = isTracked ? change[side].holderOf(inner) : change.head;
  const file = isTracked ? join(tree.root, inner) : resolve(config);
  if (!existsSync(file)) return [];
  return configuredSources(file).map((entry) => {
    const { name, namespace, repository, cluster = IN_CLUSTER } = entry;
    const sources = sourcesOf(entry).map((source) => (repository ? source : inTree(source, tree)));
    const missing = side === "head" && !repository ? sources.flatMap((source) => missingOf(source, change)) : [];
    return { kind: "Source", name, cluster, namespace, repository, sources, missing, owner: ownerOf(entry) };
  });
}

/** A path that only the base has is removed by the change. One that neither has is a mistake, as are values that are gone. */
function missingOf(source: Source, { base, head }: Change): string[] {
  const isIn = (tree: RepoTree, path: string): boolean => tree.isFile(path) || tree.isFolder(path);
  const isNowhere = (path: string): boolean => !isIn(base, path) && !isIn(head, path);
  if (source.type === "files") return source.paths.filter(isNowhere);
  if (source.type === "kustomization") return [source.path].filter(isNowhere);
  if (source.type !== "chart") return [];
  const local = source.chart.startsWith(".") ? [posix.normalize(source.chart).replace(/\/$/, "")] : [];
  if (local.some((path) => !isIn(head, path))) return local.filter(isNowhere);
  return source.values.filter((file) => !head.isFile(file));
}

/** The configuration gives paths on disk. One that leads out of the repository fails its source. */
function inTree(source: Source, tree: RepoTree): Source {
  const locate = (path: string): string => relative(tree.root, path).split(sep).join("/") || ".";
  if (source.type === "files") return { ...source, paths: source.paths.map(locate) };
  if (source.type === "kustomization") return { ...source, path: locate(source.path) };
  if (source.type !== "chart") return source;
  const chart = isAbsolute(source.chart) ? `./${locate(source.chart)}` : source.chart;
  return { ...source, chart, values: source.values.map(locate) };
}

/** A path from the working directory, as one of the repository. Undefined outside it. */
export function pathIn(tree: RepoTree, path: string): string | undefined {
  const absolute = resolve(realpathSync(process.cwd()), path);
  const inner = relative(tree.root, existsSync(absolute) ? realpathSync(absolute) : absolute);
  if (inner.split(sep)[0] === ".." || isAbsolute(inner)) return undefined;
  return inner.split(sep).join("/") || ".";
}
