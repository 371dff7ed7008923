import { dig, entriesOf, getKey, isList, isObject, type Json, jsonEqual } from "../object/json.js";
import { canonicalJson } from "../object/json-text.js";
import type { KnownBlocks } from "./known-blocks.js";
import type { EntryTable, MappingEntry } from "./nodes.js";
import { aliasAllowance, parseYaml, parseYamlWithLines } from "./parse.js";
import { closingDoubleQuote, SPACE } from "./scan.js";

const COLON = 0x3a;

/** A key that one mapping gives again. kubectl keeps the last value and says nothing. */
export interface Repeat {
  /** The mapping's place in the document. */
  readonly at: readonly (string | number)[];
  readonly key: string;
  /** Of the value that is dropped and of the one that is kept, counted from 1 within the document. */
  readonly lines: readonly [number, number];
  /** The dropped value holds something that the kept one does not. */
  readonly loses: boolean;
}

export interface Parsed {
  readonly value: Json;
  /** Absent when no key repeats. */
  readonly repeats?: readonly Repeat[] | undefined;
}

/** `parseYaml`, with the keys that repeat. @throws YamlError */
export function parseYamlWithRepeats(text: string, allowance = aliasAllowance(), known?: KnownBlocks): Parsed {
  let repeatsKey = false;
  const onRepeat = (): void => {
    repeatsKey = true;
  };
  const value = parseYaml(text, allowance, onRepeat, known);
  return repeatsKey ? { value, repeats: repeatsIn(text) } : { value };
}

/** The repeated keys of one YAML or JSON document, which is parsed again for them. @throws YamlError */
export function repeatsIn(text: string): Repeat[] {
  const table: EntryTable = new Map();
  const { value } = parseYamlWithLines(text, table);
  const repeats: Repeat[] = [];
  const visit = (node: Json, at: Repeat["at"]): void => {
    if (typeof node !== "object" || node === null) return;
    for (const repeat of repeatsAmong(table.get(node) ?? [], at)) repeats.push(repeat);
    const children = isList(node) ? node.entries() : entriesOf(node);
    for (const [step, child] of children) visit(child, [...at, step]);
  };
  visit(value, []);
  return repeats;
}

/** `linesBefore` is the number of lines in the file above the document. */
export function describeRepeat({ key, lines }: Repeat, linesBefore = 0): string {
  const [first, last] = lines.map((line) => line + linesBefore);
  const where = first === last ? `twice on line ${last}` : `on line ${first} and again on line ${last}`;
  return `the key ${key} is given ${where}`;
}

function* repeatsAmong(entries: readonly MappingEntry[], at: Repeat["at"]): Generator<Repeat> {
  const winners = new Map(entries.map((entry) => [entry.key, entry]));
  const reported = new Set<string>();
  for (const entry of entries) {
    const { key, value, line } = entry;
    const winner = winners.get(key) ?? entry;
    // Documents that lack --- between them repeat a key many times, and one loss is enough to report.
    if (winner === entry || reported.has(key)) continue;
    const loses = !isPartOf(value, winner.value) || (key === "metadata" && movesNamespace(value, winner.value));
    if (loses) reported.add(key);
    yield { at, key, lines: [line, winner.line], loses };
  }
}

function isPartOf(dropped: Json, kept: Json | undefined): boolean {
  if (dropped === null) return true;
  if (isObject(dropped)) {
    return entriesOf(dropped).every(([key, child]) => isObject(kept) && isPartOf(child, getKey(kept, key)));
  }
  if (!isList(dropped)) return jsonEqual(dropped, kept);
  const items = new Set(isList(kept) ? kept.map(canonicalJson) : []);
  return dropped.every((item) => items.has(canonicalJson(item)));
}

/** The same name with a namespace added is another object. */
function movesNamespace(dropped: Json, kept: Json): boolean {
  return dig(dropped, "name") !== undefined && dig(dropped, "namespace") !== dig(kept, "namespace");
}

/** Whether valid JSON spells more keys than its value has, since `JSON.parse` drops a repeat in silence. */
export function jsonRepeatsKey(text: string, value: Json): boolean {
  return keysSpelled(text) > keysHeld(value);
}

function keysSpelled(text: string): number {
  let count = 0;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at)) {
    const closing = closingDoubleQuote(text, at);
    if (closing < 0) break;
    at = closing + 1;
    while (text.charCodeAt(at) <= SPACE) at++;
    if (text.charCodeAt(at) === COLON) count++;
  }
  return count;
}

function keysHeld(value: Json | undefined): number {
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (isList(value)) for (const item of value) count += keysHeld(item);
  else for (const key in value) count += 1 + keysHeld(value[key]);
  return count;
}
