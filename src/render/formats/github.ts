import type { Report } from "../../report/report.js";
import { byImportance, LEVELS, type Level } from "../text/digest.js";
import { countOf } from "../text/style.js";
import { digestOf, repositoryPath } from "./digest-of.js";

/** A job shows no more than these. */
const MAX_ANNOTATIONS = 50;
const COMMANDS: Readonly<Record<Level, string>> = { error: "error", warning: "warning", note: "notice" };

/** Workflow commands that annotate the files, the worst first. */
export function renderGithub(report: Report): string {
  const { command, headline, context, topics } = digestOf(report);
  const items = topics
    .toSorted(byImportance)
    .flatMap((topic) => topic.items)
    .sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  const lines = items.slice(0, MAX_ANNOTATIONS).map(({ rule, level, message, file, line }) => {
    const path = repositoryPath(file);
    const properties = Object.entries({ file: path, line: path && line, title: `kubedelta: ${rule}` });
    const stated = properties.flatMap(([name, value]) =>
      value ? `${name}=${escaped(String(value), /[%\r\n:,]/g)}` : [],
    );
    return `::${COMMANDS[level]} ${stated.join(",")}::${escaped(message, /[%\r\n]/g)}`;
  });
  const rest = items.length - lines.length;
  const closing = [...context, headline, ...(rest > 0 ? [`Left out: ${countOf(rest, "lesser annotation")}.`] : [])];
  return `${[...lines, ...closing.map((line) => `kubedelta ${command}: ${line}`)].join("\n")}\n`;
}

function escaped(text: string, special: RegExp): string {
  return text.replace(
    special,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}
