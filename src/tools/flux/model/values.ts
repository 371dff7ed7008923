// Matches `ChartValuesFromReferences` of Flux's chartutil package, and the part of Helm's strvals that it reaches.
import { KubedeltaError } from "../../../object/errors.js";
import {
  entriesOf,
  getKey,
  isList,
  isObject,
  type Json,
  type JsonDraft,
  type JsonObject,
  setKey,
} from "../../../object/json.js";
import { fromBigInt } from "../../../object/json-text.js";

/** What one entry of `valuesFrom` gives: a whole document, or the value for its `targetPath`. */
export interface ReferencedValues {
  readonly targetPath?: string | undefined;
  readonly value: Json;
}

const HIGHEST_INDEX = 65_536;

export function mergeMaps(base: JsonObject, overlay: JsonObject): JsonDraft {
  const merged: JsonDraft = { ...base };
  for (const [key, value] of entriesOf(overlay)) {
    const earlier = getKey(merged, key);
    setKey(merged, key, isObject(earlier) && isObject(value) ? mergeMaps(earlier, value) : value);
  }
  return merged;
}

/**
 * Inline values are merged in before each `targetPath`, and again at the end. As in Flux, a `targetPath` overrules them
 * where it writes into one of their own maps, so the maps are shared and changed in place here too.
 */
export function composeValues(references: readonly ReferencedValues[], stated: JsonObject): JsonObject {
  const inline = structuredClone(stated);
  let values: JsonDraft = {};
  for (const { targetPath, value } of structuredClone(references)) {
    if (targetPath) values = written(mergeMaps(values, inline), stepsOf(targetPath), value) as JsonDraft;
    else if (isObject(value)) values = mergeMaps(values, value);
  }
  return mergeMaps(values, inline);
}

function stepsOf(targetPath: string): (string | number)[] {
  const steps = [...targetPath.matchAll(/\[(\d+)\]|((?:\\.|[^.[\\])+)/g)].map(([, index, key = ""]) =>
    index ? Number(index) : unescaped(key),
  );
  const isValid =
    typeof steps[0] === "string" && steps.every((step) => typeof step === "string" || step <= HIGHEST_INDEX);
  if (!isValid) throw new KubedeltaError(`the targetPath ${targetPath} is no path of a value`);
  return steps;
}

function written(node: Json | undefined, [step, ...rest]: readonly (string | number)[], value: Json): Json {
  if (step === undefined) return value;
  if (typeof step === "string") {
    const map: JsonDraft = isObject(node) ? node : {};
    setKey(map, step, written(getKey(map, step), rest, value));
    return map;
  }
  const list = isList(node) ? [...node] : [];
  while (list.length < step) list.push(null);
  list[step] = written(list[step], rest, value);
  return list;
}

/** What `--set` makes of the text for a `targetPath`. Undefined where a comma would start another assignment. */
export function setValueOf(text: string): Json | undefined {
  const isQuoted = /^(["']).*\1$/s.test(text);
  const bare = isQuoted ? text.replace(/^["']+|["']+$/g, "") : text;
  const read = (item: string): Json => (isQuoted ? unescaped(item) : typed(unescaped(item)));
  if (/^\{.*\}$/s.test(bare))
    return bare
      .slice(1, -1)
      .split(/(?<!\\),/)
      .map(read);
  return /(?<!\\),/.test(bare) ? undefined : read(bare);
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

function typed(text: string): Json {
  const word = text.toLowerCase();
  if (word === "true" || word === "false") return word === "true";
  if (word === "null") return null;
  return /^(?:0|[1-9]\d{0,17}|[-+]\d{1,18})$/.test(text) ? fromBigInt(BigInt(text)) : text;
}
