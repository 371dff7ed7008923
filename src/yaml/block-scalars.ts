import type { Json } from "../object/json.js";
import { resolvePlain } from "../object/yaml-scalar.js";
import type { KnownBlocks } from "./known-blocks.js";
import { afterSpaces, closingDoubleQuote, closingSingleQuote, countLineBreaks, LINE_BREAK, SPACE } from "./scan.js";

export interface Cursor {
  /** It ends with a line break. */
  readonly text: string;
  at: number;
  /** The indentation of the line to which `skipToContent` last went, or -1 at the end. */
  indent: number;
  readonly known: KnownBlocks | undefined;
}

/** Thrown where the text is left to js-yaml. */
export const UNSUPPORTED = Symbol("unsupported");

const HASH = 0x23;
/** `replace` lists its matches first, and V8 ends the process when there are too many for a list. */
const LONGEST_ESCAPED = 10_000_000;
const NOT_PLAIN = /^(?:[\n#,[\]{}&*!|>'"%@`?:]|-(?: |$)|$)/;
/** A comment, a tab, trailing space, or a colon that would make a key. */
const SPECIAL_IN_PLAIN = /: | #|\t|[: ]$/;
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

export function plainScalar(cursor: Cursor, parentIndent: number): Json {
  const { text } = cursor;
  let value = "";
  for (;;) {
    const end = text.indexOf("\n", cursor.at);
    const line = text.slice(cursor.at, end);
    const content = SPECIAL_IN_PLAIN.test(line) ? withoutComment(line) : line;
    if (value === "" && NOT_PLAIN.test(content)) throw UNSUPPORTED;
    value += content;
    cursor.at = end + 1;
    skipToContent(cursor);
    if (cursor.indent <= parentIndent) break;
    const gap = text.slice(end, cursor.at);
    if (content !== line || gap.includes("#")) throw UNSUPPORTED;
    value += folded(gap);
  }
  const resolved = resolvePlain(value);
  if (typeof resolved === "number" && !Number.isFinite(resolved)) throw UNSUPPORTED;
  return resolved === undefined ? value : resolved;
}

function withoutComment(line: string): string {
  const comment = line.indexOf(" #");
  let end = comment < 0 ? line.length : comment;
  while (line.charCodeAt(end - 1) === SPACE) end--;
  const content = line.slice(0, end);
  if (SPECIAL_IN_PLAIN.test(content)) throw UNSUPPORTED;
  return content;
}

/** One line break reads as a space, and each further one as itself. */
function folded(gap: string): string {
  const breaks = countLineBreaks(gap);
  if (breaks === 0) return gap;
  return breaks === 1 ? " " : "\n".repeat(breaks - 1);
}

/** Ends just after the closing quote. */
export function quotedScalar(cursor: Cursor, parentIndent: number): string {
  const { text, at } = cursor;
  const isDouble = text[at] === '"';
  const end = isDouble ? closingDoubleQuote(text, at) : closingSingleQuote(text, at);
  const raw = text.slice(at + 1, end);
  if (end < 0 || raw.includes("\t")) throw UNSUPPORTED;
  cursor.at = end + 1;
  const escapeMark = isDouble ? "\\" : "''";
  if (!raw.includes("\n") && !raw.includes(escapeMark)) return raw;
  if (raw.length > LONGEST_ESCAPED) throw UNSUPPORTED;
  requireIndented(raw, parentIndent);
  if (isDouble) return raw.replace(ESCAPES_AND_FOLDS, unescaped);
  return raw.replace(FOLDS, folded).replaceAll("''", "'");
}

/** Each later line of a quoted scalar must be blank, or indented further than its parent. */
function requireIndented(raw: string, parentIndent: number): void {
  for (let lineBreak = raw.indexOf("\n"); lineBreak >= 0; lineBreak = raw.indexOf("\n", lineBreak + 1)) {
    const start = lineBreak + 1;
    const content = afterSpaces(raw, start);
    if (raw.charCodeAt(content) !== LINE_BREAK && content - start <= parentIndent) throw UNSUPPORTED;
  }
}

function unescaped(sequence: string): string {
  if (sequence[0] !== "\\") return folded(sequence);
  const joinsLines = sequence[1] === "\n" && sequence.length > 2;
  if (joinsLines) return "";
  const character = ESCAPES.get(sequence.charAt(1));
  if (character === undefined) throw UNSUPPORTED;
  return character;
}

/** A literal (`|`) or folded (`>`) scalar. */
export function blockScalar(cursor: Cursor, parentIndent: number): string {
  const { text } = cursor;
  BLOCK_HEADER.lastIndex = cursor.at;
  const [, chomping, margin = ""] = BLOCK_HEADER.exec(text) ?? [];
  const indent = margin.length;
  if (chomping === undefined || indent <= parentIndent) throw UNSUPPORTED;
  const separator = text[cursor.at] === ">" ? foldedSeparator : literalSeparator;
  const parts: string[] = [];
  let breaks = 0;
  let start = BLOCK_HEADER.lastIndex - indent;
  while (start < text.length) {
    const end = text.indexOf("\n", start);
    const content = afterSpaces(text, start);
    if (end - start > indent && content - start >= indent) {
      const line = text.slice(start + indent, end);
      parts.push(separator(breaks, line), line);
      breaks = 0;
    } else if (content < end) {
      break;
    }
    breaks++;
    start = end + 1;
  }
  cursor.at = start;
  skipToContent(cursor);
  parts.push(finalBreaks(chomping, breaks));
  return parts.join("");
}

/** What the line breaks before a line read as. */
function literalSeparator(breaks: number): string {
  return breaks === 1 ? "\n" : "\n".repeat(breaks);
}

function foldedSeparator(breaks: number, line: string): string {
  // A line that is indented further has rules of its own.
  if (line[0] === " " || line[0] === "\t") throw UNSUPPORTED;
  return folded(literalSeparator(breaks));
}

function finalBreaks(chomping: string, breaks: number): string {
  if (chomping === "-") return "";
  return chomping === "+" ? "\n".repeat(breaks) : "\n";
}
