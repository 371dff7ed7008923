// Makes js-yaml treat keys and numbers as convertToJSONableObject in sigs.k8s.io/yaml does, and finds their lines.
import { entriesOf, isList, isNumber, isObject, type Json, type JsonDraft, setKey } from "../object/json.js";
import { readInteger } from "../object/yaml-scalar.js";
import { UNRENDERED_TEMPLATE, YamlError } from "./error.js";
import { MERGE_TAG, PLAIN_TAG } from "./schema.js";

/** What js-yaml shows its listener as each node opens and closes. A change to `result` takes effect. */
export interface ParserState {
  readonly input: string;
  readonly position: number;
  readonly line: number;
  readonly kind: string | null;
  readonly tag: string | null;
  result: Json;
}

export type Listener = (event: "open" | "close", state: ParserState) => void;

/** For each mapping and list, the line of each of its keys or items, counted from 1. */
export type LineTable = Map<object, Map<string | number, number>>;

export interface MappingEntry {
  readonly key: string;
  readonly line: number;
  readonly value: Json;
}

/** For each mapping, its own entries as they are written, with those that a later one overrides. */
export type EntryTable = Map<object, MappingEntry[]>;

interface Node {
  readonly line: number;
  readonly value: Json;
  readonly role: "key" | "merge" | "value";
}

const COLON = /(?<=["'])[ \t]*:|[ \t]*:[\s,\]}]/y;

function endsKey({ input, position }: ParserState): boolean {
  COLON.lastIndex = position;
  return COLON.test(input);
}

/** Refuses what kubectl cannot turn into JSON, and spells keys that are not strings as kubectl does. */
export function checkNode(event: "open" | "close", state: ParserState): void {
  const { input, position, result } = state;
  if (event === "open") {
    // A node can open between two braces only outside a string. YAML would take it for a mapping used as a key.
    if (input[position] === "{" && input[position - 1] === "{")
      throw new YamlError(UNRENDERED_TEMPLATE, state.line + 1);
    return;
  }
  if (typeof result === "string") return;
  if (endsKey(state)) {
    state.result = keyText(state);
  } else if (typeof result === "number" && !Number.isFinite(result)) {
    throw new YamlError("JSON has no .inf or .nan, so kubectl refuses them. Quote the value", state.line + 1);
  }
}

function keyText({ result, input, position, line, tag }: ParserState): string {
  if (typeof result === "boolean") return String(result);
  if (!isNumber(result)) {
    throw new YamlError(`a key cannot be ${result === null ? "null" : "a list or a mapping"}. Quote it`, line + 1);
  }
  const textBefore = input.slice(Math.max(position - 100, 0), position);
  const spelling = /([\w.+-]+)\s*$/.exec(textBefore)?.[1] ?? "";
  const isFloat =
    tag === PLAIN_TAG ? readInteger(spelling.replaceAll("_", "")) === undefined : !Number.isInteger(result);
  return isFloat ? float32Text(Number(result)) : String(result);
}

/** kubectl prints a key that is a float with 32 bits, in Go's `%g`. */
function float32Text(value: number): string {
  const single = Math.fround(value);
  if (Number.isNaN(single)) return ".nan";
  if (!Number.isFinite(single)) return single > 0 ? ".inf" : "-.inf";
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  const [mantissa, exponent = ""] = single.toExponential(digits - 1).split("e");
  if (Number(exponent) >= -4 && Number(exponent) < 6) return String(Number(single.toPrecision(digits)));
  return `${mantissa}e${exponent.charAt(0)}${exponent.slice(1).padStart(2, "0")}`;
}

/** `\/` and the halves of a surrogate pair, unless the backslash is itself escaped. */
export const JSON_ONLY_ESCAPE = /(?<!\\)(?:\\\\)*\\(?:\/|u[dD][89a-fA-F])/;

/** kubectl refuses these between double quotes, though YAML 1.2 and js-yaml allow them. */
export function refusingJsonEscapes(listener: Listener): Listener {
  let start = 0;
  return (event, state) => {
    const { input, position, kind, tag, line } = state;
    const closesQuotes = event === "close" && kind === "scalar" && tag !== "?" && input[position - 1] === '"';
    if (closesQuotes && JSON_ONLY_ESCAPE.test(input.slice(start, position))) {
      throw new YamlError(
        "kubectl's YAML has no \\/ escape and no surrogate pairs. Write the character itself",
        line + 1,
      );
    }
    start = position;
    listener(event, state);
  };
}

/** `checkNode`, which also fills the tables and gives merge keys kubectl's precedence. */
export function trackNodes(lines: LineTable, entries?: EntryTable): Listener {
  const open: { line: number; children: Node[] }[] = [];
  return (event, state) => {
    checkNode(event, state);
    if (event === "open") {
      open.push({ line: state.line + 1, children: [] });
      return;
    }
    const { line = 1, children = [] } = open.pop() ?? {};
    const value = state.result;
    // js-yaml reports a node twice when it has first tried it as a key.
    if (state.kind !== null && typeof value === "object" && value !== null && !lines.has(value)) {
      lines.set(value, isList(value) ? itemLines(value, children) : settleKeys(value, children, lines));
      entries?.set(value, writtenEntries(children));
    }
    const role = roleOf(state);
    open.at(-1)?.children.push({ line: role === "value" ? line : state.line + 1, value, role });
  };
}

function roleOf(state: ParserState): Node["role"] {
  if (typeof state.result !== "string" || !endsKey(state)) return "value";
  return state.tag === MERGE_TAG ? "merge" : "key";
}

function writtenEntries(children: readonly Node[]): MappingEntry[] {
  return children.flatMap(({ role, value: key, line }, index) =>
    role === "key" ? { key: String(key), line, value: valueAfter(children, index) } : [],
  );
}

/** An empty value has no node. */
function valueAfter(children: readonly Node[], keyIndex: number): Json {
  const next = children[keyIndex + 1];
  return next?.role === "value" ? next.value : null;
}

function itemLines(list: readonly Json[], children: readonly Node[]): Map<number, number> {
  const lines = new Map<number, number>();
  for (const [index, item] of list.entries()) {
    // An empty item has no node.
    const child = children[lines.size];
    if (child?.value === item) lines.set(index, child.line);
  }
  return lines;
}

/** In kubectl the later of a key and a `<<` wins, where the YAML standard always prefers the key. */
function settleKeys(mapping: JsonDraft, children: readonly Node[], table: LineTable): Map<string, number> {
  const lines = new Map<string, number>();
  for (const [index, { role, value: key, line }] of children.entries()) {
    const value = valueAfter(children, index);
    if (role === "key") {
      setKey(mapping, String(key), value);
      lines.set(String(key), line);
    } else if (role === "merge") {
      for (const entry of mergedEntries(value, line, table)) {
        setKey(mapping, entry.key, entry.value);
        lines.set(entry.key, entry.line);
      }
    }
  }
  return lines;
}

/** What a `<<` brings. Of several mappings the first wins, so it comes last. */
function mergedEntries(merged: Json, mergeLine: number, table: LineTable): MappingEntry[] {
  const sources = isList(merged) ? merged.toReversed() : [merged];
  return sources.filter(isObject).flatMap((source) => {
    const lines = table.get(source);
    return entriesOf(source).map(([key, value]) => ({ key, value, line: lines?.get(key) ?? mergeLine }));
  });
}
