import type { Step } from "../object/path.js";
import { afterSpaces } from "./scan.js";

interface Start {
  readonly line: number;
  readonly column: number;
}

/** A key or an item, with the lines that it spans. */
interface Entry {
  readonly line: number;
  /** Where its content starts: the rest of an item's own line, or else the next line. */
  readonly content: Start | undefined;
  end: number;
  children: Map<Step, Entry> | undefined;
}

/** What the first line of an entry tells. An item has no key. */
interface Head extends Pick<Entry, "content"> {
  readonly key?: string | undefined;
}

interface Lines {
  /** `EMPTY` for a line without content. */
  readonly indents: readonly number[];
  textOf(line: number): string;
}

const PLAIN_KEY = /([A-Za-z_$][\w./$-]*):(?: +|\r?$)/y;
const ITEM = /-(?: +|\r?$)/y;
const NOTHING = /(?:#.*)?\r?$/y;
const EMPTY = -1;
const HASH = 0x23;

/**
 * Finds lines in valid block-style YAML by indentation alone, which costs a small part of parsing it again.
 * The line is counted from 1. It is undefined wherever the way leads through anything else, such as an alias.
 */
export function blockLocator(text: string): (steps: readonly Step[]) => number | undefined {
  const lines = linesOf(text);
  const root: Entry = { line: 0, content: { line: 0, column: 0 }, end: lines.indents.length, children: undefined };
  return (steps) => {
    let entry: Entry | undefined = root;
    for (const step of steps) {
      entry.children ??= childrenOf(entry, lines) ?? new Map();
      entry = entry.children.get(step);
      if (!entry) return undefined;
    }
    return entry.line + 1;
  };
}

/** Most lines are skipped by their indentation, and need no string of their own. */
function linesOf(text: string): Lines {
  const starts = [0];
  const indents: number[] = [];
  for (let start = 0; start < text.length; ) {
    const content = afterSpaces(text, start);
    const lineBreak = text.indexOf("\n", content);
    const end = lineBreak < 0 ? text.length : lineBreak;
    const isEmpty = content === end || (text.charCodeAt(content) <= HASH && endsAt(text.slice(content, end), 0));
    indents.push(isEmpty ? EMPTY : content - start);
    start = end + 1;
    starts.push(start);
  }
  return { indents, textOf: (line) => text.slice(starts[line], (starts[line + 1] as number) - 1) };
}

/** Undefined where the content is anything but a block mapping with plain keys, or a block list. */
function childrenOf({ content, end }: Entry, lines: Lines): Map<Step, Entry> | undefined {
  if (!content) return undefined;
  const starts = outermostLines(content, end, lines);
  const [first] = starts;
  if (!first) return undefined;
  const isList = startsItem(lines.textOf(first.line), first.column);
  const children = new Map<Step, Entry>();
  let previous: Entry | undefined;
  for (const start of starts) {
    if (start.column < first.column) return undefined;
    const text = lines.textOf(start.line);
    // A list may be indented no further than its key.
    if (!isList && startsItem(text, start.column)) continue;
    const head = isList ? itemAt(start, text) : keyAt(start, text);
    if (!head) return undefined;
    if (previous) previous.end = start.line;
    previous = { line: start.line, content: head.content, end, children: undefined };
    children.set(head.key ?? children.size, previous);
  }
  return children;
}

/** The first line with content, and each later one that is indented no further. */
function outermostLines(from: Start, end: number, { indents }: Lines): Start[] {
  const starts: Start[] = [];
  let margin = EMPTY;
  for (let line = from.line; line < end; line++) {
    const indent = indents[line] as number;
    if (indent === EMPTY || (margin !== EMPTY && indent > margin)) continue;
    const column = line === from.line ? Math.max(from.column, indent) : indent;
    if (margin === EMPTY) margin = column;
    starts.push({ line, column });
  }
  return starts;
}

function itemAt({ line, column }: Start, text: string): Head | undefined {
  const dash = matchAt(ITEM, text, column);
  if (!dash) return undefined;
  const rest = column + dash[0].length;
  if (endsAt(text, rest) || staysOpen(text, rest)) return undefined;
  return { content: { line, column: rest } };
}

function keyAt({ line, column }: Start, text: string): Head | undefined {
  const match = matchAt(PLAIN_KEY, text, column);
  if (!match) return undefined;
  const [withColon, key] = match;
  const rest = column + withColon.length;
  if (endsAt(text, rest)) return { key, content: { line: line + 1, column: 0 } };
  return staysOpen(text, rest) ? undefined : { key, content: undefined };
}

/** The later lines of a flow value may have any indentation, and so pass for keys. */
function staysOpen(text: string, column: number): boolean {
  return (text[column] === "[" || text[column] === "{") && !/[\]}]\s*$/.test(text);
}

function startsItem(text: string, column: number): boolean {
  return text[column] === "-" && matchAt(ITEM, text, column) !== null;
}

/** Whether at most a comment follows. */
function endsAt(text: string, column: number): boolean {
  return column === text.length || (text.charCodeAt(column) <= HASH && matchAt(NOTHING, text, column) !== null);
}

function matchAt(pattern: RegExp, text: string, column: number): RegExpExecArray | null {
  pattern.lastIndex = column;
  return pattern.exec(text);
}
