import type { Step } from "../object/path.js";
import { afterSpaces } from "./block-scalars.js";

/** A key or an item, with the lines that it spans. */
interface Entry {
  readonly line: number;
  /** Where its content starts: the rest of an item's own line, or else the next line. */
  readonly content: { readonly line: number; readonly column: number } | undefined;
  end: number;
  children?: Map<Step, Entry> | undefined;
}

interface Lines {
  readonly indents: readonly number[];
  textOf(line: number): string;
}

const PLAIN_KEY = /([A-Za-z_$][\w./$-]*):(?: +|\r?$)/y;
const ITEM = /-(?: +|\r?$)/y;
const NOTHING = /(?:#.*)?\r?$/y;

/**
 * Finds lines in valid block-style YAML by indentation alone, which costs a small part of parsing it again.
 * The line is counted from 1. It is undefined wherever the way leads through anything else, such as an alias.
 */
export function blockLocator(text: string): (steps: readonly Step[]) => number | undefined {
  const lines = linesOf(text);
  const root: Entry = { line: 0, content: { line: 0, column: 0 }, end: lines.indents.length };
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
  const [starts, indents]: [number[], number[]] = [[0], []];
  for (let start = 0; start <= text.length; ) {
    indents.push(afterSpaces(text, start) - start);
    start = text.indexOf("\n", start) + 1 || text.length + 1;
    starts.push(start);
  }
  return { indents, textOf: (line) => text.slice(starts[line], (starts[line + 1] as number) - 1) };
}

function childrenOf({ content, end }: Entry, { indents, textOf }: Lines): Map<Step, Entry> | undefined {
  if (!content) return undefined;
  const children = new Map<Step, Entry>();
  let last: Entry | undefined;
  let [margin, isList] = [-1, false];
  for (let line = content.line; line < end; line++) {
    const column = Math.max(line === content.line ? content.column : 0, indents[line] as number);
    if (last && column > margin) continue;
    const text = textOf(line);
    if (matchAt(NOTHING, text, column)) continue;
    const item = matchAt(ITEM, text, column);
    if (!last) [margin, isList] = [column, item !== null];
    // A list may be indented no further than its key.
    if (item && !isList && column === margin) continue;
    const head = isList ? item : matchAt(PLAIN_KEY, text, column);
    if (!head || column < margin) return undefined;
    const rest = column + head[0].length;
    const bare = matchAt(NOTHING, text, rest) !== null;
    // The later lines of a flow value may have any indentation, and so pass for keys.
    if ((isList && bare) || (!bare && staysOpen(text.slice(rest)))) return undefined;
    if (last) last.end = line;
    last = { line, content: bare ? { line: line + 1, column: 0 } : isList ? { line, column: rest } : undefined, end };
    children.set(head[1] ?? children.size, last);
  }
  return children;
}

function staysOpen(value: string): boolean {
  return /^[[{]/.test(value) && !/[\]}]\s*$/.test(value);
}

function matchAt(pattern: RegExp, text: string, column: number): RegExpExecArray | null {
  pattern.lastIndex = column;
  return pattern.exec(text);
}
