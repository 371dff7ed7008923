import type { Json, JsonDraft } from "../object/json.js";
import { resolvePlain } from "../object/yaml-scalar.js";
import { blockScalar, type Cursor, plainScalar, quotedScalar, skipToContent, UNSUPPORTED } from "./block-scalars.js";
import { type KnownBlocks, recall, remember } from "./known-blocks.js";
import { afterSpaces, LINE_BREAK, SPACE } from "./scan.js";

const KEY = /[\w$./][\w$./:-]*(?=:[ \n])/y;
const EMPTY_FLOW = /(?:\{\}|\[\]) *\n/y;
const LINE_END = /\n| +(?:#.*)?\n/y;
const MAX_DEPTH = 100;
const DASH = 0x2d;

/**
 * Reads the block style that generators write, several times faster than js-yaml and with the same result.
 * It gives up, with undefined, on all else: anchors, tags, flow style, keys that repeat or are no strings, and every mistake.
 */
export function parseBlockYaml(text: string, known?: KnownBlocks): Json | undefined {
  if (text.includes("\r") || text.includes("\u0085")) return undefined;
  const cursor: Cursor = { text: text.endsWith("\n") ? text : `${text}\n`, at: 0, indent: 0, known };
  skipToContent(cursor);
  if (cursor.indent < 0) return null;
  try {
    const value = mapping(cursor, cursor.indent, 0);
    return cursor.indent < 0 ? value : undefined;
  } catch (error) {
    if (error === UNSUPPORTED) return undefined;
    throw error;
  }
}

/** Like each reader here, it starts on its first character and ends on the first of the next line with content. */
function mapping(cursor: Cursor, indent: number, depth: number): Json {
  if (depth > MAX_DEPTH) throw UNSUPPORTED;
  const object: JsonDraft = {};
  do {
    const key = keyAt(cursor);
    if (key === undefined || key === "__proto__" || Object.hasOwn(object, key)) throw UNSUPPORTED;
    object[key] = mappingValue(cursor, key, indent, depth + 1);
  } while (cursor.indent === indent);
  if (cursor.indent > indent) throw UNSUPPORTED;
  return object;
}

/** Moves past the colon. */
function keyAt(cursor: Cursor): string | undefined {
  const { text, at } = cursor;
  if (!consume(KEY, cursor)) return undefined;
  const key = text.slice(at, cursor.at);
  cursor.at++;
  if (resolvePlain(key) !== undefined) throw UNSUPPORTED;
  return key;
}

function mappingValue(cursor: Cursor, key: string, indent: number, depth: number): Json {
  if (!consume(LINE_END, cursor)) {
    cursor.at = afterSpaces(cursor.text, cursor.at);
    return scalar(cursor, indent);
  }
  if (!cursor.known) return valueBelow(cursor, indent, depth);
  const blocks = cursor.known.under(key, indent);
  const recalled = recall(blocks, cursor, indent, depth);
  if (recalled !== undefined) return recalled;
  const start = cursor.at;
  const value = valueBelow(cursor, indent, depth);
  if (cursor.indent <= indent) remember(blocks, cursor, start, depth, value);
  return value;
}

/** From the start of the line after a key. */
function valueBelow(cursor: Cursor, indent: number, depth: number): Json {
  skipToContent(cursor);
  // A list may be indented no further than its key.
  if (cursor.indent >= indent && startsItem(cursor)) return sequence(cursor, cursor.indent, depth);
  return cursor.indent > indent ? mappingOrScalar(cursor, cursor.indent, indent, depth) : null;
}

function sequence(cursor: Cursor, indent: number, depth: number): Json {
  const items: Json[] = [];
  do {
    const dash = cursor.at;
    cursor.at = afterSpaces(cursor.text, dash + 1);
    items.push(mappingOrScalar(cursor, indent + cursor.at - dash, indent, depth + 1));
  } while (cursor.indent === indent && startsItem(cursor));
  if (cursor.indent > indent) throw UNSUPPORTED;
  return items;
}

function startsItem({ text, at }: Cursor): boolean {
  const next = text.charCodeAt(at + 1);
  return text.charCodeAt(at) === DASH && (next === SPACE || next === LINE_BREAK);
}

function mappingOrScalar(cursor: Cursor, column: number, parentIndent: number, depth: number): Json {
  KEY.lastIndex = cursor.at;
  return KEY.test(cursor.text) ? mapping(cursor, column, depth) : scalar(cursor, parentIndent);
}

function scalar(cursor: Cursor, parentIndent: number): Json {
  const first = cursor.text.charAt(cursor.at);
  if (first === "|" || first === ">") return blockScalar(cursor, parentIndent);
  let value: Json;
  if (first === '"' || first === "'") {
    value = quotedScalar(cursor, parentIndent);
    if (!consume(LINE_END, cursor)) throw UNSUPPORTED;
  } else if (first === "{" || first === "[") {
    if (!consume(EMPTY_FLOW, cursor)) throw UNSUPPORTED;
    value = first === "{" ? {} : [];
  } else {
    return plainScalar(cursor, parentIndent);
  }
  skipToContent(cursor);
  return value;
}

/** Moves past the pattern, if it is at the cursor. */
function consume(pattern: RegExp, cursor: Cursor): boolean {
  pattern.lastIndex = cursor.at;
  if (!pattern.test(cursor.text)) return false;
  cursor.at = pattern.lastIndex;
  return true;
}
