import { parse as parseLossless } from "lossless-json";
import { entriesOf, isList, isObject, type Json, type JsonDraft, type JsonObject, setKey } from "./json.js";
import { noteParse, noteWork } from "./workload.js";

/** Sixteen digits. Written without `{16}`, the search skips most characters. */
const LONG_DIGITS = new RegExp("\\d".repeat(16));
/** JSON allows these in a string as they are. YAML refuses them, or takes them for line breaks. */
const NOT_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** An integer as the server holds it: exact within 64 bits, and a double beyond. */
export function fromBigInt(value: bigint): number | bigint {
  const rounded = Number(value);
  const fitsInt64 = BigInt.asIntN(64, value) === value;
  return fitsInt64 && !Number.isSafeInteger(rounded) ? value : rounded;
}

/** `JSON.parse` that keeps 64-bit integers exact. Its `SyntaxError` may quote the text, which may be a Secret's. */
export function parseJson(text: string): Json {
  noteParse(text);
  const value: Json = JSON.parse(text);
  noteWork(text.length);
  if (!LONG_DIGITS.test(text) || !holdsRoundedInteger(value)) return value;
  // lossless-json takes `__proto__` for the prototype, so it supplies the numbers and JSON.parse the structure.
  const exact: unknown = parseLossless(text, null, {
    parseNumber: (digits) => (/^-?\d{16,}$/.test(digits) ? fromBigInt(BigInt(digits)) : Number(digits)),
    onDuplicateKey: ({ newValue }) => newValue,
  });
  return withExactIntegers(value, exact);
}

function holdsRoundedInteger(value: Json): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(holdsRoundedInteger);
}

function withExactIntegers(value: Json, exact: unknown): Json {
  if (typeof exact === "bigint") return exact;
  if (typeof exact !== "object" || exact === null) return value;
  if (isList(value)) return value.map((item, index) => withExactIntegers(item, Reflect.get(exact, index)));
  if (!isObject(value)) return value;
  const copy: JsonDraft = {};
  for (const [key, child] of entriesOf(value)) setKey(copy, key, withExactIntegers(child, Reflect.get(exact, key)));
  return copy;
}

/** `JSON.stringify` that prints a `bigint` as a number. */
export function stringifyJson(value: unknown, indent = 0): string {
  try {
    const text = JSON.stringify(value, null, indent);
    noteWork(text?.length ?? 0);
    return text;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return write(value, " ".repeat(indent), "");
  }
}

/** JSON that a YAML parser reads as the same value. */
export function asYaml(value: Json): string {
  return stringifyJson(value).replace(NOT_YAML, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Compact JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: Json): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const text = isList(value) ? `[${value.map(canonicalJson).join(",")}]` : `{${canonicalFields(value).join(",")}}`;
  noteWork(text.length);
  return text;
}

function canonicalFields(object: JsonObject): string[] {
  const fields: string[] = [];
  for (const key of Object.keys(object).sort()) {
    const value = object[key];
    if (value !== undefined) fields.push(`${JSON.stringify(key)}:${canonicalJson(value)}`);
  }
  return fields;
}

function write(value: unknown, indent: string, margin: string): string {
  if (typeof value === "bigint") return value.toString();
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  const inner = margin + indent;
  let parts: string[];
  if (Array.isArray(value)) {
    parts = value.map((item) => write(item, indent, inner));
  } else {
    const entries = Object.entries(value).filter(([, child]) => child !== undefined);
    const colon = indent ? ": " : ":";
    parts = entries.map(([key, child]) => JSON.stringify(key) + colon + write(child, indent, inner));
  }
  const body = indent && parts.length > 0 ? `\n${inner}${parts.join(`,\n${inner}`)}\n${margin}` : parts.join(",");
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}
