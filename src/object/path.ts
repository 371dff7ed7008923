import { getKey, isList, isObject, type Json, type JsonObject, jsonEqual } from "./json.js";
import { parseJson, stringifyJson } from "./json-text.js";
import { indexOfKey } from "./list-index.js";
import { noteWork } from "./workload.js";

/** A map key, a list index, or the key fields that pick one item of a list. */
export type Step = string | number | JsonObject;
export type Path = readonly Step[];

/** In a path through a schema: every item of a list, or every value of a map. It is the key that rules nothing out. */
export const EACH: Step = {};

const PLAIN_KEY = /^[A-Za-z_][\w-]*$/;
const PLAIN_VALUE = /^[A-Za-z_/][\w./:@-]*$/;
const JSON_WORD = /^(?:true|false|null)$/;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/;

/** `spec.containers[name=web].image`. `parsePath` reads back whatever this prints. */
export function formatPath(path: Path): string {
  const text = path.map(formatStep).join("");
  noteWork(text.length);
  return text;
}

function formatStep(step: Step, index: number): string {
  if (typeof step === "number") return `[${step}]`;
  if (typeof step !== "string") return `[${Object.entries(step).map(formatKeyField).join(",") || "*"}]`;
  if (!PLAIN_KEY.test(step)) return `[${JSON.stringify(step)}]`;
  return index === 0 ? step : `.${step}`;
}

function formatKeyField([name, value]: [string, Json]): string {
  const plain = typeof value === "string" && PLAIN_VALUE.test(value) && !JSON_WORD.test(value);
  return `${PLAIN_KEY.test(name) ? name : JSON.stringify(name)}=${plain ? value : stringifyJson(value)}`;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const KEY_FIELD = String.raw`(${QUOTED}|[A-Za-z_][\w-]*)=(${QUOTED}|[^\],"]+)`;
const STEP = new RegExp(
  String.raw`(?:^|(?<!^)\.)([A-Za-z_][\w-]*)|\[(\d+)\]|\[(${QUOTED})\]|\[(\*|${KEY_FIELD}(?:,${KEY_FIELD})*)\]`,
  "y",
);

/** @throws SyntaxError naming the column at which the text stops being a path. */
export function parsePath(text: string): Path {
  noteWork(text.length);
  const path: Step[] = [];
  for (let at = 0; at < text.length; at = STEP.lastIndex) {
    STEP.lastIndex = at;
    const match = STEP.exec(text);
    if (!match) throw new SyntaxError(`${JSON.stringify(text)} is not a path: unexpected text at column ${at + 1}`);
    const [, plain, index, quoted, keyFields = ""] = match;
    if (plain !== undefined) path.push(plain);
    else if (index !== undefined) path.push(Number(index));
    else if (quoted !== undefined) path.push(String(parseJson(quoted)));
    else path.push(parseKeyFields(keyFields));
  }
  return path;
}

function parseKeyFields(text: string): JsonObject {
  const fields = [...text.matchAll(new RegExp(KEY_FIELD, "g"))];
  return Object.fromEntries(fields.map(([, name = "", value = ""]) => [parseName(name), parseKeyValue(value)]));
}

function parseName(text: string): string {
  return text.startsWith('"') ? String(parseJson(text)) : text;
}

function parseKeyValue(text: string): Json {
  const isJson = text.startsWith('"') || JSON_WORD.test(text) || JSON_NUMBER.test(text);
  return isJson ? parseJson(text) : text;
}

/** Follows a path as far as it exists: the keys and indexes walked, and the value at its end if it got there. */
export function followPath(root: Json, path: Path): { walked: (string | number)[]; value: Json | undefined } {
  const walked: (string | number)[] = [];
  let node = root;
  for (const step of path) {
    const position = typeof step === "object" ? indexIn(node, step) : step;
    const child = childAt(node, position);
    if (child === undefined) return { walked, value: undefined };
    walked.push(position);
    node = child;
  }
  return { walked, value: node };
}

function indexIn(node: Json, key: JsonObject): number {
  return isList(node) ? indexOfKey(node, key) : -1;
}

function childAt(node: Json, position: string | number): Json | undefined {
  if (typeof position === "string") return isObject(node) ? getKey(node, position) : undefined;
  return isList(node) ? node[position] : undefined;
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => jsonEqual(step, path[index]));
}

/** Whether one lies at or below the other. */
export function pathsOverlap(a: Path, b: Path): boolean {
  return startsWith(a, b) || startsWith(b, a);
}
