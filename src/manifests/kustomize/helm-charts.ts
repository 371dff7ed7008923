import { digList, digString, isObject, type JsonObject } from "../../object/json.js";
import { withFoldedKeys } from "./references.js";

/** The entries of `helmCharts`, each with its `chartHome`, as `HelmChartInflationGenerator` has it. Keys are folded. */
export function helmChartsOf(kustomization: JsonObject): JsonObject[] {
  const { helmcharts, helmglobals } = withFoldedKeys(kustomization);
  const globals = isObject(helmglobals) ? withFoldedKeys(helmglobals) : {};
  const charts = digList(helmcharts).filter(isObject);
  return charts.map((chart) => ({ ...withFoldedKeys(chart), charthome: globals.charthome ?? null }));
}

export function isHelmPlugin(config: JsonObject): boolean {
  return config.kind === "HelmChartInflationGenerator";
}

/** Where Kustomize looks for a chart before it pulls it, from the kustomization's folder. */
export function chartFolderOf(chart: JsonObject): string {
  const home = digString(chart, "charthome") || "charts";
  const name = digString(chart, "name") ?? "";
  return chart.repo && chart.version ? `${home}/${name}-${chart.version}/${name}` : `${home}/${name}`;
}

export function additionalValuesFilesOf(chart: JsonObject): string[] {
  return digList(chart, "additionalvaluesfiles").map(String);
}
