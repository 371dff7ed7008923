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
    return files.map((file) => {
      const bytes = readFileSync(file);
      const text = (file.endsWith(".tgz") ? gunzipSync(bytes, { maxOutputLength: LARGEST_ARCHIVE }) : bytes).toString();
      const actions = text
        .split("{{")
        .slice(1)
        .map((rest) => rest.slice(0, Math.max(rest.indexOf("}}"), 0)));
      return { file, code: actions.filter((action) => !/^-?\s*\/\*/.test(action)).join("\n") };
    });
  } catch {
    return undefined;
  }
}

function templatesIn(chart: string): string[] {
  const entries = (folder: string, recursive: boolean): string[] =>
    existsSync(folder)
      ? readdirSync(folder, { recursive, encoding: "utf8" })
          .sort()
          .map((name) => join(folder, name))
      : [];
  return [
    ...entries(join(chart, "templates"), true).filter((file) => statSync(file).isFile()),
    ...entries(join(chart, "charts"), false).flatMap((path) =>
      statSync(path).isDirectory() ? templatesIn(path) : path.endsWith(".tgz") ? [path] : [],
    ),
  ];
}
