import type { RuleHints } from "../../apiserver/rule-engine.js";
import type { Json } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import type { Schema } from "../../schema/schema.js";
import { fit, type Goal } from "./goal.js";
import { conforms } from "./judge.js";
import { distinct, filter, take } from "./lazy.js";
import { SIZE_LIMIT } from "./nodes.js";
import { kindsOf } from "./translate.js";
import type { ValueSource } from "./value-source.js";

/** One for each thing that CEL's libraries can parse, and a few that rules often single out. */
const TELLING_STRINGS = [
  ...["", "1", "1s", "1h", "1000h", "0s", "1Gi", "192.0.2.1", "2001:db8::1", "192.0.2.0/24", "1.0.0"],
  ...["https://example.com", "http://example.com", "2024-01-02T03:04:05Z", "Example", "a b", "/"],
  ...["-1", "-1s", " a ", "192.0.2.1/32", "2001:db8::/32", "https://example.com:8443/a?b=c", "1.0.0-rc.1"],
  ...["1970-01-01T00:00:00Z", "2999-01-01T00:00:00Z"],
];
const TELLING_NUMBERS = [0, 2, -1, 1000, 1_000_000_000, 0.5];
const ANY_STRING: Schema = { type: "string" };

/** Values that a node's keywords accept and that a rule is likely to tell apart. */
export function hintedValues(solver: ValueSource, node: Schema, hints: RuleHints): Iterable<Json> {
  const candidates = distinct(candidatesFor(solver, node, hints), canonicalJson);
  return filter(candidates, (value) => value !== null && conforms(value, node));
}

export function hintedKeys(solver: ValueSource, hints: RuleHints): Iterable<string> {
  return take(hintedValues(solver, ANY_STRING, hints), 24) as Iterable<string>;
}

/** The sizes on both sides of each number in a rule. */
export function sizesNear({ numbers }: RuleHints, limit: number): number[] {
  const sizes = numbers.flatMap((number) => [1, 0, -1].map((offset) => number + offset));
  return [...new Set(sizes)].filter((size) => Number.isInteger(size) && size >= 0 && size <= limit);
}

/** The first few values that fit a node's keywords and some goals. */
type Drafts = (count: number, ...goals: Goal[]) => Iterable<Json>;

function* candidatesFor(solver: ValueSource, node: Schema, hints: RuleHints): Generator<Json> {
  if (node.type === "object" || node.type === "array") return yield* take(solver.values(node, []), 3);
  const kinds = kindsOf(node);
  const ignoreDoubt = (): void => {};
  const drafts: Drafts = (count, ...goals) => take(solver.drafts(node, goals, ignoreDoubt), count);
  if (kinds.includes("string")) yield* hints.strings;
  if (node.enum) return yield* node.enum;
  yield* drafts(kinds.length > 2 ? 6 : 2);
  if (kinds.includes("integer")) yield* numberCandidates(node, hints, drafts);
  if (kinds.includes("string")) yield* stringCandidates(node, hints, drafts);
}

function* numberCandidates(node: Schema, { numbers }: RuleHints, drafts: Drafts): Generator<Json> {
  const offsets = node.type === "integer" ? [0, 1, -1] : [0, 1, -1, 0.5, -0.5];
  yield* numbers.flatMap((number) => offsets.map((offset) => number + offset));
  yield* numbers.flatMap((number) => [number / 2, number * 2]);
  yield* [...TELLING_NUMBERS, node.minimum ?? 0, node.maximum ?? 0];
  if (node.multipleOf === undefined) return yield* drafts(3);
  for (const number of numbers) yield* drafts(2, fit({ minimum: number }));
}

function* stringCandidates(node: Schema, hints: RuleHints, drafts: Drafts): Generator<Json> {
  yield* nudged(hints);
  for (const pattern of hints.patterns) {
    yield* drafts(1, fit({ pattern }, true));
    yield* drafts(1, fit({ pattern }, false));
  }
  for (const size of sizesNear(hints, SIZE_LIMIT)) yield* drafts(1, fit({ minLength: size, maxLength: size }));
  for (const text of hints.strings) yield* stringsContaining(text, node, hints, drafts);
  yield* TELLING_STRINGS;
}

function* stringsContaining(text: string, node: Schema, hints: RuleHints, drafts: Drafts): Generator<Json> {
  const around = [`${text}a`, `a${text}`, `a${text}a`, `/${text}`].filter((value) => conforms(value, node));
  yield* around.slice(0, 3);
  // A rule may measure the part before a separator.
  if (text.length === 1) yield* sizesNear(hints, 1024).map((size) => `${"a".repeat(size)}${text}a`);
  if (around.length > 0 || node.pattern === undefined) return;
  const quoted = text.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");
  yield* drafts(1, fit({ pattern: quoted }));
}

/** Strings on both sides of each amount in a rule: "23h" and "25h" for "24h", and numbers as text. */
function nudged({ strings, numbers }: RuleHints): string[] {
  const amounts = [...strings.filter((text) => /^\d/.test(text)), ...numbers.map(String)];
  return amounts.flatMap((text) => [1n, -1n].map((by) => text.replace(/\d+/, (digits) => String(BigInt(digits) + by))));
}
