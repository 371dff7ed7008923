import { locateFrom } from "../../manifests/kustomize/folder.js";
import { additionalValuesFilesOf, chartFolderOf } from "../../manifests/kustomize/helm-charts.js";
import { KubedeltaError } from "../../object/errors.js";
import { digList, digObject, digString, type JsonObject } from "../../object/json.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { ChartLocation, ChartRequest, ValuesLayer } from "../../tools/renderers.js";

/** The kustomization that asks for a chart. */
export interface ChartUser {
  readonly tree: RepoTree;
  readonly folder: string;
  /** Its own, or else that of the nearest kustomization that includes it. */
  readonly namespace: string | undefined;
  valuesOf(name: string): Promise<ValuesLayer>;
}

/** Matches HelmChart.AsHelmArgs in sigs.k8s.io/kustomize/api/types. The keys of `chart` are folded. */
export async function chartRequestOf(chart: JsonObject, user: ChartUser): Promise<ChartRequest> {
  const release = digString(chart, "releasename") || digString(chart, "nametemplate") || "release-name";
  if (release.includes("{{")) throw new KubedeltaError("a chart's nameTemplate is not evaluated. Set releaseName");
  const additional = await Promise.all(additionalValuesFilesOf(chart).map(user.valuesOf));
  return {
    chart: chartLocationOf(chart, user),
    release,
    namespace: digString(chart, "namespace") || user.namespace || "default",
    values: [...(await mainValuesOf(chart, user)), ...additional],
    skipCrds: chart.includecrds !== true,
    skipTests: chart.skiptests === true,
    kubeVersion: digString(chart, "kubeversion") || undefined,
    apiVersions: digList(chart, "apiversions").map(String),
  };
}

function chartLocationOf(chart: JsonObject, { tree, folder }: ChartUser): ChartLocation {
  const name = digString(chart, "name");
  if (!name) throw new KubedeltaError("a chart has no name");
  const path = locateFrom(tree, folder, chartFolderOf(chart));
  if (tree.isFolder(path)) return { type: "folder", tree, path };
  const url = digString(chart, "repo");
  if (!url) throw new KubedeltaError(`the chart ${name} has no repo, and the repository has no folder ${path}`);
  const anyVersion = chart.devel === true ? ">=0.0.0-0" : "*";
  return { type: "repository", url, name, version: String(chart.version || anyVersion) };
}

async function mainValuesOf(chart: JsonObject, user: ChartUser): Promise<ValuesLayer[]> {
  const name = digString(chart, "valuesfile");
  const fromFile = name ? [await user.valuesOf(name)] : [];
  const values = digObject(chart, "valuesinline") ?? {};
  if (Object.keys(values).length === 0) return fromFile;
  const inline: ValuesLayer = { type: "object", values };
  switch (chart.valuesmerge || "override") {
    case "override":
      return [...fromFile, inline];
    case "merge":
      return [inline, fromFile[0] ?? { type: "chart-file", path: "values.yaml", isOptional: true }];
    case "replace":
      return [inline];
    default:
      throw new KubedeltaError("a chart's valuesMerge must be override, merge or replace");
  }
}
