// Matches Strings in github.com/google/cel-go/ext, and Regex in k8s.io/apiserver/pkg/cel/library.

import type { RE2JS } from "re2js";
import { compilePattern } from "../../validation/pattern.js";
import { as, fail, is, type List, numberOf, unsupported, type Value } from "../value.js";
import { type Overload, overload } from "./overload.js";

const SPACE = "\\t-\\r \\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";
const OUTER_SPACE = new RegExp(`^[${SPACE}]+|(?<![${SPACE}])[${SPACE}]+$`, "g");
const QUOTED: ReadonlyMap<string, string> = new Map(
  [...'\x07\b\f\n\r\t\v\\"'].map((raw, at) => [raw, `\\${'abfnrtv\\"'[at]}`]),
);
/** Keeps `replace` from building a string that no budget would allow. */
const MAX_LENGTH = 10_000_000;

/** Strings and regular expressions. Positions count code points. */
export const STRINGS: readonly Overload[] = [
  overload(".contains", ["string", "string"], (text, part) => text.includes(part)),
  overload(".startsWith", ["string", "string"], (text, part) => text.startsWith(part)),
  overload(".endsWith", ["string", "string"], (text, part) => text.endsWith(part)),
  overload(".charAt", ["string", "int"], (text, at) => [...text][position(text, at)] ?? ""),
  overload(".indexOf", ["string", "string"], (text, part) => search(text, part, 0n, "indexOf")),
  overload(".indexOf", ["string", "string", "int"], (text, part, from) => search(text, part, from, "indexOf")),
  overload(".lastIndexOf", ["string", "string"], (text, part) => pointsBefore(text, text.lastIndexOf(part))),
  overload(".lastIndexOf", ["string", "string", "int"], (text, part, from) => search(text, part, from, "lastIndexOf")),
  overload(".lowerAscii", ["string"], (text) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
  overload(".upperAscii", ["string"], (text) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
  overload(".replace", ["string", "string", "string"], (text, old, next) => replace(text, old, next, -1n)),
  overload(".replace", ["string", "string", "string", "int"], replace),
  overload(".split", ["string", "string"], (text, separator) => split(text, separator, -1n)),
  overload(".split", ["string", "string", "int"], split),
  overload(".substring", ["string", "int"], (text, start) => [...text].slice(position(text, start)).join("")),
  overload(".substring", ["string", "int", "int"], (text, start, end) =>
    start > end
      ? fail("invalid substring range")
      : [...text].slice(position(text, start), position(text, end)).join(""),
  ),
  overload(".trim", ["string"], (text) => text.replace(OUTER_SPACE, "")),
  overload(".join", ["list"], (list) => join(list, "")),
  overload(".join", ["list", "string"], join),
  overload(".format", ["string", "list"], format),
  overload("strings.quote", ["string"], (text) => `"${[...text].map((raw) => QUOTED.get(raw) ?? raw).join("")}"`),

  overload("matches .matches", ["string", "string"], (text, pattern) => regex(pattern).test(text)),
  overload(".find", ["string", "string"], (text, pattern) => findAll(text, pattern, 1n)[0] ?? ""),
  overload(".findAll", ["string", "string"], (text, pattern) => findAll(text, pattern, -1n)),
  overload(".findAll", ["string", "string", "int"], findAll),
];

function position(text: string, at: bigint): number {
  return at < 0n || at > [...text].length ? fail("index out of range") : Number(at);
}

function pointsBefore(text: string, unit: number): bigint {
  return BigInt(unit < 0 ? -1 : [...text.slice(0, unit)].length);
}

function search(text: string, part: string, from: bigint, method: "indexOf" | "lastIndexOf"): bigint {
  if (part === "") return from;
  if (from < 0n) return fail("index out of range");
  const points = [...text];
  if (from >= points.length) return -1n;
  return pointsBefore(text, text[method](part, points.slice(0, Number(from)).join("").length));
}

function split(text: string, separator: string, limit: bigint): string[] {
  const parts = separator === "" ? [...text] : text.split(separator);
  if (limit < 0n || limit >= parts.length) return parts;
  const whole = Number(limit) - 1;
  return limit === 0n ? [] : [...parts.slice(0, whole), parts.slice(whole).join(separator)];
}

function replace(text: string, old: string, next: string, limit: bigint): string {
  const parts = old === "" ? ["", ...text, ""] : text.split(old);
  const count = limit < 0n || limit >= parts.length ? parts.length : Number(limit) + 1;
  return [join(parts.slice(0, count), next), ...parts.slice(count)].join(old);
}

function join(list: List, separator: string): string {
  if (list.length * separator.length > MAX_LENGTH) return unsupported("it builds a very long string");
  return list.map((item) => as(item, "string")).join(separator);
}

function regex(pattern: string): RE2JS {
  return compilePattern(pattern) ?? fail("the regular expression is malformed");
}

function findAll(text: string, pattern: string, limit: bigint): string[] {
  const matcher = regex(pattern).matcher(text);
  const found: string[] = [];
  // Go skips an empty match right after another match.
  for (let end = -1; (limit < 0n || found.length < limit) && matcher.find(); end = matcher.end()) {
    if (matcher.end() !== end) found.push(matcher.group() ?? "");
  }
  return found;
}

/** The clauses whose output does not depend on a locale. */
function format(template: string, values: List): string {
  let next = 0;
  return template.replace(/%(\.\d+)?(.?)/g, (clause, _precision, verb: string) => {
    if (clause === "%%") return "%";
    const value = values[next++];
    if (value === undefined) return fail("the format has more clauses than values");
    const whole = typeof value === "number" ? undefined : numberOf(value);
    const radix = { d: 10, b: 2, o: 8, x: 16, X: 16 }[verb];
    if (radix && whole !== undefined) return verb === "X" ? whole.toString(16).toUpperCase() : whole.toString(radix);
    return (verb === "s" ? plainText(value) : undefined) ?? unsupported(`it formats with ${clause}`);
  });
}

function plainText(value: Value): string | undefined {
  if (is(value, "uint")) return String(value.value);
  return typeof value === "number" || (typeof value === "object" && value !== null) ? undefined : String(value);
}
