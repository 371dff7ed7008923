import { groupBy } from "../../object/collections.js";
import type { Report } from "../../report/report.js";
import { byImportance, type Level, type Topic } from "../text/digest.js";
import { countOf, groupDigits } from "../text/style.js";
import { digestOf } from "./digest-of.js";
import { escapeMarkup } from "./markup.js";

/** GitHub refuses a comment of more than 65,536 characters. The rest is room for the closing line, and for the poster's own. */
const BUDGET = 64_000;
const LONGEST = { line: 1000, title: 300, body: 8000, context: 4000, unchecked: 16_000 };
const OPEN_AT_MOST = 3;
const SIGNS: Readonly<Record<Level, string>> = { error: "❌", warning: "⚠️", note: "▫️" };

/** A pull-request comment. Users' text stands only in code, where nothing is markup, a link or a mention. */
export function renderMarkdown(report: Report): string {
  const { command, headline, verdicts = [], context, topics } = digestOf(report);
  const notable = topics.filter(({ items }) => items.length > 0).sort(byImportance);
  const clusters = verdicts.length > 0 ? `${fenced(verdicts, "text", LONGEST.context)}\n` : "";
  const opening = `<!-- kubedelta ${command} -->\n### kubedelta ${command}\n\n**${headline}**\n\n${clusters}`;
  const closing = `\n${fenced(context, "text", LONGEST.context)}`;
  let room = BUDGET - opening.length - closing.length;
  if (notable.some(isUnchecked)) room -= LONGEST.unchecked;
  const blocks: string[] = [];
  for (const topic of notable) {
    const isEarlyError = topic.level === "error" && blocks.length < OPEN_AT_MOST;
    const block = blockOf(topic, notable.length <= OPEN_AT_MOST || isEarlyError);
    room -= block.length;
    if (room < 0) break;
    blocks.push(block);
  }
  return opening + blocks.join("") + omissions(notable.slice(blocks.length)) + closing;
}

function isUnchecked({ outcome }: Topic): boolean {
  return outcome === "unchecked";
}

function blockOf(topic: Topic, open: boolean): string {
  const title = escapeMarkup(cut(topic.title, LONGEST.title));
  const summary = `${SIGNS[topic.level]} ${escapeMarkup(topic.label)} <code>${title}</code>`;
  const body = topic.body();
  if (body.length === 0) return `<div>${summary}</div>\n`;
  return `<details${open ? " open" : ""}><summary>${summary}</summary>\n\n${fenced(body, "diff", LONGEST.body)}\n</details>\n`;
}

function fenced(lines: readonly string[], language: string, limit: number): string {
  const kept: string[] = [];
  let size = 0;
  for (const line of lines.map((one) => cut(one, LONGEST.line))) {
    size += line.length + 1;
    if (size > limit) break;
    kept.push(line);
  }
  if (kept.length < lines.length) kept.push(`… ${countOf(lines.length - kept.length, "more line")} left out`);
  const text = kept.join("\n");
  const longestBackticks = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(Math.max(longestBackticks + 1, 3));
  return `${fence}${language}\n${text}\n${fence}\n`;
}

function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // The cut may fall inside a surrogate pair.
  const start = text.slice(0, limit).replace(/[\ud800-\udbff]$/, "");
  return `${start}… (cut)`;
}

function omissions(topics: readonly Topic[]): string {
  if (topics.length === 0) return "";
  const counts = [...groupBy(topics, ({ label }) => label)].map(
    ([label, same]) => `${groupDigits(same.length)} ${label}`,
  );
  const notice = `\n**Left out to fit a comment:** ${counts.join(", ")}. \`-o html\` shows everything.\n`;
  // What failed or was not checked is still named. The margin is for the fence, which grows with backticks in a name.
  const names = topics.filter(isUnchecked).map(({ label, title }) => `${label}: ${cut(title, LONGEST.title)}`);
  return names.length > 0 ? `${notice}\n${fenced(names, "text", LONGEST.unchecked - 3 * LONGEST.title)}` : notice;
}
