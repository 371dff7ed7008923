import { type LoadOptions, loadAll, YAMLException } from "js-yaml";
import { isList, type Json, type JsonObject } from "../object/json.js";
import { MAX_DEPTH } from "../object/limits.js";
import { noteParse, noteWork, TooManyValuesError } from "../object/workload.js";
import { parseBlockYaml } from "./block.js";
import { controlCharacterError, fromYamlException, TOO_DEEP, TOO_MANY_ALIASES, YamlError } from "./error.js";
import type { KnownBlocks } from "./known-blocks.js";
import {
  checkNode,
  type EntryTable,
  JSON_ONLY_ESCAPE,
  type LineTable,
  type Listener,
  refusingJsonEscapes,
  trackNodes,
} from "./nodes.js";
import { KUBECTL_SCHEMA } from "./schema.js";

/** How many characters aliases may add to a document. No object of this size fits in a request. */
const ALIAS_ALLOWANCE = 8_000_000;
/** What a value counts for besides its text, since an empty one takes memory too. */
const VALUE_SIZE = 16;
/** A document restores this many times its own length to the allowance of its file. */
const ALIAS_REFILL = 100;
const MAX_MERGED_KEYS = 1_000_000;
const NOT_PRINTABLE = /[^\t\n\r -~\u0085\u00a0-\ufffd]/;

export interface AliasAllowance {
  /** In characters. */
  left: number;
}

/** The documents of a file share one allowance, or a small file of many documents could expand without bound. */
export function aliasAllowance(): AliasAllowance {
  return { left: ALIAS_ALLOWANCE };
}

/**
 * One YAML document, as kubectl reads it. An empty document is null.
 * The last of two equal keys wins, and `onRepeat` is called if there are any.
 * @throws YamlError, whose message starts with the line and never quotes the text.
 */
export function parseYaml(
  text: string,
  allowance = aliasAllowance(),
  onRepeat?: () => void,
  known?: KnownBlocks,
): Json {
  noteYaml(text);
  const control = text.search(NOT_PRINTABLE);
  if (control >= 0) throw controlCharacterError(text, control);
  const plain = parseBlockYaml(text, known);
  if (plain === undefined) return parseAnyYaml(text, allowance, onRepeat);
  allowance.left = refilled(allowance, text);
  return plain;
}

function noteYaml(text: string): void {
  try {
    noteParse(text);
  } catch (error) {
    throw error instanceof TooManyValuesError ? new YamlError(error.message) : error;
  }
}

/** By js-yaml alone. */
export function parseAnyYaml(text: string, allowance = aliasAllowance(), onRepeat?: () => void): Json {
  const listen = (): Listener => {
    const listener = text.includes("<<") ? trackNodes(new Map()) : checkNode;
    return JSON_ONLY_ESCAPE.test(text) ? refusingJsonEscapes(listener) : listener;
  };
  return load(text, allowance, listen, onRepeat);
}

/** Text that `parseYaml` accepts, or JSON, with the line of every key and item. */
export function parseYamlWithLines(text: string, entries?: EntryTable): { value: Json; lines: LineTable } {
  const lines: LineTable = new Map();
  return { value: load(text, aliasAllowance(), () => trackNodes(lines, entries)), lines };
}

function load(text: string, allowance: AliasAllowance, listen: () => Listener, onRepeat?: () => void): Json {
  const options = {
    schema: KUBECTL_SCHEMA,
    // With this the last of two equal keys wins. Without it they are an error, which costs nothing to look for.
    json: onRepeat === undefined,
    listener: listen(),
    maxDepth: MAX_DEPTH + 2,
    maxTotalMergeKeys: MAX_MERGED_KEYS,
  };
  let documents: Json[];
  try {
    // YAML 1.1 counts U+0085 as a line break.
    documents = loadAll(text.replaceAll("\u0085", "\n"), null, options as unknown as LoadOptions) as Json[];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (onRepeat && error.reason === "duplicated mapping key") {
      onRepeat();
      return load(text, allowance, listen);
    }
    const at = error.mark.position;
    // Go accepts \' between double quotes, which the standard does not.
    if (error.reason === "unknown escape sequence" && text[at] === "'")
      return load(unescapeQuotes(text, at - 1), allowance, listen, onRepeat);
    throw fromYamlException(error, text);
  }
  const [value = null, ...others] = documents;
  if (others.some((other) => other !== null)) {
    const advice = text.includes("\r---") ? "End lines with LF or CRLF, not CR alone" : "Start it with a line of ---";
    throw new YamlError(`a second document follows, which kubectl would ignore. ${advice}`);
  }
  chargeAliases(value, text, allowance);
  return value;
}

function refilled({ left }: AliasAllowance, text: string): number {
  return Math.min(left + text.length * ALIAS_REFILL, ALIAS_ALLOWANCE);
}

/** Takes from the allowance what aliases have added to a document. @throws YamlError when it does not reach. */
function chargeAliases(value: Json, text: string, allowance: AliasAllowance): void {
  const own = text.length * VALUE_SIZE;
  const budget = own + refilled(allowance, text);
  // A document that is refused has used it all.
  allowance.left = 0;
  const size = checkExtent(value, budget);
  noteWork(Math.max(size - own, 0));
  allowance.left = Math.min(budget - size, ALIAS_ALLOWANCE);
}

/** Replaces each `\'` from `start` to the end of its double-quoted string. */
function unescapeQuotes(text: string, start: number): string {
  const rest = text.slice(start).replace(/^(?:[^"\\]|\\.)*/s, (quoted) => {
    return quoted.replace(/\\./gs, (sequence) => (sequence === "\\'" ? "'" : sequence));
  });
  return text.slice(0, start) + rest;
}

/** The size with aliases expanded. Refuses a value that later passes could not walk: cyclic, too deep, or over `budget`. */
export function checkExtent(root: Json, budget = Number.POSITIVE_INFINITY): number {
  const ancestors: object[] = [];
  let size = 0;
  function visit(value: Json): void {
    size += typeof value === "string" ? VALUE_SIZE + value.length : VALUE_SIZE;
    if (size > budget) throw new YamlError(TOO_MANY_ALIASES);
    if (typeof value !== "object" || value === null) return;
    ancestors.push(value);
    if (ancestors.length > MAX_DEPTH) throw depthError(ancestors);
    if (isList(value)) value.forEach(visit);
    else visitFields(value);
    ancestors.pop();
  }
  function visitFields(object: JsonObject): void {
    for (const key in object) {
      size += key.length;
      visit(object[key] as Json);
    }
  }
  visit(root);
  return size;
}

function depthError(ancestors: readonly object[]): YamlError {
  const isCycle = new Set(ancestors).size < ancestors.length;
  return new YamlError(isCycle ? "an anchor contains an alias of itself" : TOO_DEEP);
}
