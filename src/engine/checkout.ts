import { join, sep } from "node:path";
import type { Checkout } from "../system/repository.js";
import type { Source, Unit } from "../tools/unit.js";

/** The same unit, with its paths in a checkout of its repository. */
export function inCheckout<T extends Pick<Unit, "sources" | "repository">>({ folder }: Checkout, unit: T): T {
  const sources = unit.sources.map((source) => locatedIn(folder, source));
  return { ...unit, repository: undefined, sources };
}

function locatedIn(folder: string, source: Source): Source {
  const locate = (path: string): string => join(folder, path);
  if (source.type === "files") return { ...source, paths: source.paths.map(locate) };
  if (source.type === "kustomization") return { ...source, path: locate(source.path) };
  if (source.type !== "chart") return source;
  const chart = source.chart.startsWith(".") ? locate(source.chart) : source.chart;
  return { ...source, chart, values: source.values.map(locate) };
}

export function namedFromRoot({ folder }: Checkout, text: string): string {
  return text.replaceAll(folder + sep, "").replaceAll(folder, ".");
}
