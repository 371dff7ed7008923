import { posix } from "node:path";
import { KubedeltaError } from "../../object/errors.js";
import { memoized, weaklyMemoized } from "../../object/memoized.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { ChartLocation } from "../renderers.js";
import { type Dependency, versionToFetch } from "./chart-dependencies.js";
import { localPathOf, ownFiles } from "./chart-inputs.js";
import type { ChartPuller, PulledChart, RemoteChart } from "./chart-puller.js";
import { type LoadedChart, loadArchive, loadFolder } from "./loaded-chart.js";

/** Gives the chart at a location with its dependencies, as `helm dependency build` leaves it. Each is loaded once. */
export function chartLoader(puller: ChartPuller): (location: ChartLocation) => Promise<PulledChart> {
  const bareCharts = weaklyMemoized((tree: RepoTree) => memoized((path: string) => loadFromTree(tree, path)));
  const builtCharts = weaklyMemoized((tree: RepoTree) => memoized((path: string) => build(tree, path)));

  /** Argo CD and Flux both use what is vendored, and fetch only for a chart's own dependencies. */
  async function build(tree: RepoTree, path: string): Promise<PulledChart> {
    const chart = await bareCharts(tree)(path);
    if (tree.isFile(path)) return { chart, warnings: [] };
    const fetched = await Promise.all(missingIn(chart).map((dependency) => obtain(tree, path, chart, dependency)));
    const added = new Set(fetched.map((dependency) => dependency.chart));
    return {
      chart: { ...chart, subcharts: [...chart.subcharts, ...added] },
      warnings: fetched.flatMap(({ warnings }) => warnings),
    };
  }

  async function obtain(tree: RepoTree, path: string, parent: LoadedChart, needed: Dependency): Promise<PulledChart> {
    const { name, repository } = needed;
    try {
      if (repository === "") throw new KubedeltaError("it names no repository, and is not in charts/. Commit it there");
      const folder = localPathOf(tree, path, needed);
      if (folder === undefined) {
        return await puller.pull({ url: repository, name, version: versionToFetch(needed, parent.metadata) });
      }
      const chart = await bareCharts(tree)(folder);
      return { chart, warnings: missingIn(chart).map((absent) => warnOfAbsent(absent, folder)) };
    } catch (error) {
      if (!(error instanceof KubedeltaError)) throw error;
      throw new KubedeltaError(`the dependency ${name} of ${path}: ${error.message}`);
    }
  }

  return async (location) => {
    if (location.type === "folder") return builtCharts(location.tree)(location.tree.locate(location.path));
    return puller.pull(remoteChartOf(location));
  };
}

async function loadFromTree(tree: RepoTree, path: string): Promise<LoadedChart> {
  if (tree.isFile(path)) return loadArchive(tree.bytes(path), path);
  const files = ownFiles(tree, path).map((file) => [posix.relative(path, file), tree.bytes(file)] as const);
  return loadFolder(new Map(files), path);
}

function missingIn({ metadata, subcharts }: LoadedChart): Dependency[] {
  const vendored = new Set(subcharts.map((subchart) => subchart.metadata.name));
  return metadata.dependencies.filter(({ name }) => !vendored.has(name));
}

function warnOfAbsent({ name }: Dependency, folder: string): string {
  return `The dependency ${name} of ${folder} is left out, since Helm fetches no dependencies of a dependency.`;
}

function remoteChartOf(location: Exclude<ChartLocation, { type: "folder" }>): RemoteChart {
  if (location.type === "repository") return location;
  const address = location.url.replace(/\/+$/, "");
  const lastSlash = address.lastIndexOf("/");
  return {
    url: address.slice(0, lastSlash),
    name: address.slice(lastSlash + 1),
    // A tag cannot hold a plus sign, so Helm stores it as an underscore.
    version: location.digest ?? location.semver ?? location.tag?.replaceAll("_", "+") ?? "",
  };
}
