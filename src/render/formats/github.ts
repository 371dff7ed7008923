import { CONSEQUENCE_RULES } from "../../consequences/rules/index.js";
import { groupBy } from "../../object/collections.js";
import type { Report } from "../../report/report.js";
import { byImportance, type Item, LEVELS, type Level, type Topic } from "../text/digest.js";
import { countOf } from "../text/style.js";
import { digestOf, repositoryPath } from "./digest-of.js";

/** The runner keeps this many errors, warnings and notices of a step, and drops later ones without a word. */
const MAX_PER_LEVEL = 10;
const COMMANDS: Readonly<Record<Level, string>> = { error: "error", warning: "warning", note: "notice" };
/** What the server refuses, and what happens to running things. */
const URGENT_RULES: ReadonlySet<string> = new Set(["rejected", ...CONSEQUENCE_RULES.map(({ id }) => id)]);

/** Workflow commands that annotate the files, the worst first. */
export function renderGithub(report: Report): string {
  const { command, headline, verdicts = [], context, topics } = digestOf(report);
  const items = inOrderOfNeed(topics);
  const byLevel = LEVELS.map((level) => items.filter((item) => item.level === level));
  const overflows = byLevel.some((same) => same.length > MAX_PER_LEVEL);
  const kept: Item[] = [];
  const omissions: string[] = [];
  for (const [index, level] of LEVELS.entries()) {
    const same = byLevel[index] ?? [];
    // The last notice then says what is left out.
    const room = overflows && level === "note" ? MAX_PER_LEVEL - 1 : MAX_PER_LEVEL;
    kept.push(...same.slice(0, room));
    if (same.length > room) omissions.push(countOf(same.length - room, COMMANDS[level]));
  }
  const lines = kept.map(workflowCommandOf);
  if (overflows) {
    const message = `Left out, as GitHub keeps ${MAX_PER_LEVEL} of each for a step: ${omissions.join(", ")}. ${headline}`;
    lines.push(workflowCommandOf({ rule: "left-out", level: "note", message }));
  }
  const closing = [...context, ...verdicts, headline].map((line) => `kubedelta ${command}: ${line}`);
  return `${[...lines, ...closing].join("\n")}\n`;
}

/** The urgent items take turns, so that neither one object's refusals nor one rule crowds out the others. */
function inOrderOfNeed(topics: readonly Topic[]): Item[] {
  const isUrgent = ({ rule }: Item): boolean => URGENT_RULES.has(rule);
  const byTopic = topics.toSorted(byImportance).map(({ items }) => items);
  const urgent = inTurns(byTopic.map((items) => items.filter(isUrgent)));
  const byRule = groupBy(urgent, ({ level, rule }) => `${level} ${rule}`);
  const others = byTopic.flat().filter((item) => !isUrgent(item));
  return [...inTurns([...byRule.values()]), ...others];
}

/** The first of each list, then the second of each, and so on. */
function inTurns(lists: readonly (readonly Item[])[]): Item[] {
  const numbered = lists.flatMap((items) => items.map((item, turn) => ({ item, turn })));
  return numbered.sort((a, b) => a.turn - b.turn).map(({ item }) => item);
}

function workflowCommandOf({ rule, level, message, file, line }: Omit<Item, "key">): string {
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
