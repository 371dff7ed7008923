import { digList, digString, isObject, type Json, type JsonObject } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { cached, memoized, weaklyMemoized } from "../../object/memoized.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { kustomizationsIn, locateFrom, realFolder, usualKustomizationIn } from "./folder.js";
import { additionalValuesFilesOf, chartFolderOf, helmChartsOf, isHelmPlugin } from "./helm-charts.js";
import {
  describeReference,
  isInline,
  type Reference,
  referencesOfKustomization,
  referencesOfPlugin,
  splitKey,
  valuesIn,
  withFoldedKeys,
} from "./references.js";
import { isRemote } from "./remote.js";

const answersOf = weaklyMemoized((_: RepoTree) => new Map<string, readonly string[]>());
const directInputsOf = weaklyMemoized((tree: RepoTree) => memoized((folder: string) => new Inputs(tree, folder)));

/**
 * Every file of the tree that a build of a folder may read, sorted, whether it exists or not. Nothing is run or fetched.
 * `kustomization` stands in for the folder's own.
 * @throws KubedeltaError for a path or a link that leads out of the repository.
 */
export function kustomizationFiles(tree: RepoTree, path: string, kustomization?: JsonObject): readonly string[] {
  return cached(answersOf(tree), canonicalJson([path, kustomization ?? null]), () => {
    const folder = realFolder(tree, tree.locate(path));
    const inputsOf = directInputsOf(tree);
    const reached = new Set([kustomization ? new Inputs(tree, folder, kustomization) : inputsOf(folder)]);
    // A set's iterator reaches what is added on the way.
    for (const { bases } of reached) for (const base of bases) reached.add(inputsOf(base));
    const files = [...reached].flatMap((inputs) => [...inputs.files]);
    return [...new Set(files)].sort();
  });
}

/** The configurations of plugins among some documents. */
export function pluginConfigsIn(documents: readonly Json[]): JsonObject[] {
  return documents.filter(isObject).flatMap((document) => {
    const isList = digString(document, "kind")?.endsWith("List");
    return isList ? pluginConfigsIn(digList(document, "items")) : [document];
  });
}

/** What one kustomization names itself. */
class Inputs {
  readonly files = new Set<string>();
  readonly bases = new Set<string>();
  private readonly tree: RepoTree;
  private readonly folder: string;
  private readonly seenPlugins = new Set<string>();
  private readonly seenCharts = new Set<string>();

  constructor(tree: RepoTree, folder: string, standIn?: JsonObject) {
    this.tree = tree;
    this.folder = folder;
    const own = this.kustomizationOf(folder);
    const kustomization = standIn ?? own;
    for (const reference of referencesOfKustomization(kustomization)) this.add(reference);
    for (const chart of helmChartsOf(kustomization)) this.addChart(chart);
  }

  /** One that cannot be read names nothing. The build says what is wrong with it. */
  private kustomizationOf(folder: string): JsonObject {
    const found = kustomizationsIn(this.tree, folder);
    const [first = usualKustomizationIn(folder)] = found;
    for (const file of [first, ...found]) this.files.add(file);
    return this.documentsOf(first).find(isObject) ?? {};
  }

  private add(reference: Reference): void {
    if (isInline(reference)) {
      if (reference.role === "plugin") this.addPlugins(valuesIn(reference.text));
      return;
    }
    const { name } = splitKey(reference);
    if (isRemote(name)) return;
    const path = locateFrom(this.tree, this.folder, name, describeReference(reference));
    if (reference.role === "plugin") this.addPluginsAt(path);
    else if (reference.role === "resource" && this.tree.isFolder(path)) this.bases.add(realFolder(this.tree, path));
    else this.files.add(path);
  }

  private addPluginsAt(path: string): void {
    if (this.seenPlugins.has(path)) return;
    this.seenPlugins.add(path);
    if (!this.tree.isFolder(path)) {
      this.files.add(path);
      this.addPlugins(this.documentsOf(path));
      return;
    }
    const folder = realFolder(this.tree, path);
    for (const { role, text } of referencesOfKustomization(this.kustomizationOf(folder))) {
      if (role === "resource" && !isRemote(text)) this.addPluginsAt(locateFrom(this.tree, folder, text));
    }
  }

  /** A plugin's paths start at the kustomization that uses it, wherever its configuration is. */
  private addPlugins(documents: readonly Json[]): void {
    for (const config of pluginConfigsIn(documents)) {
      if (config.apiVersion !== "builtin") continue;
      if (isHelmPlugin(config)) this.addChart(withFoldedKeys(config));
      for (const reference of referencesOfPlugin(config)) this.add(reference);
    }
  }

  private addChart(chart: JsonObject): void {
    for (const text of [digString(chart, "valuesfile"), ...additionalValuesFilesOf(chart)]) {
      if (text) this.add({ at: [], role: "file", text });
    }
    this.addChartFolder(locateFrom(this.tree, this.folder, chartFolderOf(chart)));
  }

  private addChartFolder(folder: string): void {
    if (this.seenCharts.has(folder)) return;
    this.seenCharts.add(folder);
    const definition = this.tree.locate(folder, "Chart.yaml");
    for (const link of this.tree.badLinksIn(folder)) this.tree.locate(link);
    for (const file of [definition, ...this.tree.filesIn(folder)]) this.files.add(file);
    for (const dependency of digList(this.documentsOf(definition)[0], "dependencies")) {
      const [, path] = digString(dependency, "repository")?.split(/^file:\/\//) ?? [];
      if (path !== undefined) this.addChartFolder(locateFrom(this.tree, folder, path));
    }
  }

  private documentsOf(file: string): Json[] {
    return this.tree.isFile(file) ? valuesIn(this.tree.text(file)) : [];
  }
}
