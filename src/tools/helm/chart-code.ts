// Which of a chart's template code a render may run.
import { weaklyMemoized } from "../../object/memoized.js";
import { actionsIn, type TemplateCode } from "./chart-files.js";
import type { Setting, ValuesFile } from "./chart-values.js";
import { codeIn, isTemplate, type LoadedChart } from "./loaded-chart.js";
import { reachableCode } from "./reachable-code.js";

export interface ChartWithValues {
  readonly chart: LoadedChart;
  readonly values: readonly ValuesFile[];
  readonly settings: readonly Setting[];
}

export const templateCodeOf = weaklyMemoized((chart: LoadedChart) => codeIn(chart, isTemplate));
const dataCodeOf = weaklyMemoized((chart: LoadedChart) => codeIn(chart, isData));

/** What may run without any values from outside the chart. */
export const ownCodeOf = weaklyMemoized((chart: LoadedChart) => {
  const reached = reachableCode(templateCodeOf(chart));
  return usesTpl(reached) ? reachableCode([...templateCodeOf(chart), ...dataCodeOf(chart)]) : reached;
});

/** With `tpl`, a chart runs its values and its other files as templates too. */
export function codeOf({ chart, values, settings }: ChartWithValues): readonly TemplateCode[] {
  const own = ownCodeOf(chart);
  if (!usesTpl(own)) return own;
  const given = [...values, ...settings].map(({ text }) => ({ file: "values", code: actionsIn(text) }));
  const written = given.filter(({ code }) => code !== "");
  return written.length === 0 ? own : reachableCode([...templateCodeOf(chart), ...dataCodeOf(chart), ...written]);
}

function usesTpl(templates: readonly TemplateCode[]): boolean {
  return templates.some(({ code }) => /\btpl\b/.test(code));
}

function isData(path: string): boolean {
  return !isTemplate(path) && !path.startsWith("crds/") && !path.endsWith(".md");
}
