import { type Edit, hunksBetween, runsBetween } from "../text/hunks.js";
import { inertLine } from "../text/inert.js";
import type { Colors, Style } from "../text/style.js";

const CONTEXT_LINES = 2;
const CONTEXT_CHARACTERS = 30;
/** A pair of lines longer than this is merged into one, since the eye cannot find the difference between them. */
const LONG_LINE = 100;
const NO_FINAL_NEWLINE = " (no newline at the end)";

/** The difference between two strings that are too long to stand side by side. */
export function stringDiff(before: string, after: string, style: Style): string[] {
  const beforeJson = jsonLines(before);
  const afterJson = jsonLines(after);
  const ofJson = beforeJson && afterJson ? lineDiff(beforeJson, afterJson, style) : [];
  if (ofJson.length > 0) return ofJson;
  const endsDiffer = before !== "" && after !== "" && before.endsWith("\n") !== after.endsWith("\n");
  const linesOf = (text: string): string[] => {
    if (text === "") return [];
    if (text.endsWith("\n")) return text.slice(0, -1).split("\n");
    const marked = endsDiffer ? text + NO_FINAL_NEWLINE : text;
    return marked.split("\n");
  };
  return lineDiff(linesOf(before), linesOf(after), style, true);
}

/** JSON on one line, laid out over many. Only white space changes, so that no difference is lost to parsing. */
export function jsonLines(text: string): string[] | undefined {
  if (!/^[[{][^\n]*\n?$/.test(text)) return undefined;
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  let depth = 0;
  const newLine = (): string => `\n${"  ".repeat(Math.min(depth, 30))}`;
  const laidOut = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + newLine();
    if (token === "}" || token === "]") return newLine() + token;
    return token === ":" ? ": " : token.trim();
  });
  return laidOut.split("\n");
}

/** Line numbers are only for lines that the user wrote as such. */
export function lineDiff(
  before: readonly string[],
  after: readonly string[],
  { colors }: Style,
  numbered = false,
): string[] {
  return hunksBetween(before, after, CONTEXT_LINES).flatMap(({ afterOffset, edits }) => {
    const gap = afterOffset > 0 ? [colors.dim(numbered ? `⋮ line ${afterOffset + 1} of the text` : "⋮")] : [];
    return gap.concat(edits.flatMap((_, index) => editLines(edits, index, colors)));
  });
}

function editLines(edits: readonly Edit[], index: number, colors: Colors): string[] {
  const { sign, text } = edits[index] as Edit;
  if (sign === " ") return [colors.dim(`│ ${inertLine(elide(text, LONG_LINE, 0))}`.trimEnd())];
  const paint = sign === "-" ? colors.red : colors.green;
  const words = wordEditsAt(edits, sign === "-" ? index : index - 1);
  if (!words) return [paint(`${sign} ${inertLine(markTrailingSpace(text))}`.trimEnd())];
  if (words.reduce((length, word) => length + word.text.length, 0) > LONG_LINE) {
    return sign === "-" ? [`${colors.yellow("~")} ${mergedLine(words, colors)}`] : [];
  }
  const own = words.filter((word) => word.sign === " " || word.sign === sign);
  const parts = own.map((word, at) => {
    const part = inertLine(at === own.length - 1 ? markTrailingSpace(word.text) : word.text);
    return word.sign === " " ? part : colors.inverse(part);
  });
  return [paint(`${sign} ${parts.join("")}`)];
}

/** The edits within a line, where the one at `index` alone is replaced by one that resembles it. */
function wordEditsAt(edits: readonly Edit[], index: number): Edit[] | undefined {
  const removed = edits[index];
  const added = edits[index + 1];
  if (removed?.sign !== "-" || added?.sign !== "+") return undefined;
  const isPartOfBlock = edits[index - 1]?.sign === "-" || edits[index + 2]?.sign === "+";
  if (isPartOfBlock) return undefined;
  const runs = runsBetween(wordsOf(removed.text), wordsOf(added.text));
  const kept = runs.reduce((length, run) => length + (run.sign === " " ? run.text.length : 0), 0);
  const isSimilar = kept > 0 && kept * 2 >= Math.min(removed.text.length, added.text.length);
  return isSimilar ? runs : undefined;
}

function wordsOf(line: string): string[] {
  return line.match(/[\p{L}\p{M}\p{N}]+|./gsu) ?? [];
}

/** One line with git's word marks, and only the neighbourhood of each. */
function mergedLine(words: readonly Edit[], colors: Colors): string {
  const parts = words.map(({ sign, text }, index) => {
    if (sign === "-") return colors.red(`[-${inertLine(text)}-]`);
    if (sign === "+") return colors.green(`{+${inertLine(text)}+}`);
    const head = index > 0 ? CONTEXT_CHARACTERS : 0;
    const tail = index < words.length - 1 ? CONTEXT_CHARACTERS : 0;
    return inertLine(elide(text, head, tail));
  });
  return parts.join("");
}

function elide(text: string, head: number, tail: number): string {
  if (text.length <= head + tail + CONTEXT_CHARACTERS) return text;
  const characters = [...text];
  if (characters.length <= head + tail) return text;
  return `${characters.slice(0, head).join("")}…${characters.slice(characters.length - tail).join("")}`;
}

function markTrailingSpace(text: string): string {
  let end = text.length;
  while (text[end - 1] === " " || text[end - 1] === "\t") end--;
  return text.slice(0, end) + text.slice(end).replaceAll(" ", "·").replaceAll("\t", "\\t");
}
