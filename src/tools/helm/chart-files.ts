import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { memoized } from "../../object/memoized.js";
import type { FindTemplate } from "./rendered.js";

/** The `{{ … }}` actions of one template, or of all those in an archive. */
export interface TemplateCode {
  readonly file: string;
  readonly code: string;
}

const LARGEST_ARCHIVE = 128 << 20;
const COMMENT = /^-?\s*\/\*/;

/** Helm names a template from the chart's name on. One that is not on disk keeps that name. */
export function templateFinder(chart: string): FindTemplate {
  return memoized((source: string) => {
    const file = join(chart, source.slice(source.indexOf("/") + 1));
    try {
      return { file, text: readFileSync(file, "utf8") };
    } catch {
      return { file: source };
    }
  });
}

/** The code of a local chart and its subcharts. Undefined for a chart that cannot be searched. */
export function codeOfChart(chart: string): TemplateCode[] | undefined {
  try {
    const files = statSync(chart).isDirectory() ? templatesIn(chart) : [chart];
    return files.map((file) => ({ file, code: actionsIn(textOf(file)) }));
  } catch {
    return undefined;
  }
}

/** A tar archive holds its files as they are, so it can be searched as one text. */
function textOf(file: string): string {
  const bytes = readFileSync(file);
  if (!file.endsWith(".tgz")) return bytes.toString();
  return gunzipSync(bytes, { maxOutputLength: LARGEST_ARCHIVE }).toString();
}

export function actionsIn(template: string): string {
  const afterOpenings = template.split("{{").slice(1);
  const actions = afterOpenings.map((rest) => rest.slice(0, Math.max(rest.indexOf("}}"), 0)));
  return actions.filter((action) => !COMMENT.test(action)).join("\n");
}

function templatesIn(chart: string): string[] {
  const own = entriesOf(join(chart, "templates"), { recursive: true }).filter((path) => statSync(path).isFile());
  const ofSubcharts = entriesOf(join(chart, "charts"), { recursive: false }).flatMap(templatesOfSubchart);
  return [...own, ...ofSubcharts];
}

function templatesOfSubchart(path: string): string[] {
  if (statSync(path).isDirectory()) return templatesIn(path);
  return path.endsWith(".tgz") ? [path] : [];
}

function entriesOf(folder: string, { recursive }: { recursive: boolean }): string[] {
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder, { recursive, encoding: "utf8" });
  return names.sort().map((name) => join(folder, name));
}
