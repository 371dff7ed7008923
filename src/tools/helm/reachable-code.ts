import { posix } from "node:path";
import type { TemplateCode } from "./chart-files.js";

const DEFINITION = /\bdefine\s+"([^"]+)"/;
const QUOTED = /"([^"\s]+)"/g;
/** A name that is put together may be any. The name of a template's file is no helper's. */
const COMPUTED_NAME = /\binclude\s+(?![\s"]|\(print\w*\s[^)]*\.Template\.BasePath)/;

/** Leaves out the helpers that nothing names. Library charts hold many, and a chart uses few. */
export function reachableCode(templates: readonly TemplateCode[]): readonly TemplateCode[] {
  const reached = templates.flatMap(rootOf);
  const helpers = helpersIn(templates.filter(({ file }) => isPartial(file)));
  // The list grows while it is read.
  for (const { code } of reached) {
    if (COMPUTED_NAME.test(code)) return templates;
    for (const [, name = ""] of code.matchAll(QUOTED)) {
      reached.push(...(helpers.get(name) ?? []));
      helpers.delete(name);
    }
  }
  return reached;
}

/** What runs without being named. A partial's own text runs when another template includes its file. */
function rootOf(template: TemplateCode): TemplateCode[] {
  if (posix.basename(template.file) === "NOTES.txt") return [];
  if (!isPartial(template.file)) return [template];
  const [beforeHelpers = ""] = template.code.split(DEFINITION, 1);
  return [{ ...template, code: beforeHelpers }];
}

function isPartial(file: string): boolean {
  return file.includes("templates/") && posix.basename(file).startsWith("_");
}

/** Several charts may define one name. A helper is taken to last until the next, since definitions do not nest. */
function helpersIn(partials: readonly TemplateCode[]): Map<string, TemplateCode[]> {
  const helpers = new Map<string, TemplateCode[]>();
  for (const { file, code } of partials) {
    const [, ...parts] = code.split(DEFINITION);
    for (let at = 0; at < parts.length; at += 2) {
      const [name = "", body = ""] = parts.slice(at, at + 2);
      helpers.set(name, [...(helpers.get(name) ?? []), { file, code: body }]);
    }
  }
  return helpers;
}
