import { type LoadOptions, loadAll, YAMLException } from "js-yaml";
import type { Json } from "../object/json.js";
import {
  controlCharacterError,
  fromYamlException,
  MAX_DEPTH,
  TOO_DEEP,
  TOO_MANY_ALIASES,
  YamlError,
} from "./yaml-error.js";
import {
  checkNode,
  JSON_ONLY_ESCAPE,
  type LineTable,
  type Listener,
  refusingJsonEscapes,
  trackNodes,
} from "./yaml-nodes.js";
import { KUBECTL_SCHEMA } from "./yaml-schema.js";

/** How many values and characters aliases may add. No object of this size fits in a request. */
const ALIAS_ALLOWANCE = 8_000_000;
const MAX_MERGED_KEYS = 1_000_000;
const NOT_PRINTABLE = /[^\t\n\r -~\u0085\u00a0-\ufffd]/;

/**
 * One YAML document, as kubectl reads it. An empty document is null.
 * @throws YamlError, whose message starts with the line and never quotes the text.
 */
export function parseYaml(text: string): Json {
  const control = text.search(NOT_PRINTABLE);
  if (control >= 0) throw controlCharacterError(text, control);
  return load(text, () => {
    const listener = text.includes("<<") ? trackNodes(new Map()) : checkNode;
    return JSON_ONLY_ESCAPE.test(text) ? refusingJsonEscapes(listener) : listener;
  });
}

/** Text that `parseYaml` accepts, or JSON, with the line of every key and item. */
export function parseYamlWithLines(text: string): { value: Json; lines: LineTable } {
  const lines: LineTable = new Map();
  return { value: load(text, () => trackNodes(lines)), lines };
}

function load(text: string, listen: () => Listener): Json {
  const options = {
    schema: KUBECTL_SCHEMA,
    // The last of two equal keys wins.
    json: true,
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
    const at = error.mark.position;
    // Go accepts \' between double quotes, which the standard does not.
    if (error.reason === "unknown escape sequence" && text[at] === "'")
      return load(unescapeQuotes(text, at - 1), listen);
    throw fromYamlException(error, text);
  }
  const [value = null, ...others] = documents;
  if (others.some((other) => other !== null)) {
    throw new YamlError("a second document follows, which kubectl would ignore. Start it with a line of ---");
  }
  checkExtent(value, text.length * 2 + ALIAS_ALLOWANCE);
  return value;
}

/** Replaces each `\'` from `start` to the end of its double-quoted string. */
function unescapeQuotes(text: string, start: number): string {
  const rest = text.slice(start).replace(/^(?:[^"\\]|\\.)*/s, (quoted) => {
    return quoted.replace(/\\./gs, (sequence) => (sequence === "\\'" ? "'" : sequence));
  });
  return text.slice(0, start) + rest;
}

/** Refuses a value that later passes could not walk: cyclic, too deep, or larger than `budget` once aliases are expanded. */
export function checkExtent(root: Json, budget = Number.POSITIVE_INFINITY): void {
  const ancestors: object[] = [];
  let size = 0;
  const visit = (value: Json): void => {
    size += typeof value === "string" ? value.length + 1 : 1;
    if (size > budget) throw new YamlError(TOO_MANY_ALIASES);
    if (typeof value !== "object" || value === null) return;
    if (ancestors.push(value) > MAX_DEPTH) {
      throw new YamlError(
        new Set(ancestors).size < ancestors.length ? "an anchor contains an alias of itself" : TOO_DEEP,
      );
    }
    for (const child of Array.isArray(value) ? value : Object.values(value)) visit(child);
    ancestors.pop();
  };
  visit(root);
}
