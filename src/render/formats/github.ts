import type { Report } from "../../report/report.js";
import { byImportance, type Item, LEVELS, type Level } from "../text/digest.js";
import { countOf } from "../text/style.js";
import { digestOf, repositoryPath } from "./digest-of.js";

/** GitHub shows no more annotations than this for one job. */
const MAX_ANNOTATIONS = 50;
const COMMANDS: Readonly<Record<Level, string>> = { error: "error", warning: "warning", note: "notice" };

/** Workflow commands that annotate the files, the worst first. */
export function renderGithub(report: Report): string {
  const { command, headline, verdicts = [], context, topics } = digestOf(report);
  const items = topics
    .toSorted(byImportance)
    .flatMap((topic) => topic.items)
    .sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  const annotations = items.slice(0, MAX_ANNOTATIONS).map(annotationOf);
  const closing = [...context, ...verdicts, headline];
  const omitted = items.length - annotations.length;
  if (omitted > 0) closing.push(`Left out: ${countOf(omitted, "lesser annotation")}.`);
  const lines = [...annotations, ...closing.map((line) => `kubedelta ${command}: ${line}`)];
  return `${lines.join("\n")}\n`;
}

function annotationOf({ rule, level, message, file, line }: Item): string {
  const path = repositoryPath(file);
  const properties = Object.entries({ file: path, line: path && line, title: `kubedelta: ${rule}` })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${escaped(String(value), /[%\r\n:,]/g)}`);
  return `::${COMMANDS[level]} ${properties.join(",")}::${escaped(message, /[%\r\n]/g)}`;
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, (character) => {
    const hex = character.charCodeAt(0).toString(16).toUpperCase();
    return `%${hex.padStart(2, "0")}`;
  });
}
