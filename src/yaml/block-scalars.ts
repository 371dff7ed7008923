import type { Json } from "../object/json.js";
import { resolvePlain } from "../object/yaml-scalar.js";

export interface Cursor {
  /** It ends with a line break. */
  readonly text: string;
  at: number;
  /** That of the line to which `skipToContent` last went, or -1 at the end. */
  indent: number;
}

/** Thrown where the text is left to js-yaml. */
export const UNUSUAL = Symbol("unusual");

const [SPACE, LINE_BREAK, HASH, BACKSLASH] = [32, 10, 35, 92];
const NOT_PLAIN = /^(?:[\n#,[\]{}&*!|>'"%@`?:]|-(?: |$)|$)/;
const NEEDS_A_LOOK = /: | #|\t|[: ]$/;
const BLOCK_HEADER = /[|>]([+-]?)\n( *)(?=[^ \n])/y;
const FOLDS = / {2,}(?![ \n])| *\n[ \n]*/g;
const ESCAPES_AND_FOLDS = new RegExp(`\\\\(?:\n *(?=[^ \n])|[^])|${FOLDS.source}`, "g");
const ESCAPES = new Map(Object.entries({ n: "\n", t: "\t", r: "\r", '"': '"', "\\": "\\", " ": " " }));

/** From the start of a line, past blank lines and comments. */
export function skipToContent(cursor: Cursor): void {
  const { text } = cursor;
  for (let start = cursor.at; start < text.length; ) {
    const at = afterSpaces(text, start);
    const code = text.charCodeAt(at);
    if (code !== LINE_BREAK && code !== HASH) {
      cursor.at = at;
      cursor.indent = at - start;
      return;
    }
    start = text.indexOf("\n", at) + 1;
  }
  cursor.at = text.length - 1;
  cursor.indent = -1;
}

export function afterSpaces(text: string, start: number): number {
  let at = start;
  while (text.charCodeAt(at) === SPACE) at++;
  return at;
}

export function plainScalar(cursor: Cursor, parentIndent: number): Json {
  const { text } = cursor;
  let value = "";
  for (;;) {
    const end = text.indexOf("\n", cursor.at);
    const line = text.slice(cursor.at, end);
    const content = NEEDS_A_LOOK.test(line) ? withoutComment(line) : line;
    if (value === "" && NOT_PLAIN.test(content)) throw UNUSUAL;
    value += content;
    cursor.at = end + 1;
    skipToContent(cursor);
    if (cursor.indent <= parentIndent) break;
    const gap = text.slice(end, cursor.at);
    if (content !== line || gap.includes("#")) throw UNUSUAL;
    value += folded(gap);
  }
  const resolved = resolvePlain(value);
  if (typeof resolved === "number" && !Number.isFinite(resolved)) throw UNUSUAL;
  return resolved === undefined ? value : resolved;
}

function withoutComment(line: string): string {
  let end = line.includes(" #") ? line.indexOf(" #") : line.length;
  while (line.charCodeAt(end - 1) === SPACE) end--;
  const content = line.slice(0, end);
  if (NEEDS_A_LOOK.test(content)) throw UNUSUAL;
  return content;
}

/** One line break reads as a space, and each further one as itself. */
function folded(gap: string): string {
  let breaks = 0;
  for (let at = gap.indexOf("\n"); at >= 0; at = gap.indexOf("\n", at + 1)) breaks++;
  return breaks === 0 ? gap : breaks === 1 ? " " : "\n".repeat(breaks - 1);
}

/** Ends just after the closing quote. */
export function quotedScalar(cursor: Cursor, parentIndent: number): string {
  const { text, at } = cursor;
  const isDouble = text[at] === '"';
  const end = isDouble ? closingDoubleQuote(text, at) : closingSingleQuote(text, at);
  const raw = text.slice(at + 1, end);
  if (end < 0 || raw.includes("\t")) throw UNUSUAL;
  cursor.at = end + 1;
  let lineBreak = raw.indexOf("\n");
  if (lineBreak < 0 && !raw.includes(isDouble ? "\\" : "''")) return raw;
  for (; lineBreak >= 0; lineBreak = raw.indexOf("\n", lineBreak + 1)) {
    const content = afterSpaces(raw, lineBreak + 1);
    if (raw.charCodeAt(content) !== LINE_BREAK && content - lineBreak - 1 <= parentIndent) throw UNUSUAL;
  }
  return isDouble ? raw.replace(ESCAPES_AND_FOLDS, unescaped) : raw.replace(FOLDS, folded).replaceAll("''", "'");
}

function unescaped(sequence: string): string {
  if (sequence[0] !== "\\") return folded(sequence);
  const character = sequence[1] === "\n" && sequence.length > 2 ? "" : ESCAPES.get(sequence.charAt(1));
  if (character === undefined) throw UNUSUAL;
  return character;
}

function closingSingleQuote(text: string, start: number): number {
  let at = text.indexOf("'", start + 1);
  while (at >= 0 && text[at + 1] === "'") at = text.indexOf("'", at + 2);
  return at;
}

function closingDoubleQuote(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return -1;
}

export function blockScalar(cursor: Cursor, parentIndent: number): string {
  const { text } = cursor;
  BLOCK_HEADER.lastIndex = cursor.at;
  const [, chomping, margin = ""] = BLOCK_HEADER.exec(text) ?? [];
  if (chomping === undefined || margin.length <= parentIndent) throw UNUSUAL;
  const folds = text[cursor.at] === ">";
  const parts: string[] = [];
  let breaks = 0;
  let start = BLOCK_HEADER.lastIndex - margin.length;
  while (start < text.length) {
    const end = text.indexOf("\n", start);
    const content = afterSpaces(text, start);
    if (end - start > margin.length && content - start >= margin.length) {
      const line = text.slice(start + margin.length, end);
      if (folds && (line[0] === " " || line[0] === "\t")) throw UNUSUAL;
      const gap = breaks === 1 ? "\n" : "\n".repeat(breaks);
      parts.push(folds ? folded(gap) : gap);
      parts.push(line);
      breaks = 0;
    } else if (content < end) {
      break;
    }
    breaks++;
    start = end + 1;
  }
  cursor.at = start;
  skipToContent(cursor);
  parts.push(chomping === "-" ? "" : "\n".repeat(chomping === "+" ? breaks : 1));
  return parts.join("");
}
