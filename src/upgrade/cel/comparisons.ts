import { callFunction } from "../../apiserver/cel/library/index.js";
import { Failure, is, numberOf, type TypeName, typeOf, type Value } from "../../apiserver/cel/value.js";
import { keywordFlaws } from "../../apiserver/validation/keywords.js";
import { isNumber, type Json } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";
import { FALSE, type Proposition, TRUE } from "./logic.js";
import type { Cases, Proof, Term } from "./terms.js";

/** Neither proposition holds where there is an error. */
export interface Truth {
  readonly holds: Proposition;
  readonly fails: Proposition;
}

const ORDERED: ReadonlySet<TypeName | undefined> = new Set([
  "int",
  "double",
  "string",
  "bool",
  "duration",
  "timestamp",
]);
/** Beyond this, integers and doubles no longer compare exactly. */
const EXACT = 2 ** 52;
/** Stands for any value that equals no constant and has no order. */
const OTHER: Value = { type: "type", name: "other" };

export function truthOf(proof: Proof, cases: Cases): Truth {
  const being = (value: boolean): Proposition =>
    proof.or(...cases.map(({ when, term }) => proof.and(when, equals(proof, term, proof.constant(value)).holds)));
  return { holds: being(true), fails: being(false) };
}

export function equals(proof: Proof, a: Term, b: Term): Truth {
  const known = withConstant(proof, "_==_", a, b);
  if (known) return known;
  if (a.inner && b.inner) return equals(proof, a.inner, b.inner);
  if ((a.inner && b.value !== undefined) || (b.inner && a.value !== undefined)) return exactly(FALSE);
  if (!ORDERED.has(a.type) || a.type !== b.type) {
    const truth = unknownTruth(proof, `${a.key} == ${b.key}`);
    recordTwins(proof, a, b, truth.holds);
    return truth;
  }
  const below = less(proof, a, b);
  const above = less(proof, b, a);
  // A computed double may be NaN, which has no order.
  if (a.type === "double" && !(a.limits && b.limits)) return unknownTruth(proof, `${a.key} == ${b.key}`);
  return exactly(proof.and(below.fails, above.fails));
}

/** Two objects of one schema that are compared as a whole, so that their fields can be equated later. */
function recordTwins(
  proof: Proof,
  { key: keyA, place: a }: Term,
  { key: keyB, place: b }: Term,
  holds: Proposition,
): void {
  if (!a || !b || a.before !== b.before) return;
  if (keyA !== a.id || keyB !== b.id) return;
  proof.once(`twins ${holds}`, () => proof.twins.push({ a, b, holds }));
}

export function less(proof: Proof, a: Term, b: Term): Truth {
  const known = withConstant(proof, "_<_", a, b);
  if (known) return known;
  const isTotal = ORDERED.has(a.type) && a.type === b.type && (a.type !== "double" || (a.limits && b.limits));
  if (!isTotal) return unknownTruth(proof, `${a.key} < ${b.key}`);
  if (a.key === b.key) return exactly(FALSE);
  const holds = proof.atom(`${a.key} < ${b.key}`);
  proof.given([holds], -proof.atom(`${b.key} < ${a.key}`));
  if (a.limits && b.limits && (a.type === "int" || a.type === "double")) {
    const left = rangeOf(a.limits.schema);
    const right = rangeOf(b.limits.schema);
    const exist = [a.limits.exists, b.limits.exists];
    if (left.max < right.min) proof.given(exist, holds);
    if (left.min >= right.max) proof.given(exist, -holds);
  }
  return exactly(holds);
}

/** Every value that a term may have, where its schema lists them. */
export function enumOf({ type, limits }: Term): Value[] | undefined {
  const listed = limits?.schema.enum;
  const convert = (json: Json): Value[] => {
    if (type === "int") return isNumber(json) ? [BigInt(typeof json === "number" ? Math.trunc(json) : json)] : [];
    return typeof json === "string" ? [json] : [];
  };
  return listed && (type === "string" || type === "int") ? [...new Set(listed.flatMap(convert))] : undefined;
}

/** Ties together all comparisons of a term with constants: they come out as they do for one of a few sample values. */
export function relateTests(proof: Proof): void {
  for (const { term, tests } of proof.tests.values()) {
    const samples = samplesOf(
      term,
      tests.map(({ constant }) => constant),
    );
    const outcomes = samples.map((sample) =>
      tests.flatMap(({ holds, fails, run }) => {
        const result = attempt(() => run(sample));
        return [result === true ? holds : -holds, result === false ? fails : -fails];
      }),
    );
    proof.given([term.limits?.exists ?? TRUE], proof.or(...outcomes.map((propositions) => proof.and(...propositions))));
  }
}

function withConstant(proof: Proof, name: "_==_" | "_<_", a: Term, b: Term): Truth | undefined {
  const apply = (x: Value, y: Value): Value => callFunction(name, [x, y], () => {});
  if (a.value !== undefined && b.value !== undefined) {
    const result = proof.fold(() => apply(a.value ?? null, b.value ?? null));
    if (!result) return undefined;
    const [outcome] = result;
    if (!outcome) return { holds: FALSE, fails: FALSE };
    return exactly(outcome.term.value ? TRUE : FALSE);
  }
  const term = a.value === undefined ? a : b;
  const { value: constant, key } = term === a ? b : a;
  if (constant === undefined || !isSampled(constant, name)) return undefined;
  const isFlipped = term === b && name === "_<_";
  const label = `${term.key} ${isFlipped ? "_>_" : name} ${key}`;
  return proof.once(label, () => {
    const holds = proof.atom(label);
    const truth = name === "_==_" ? exactly(holds) : { holds, fails: proof.atom(`not ${label}`) };
    if (!proof.tests.has(term.key)) proof.tests.set(term.key, { term, tests: [] });
    const run = (value: Value): Value => (isFlipped ? apply(constant, value) : apply(value, constant));
    proof.tests.get(term.key)?.tests.push({ ...truth, constant, run });
    return truth;
  });
}

function isSampled(constant: Value, name: string): boolean {
  const number = numberOf(constant);
  if (number !== undefined) return Math.abs(Number(number)) < EXACT;
  if (is(constant, "duration") || is(constant, "timestamp") || is(constant, "quantity")) return true;
  return name === "_==_" && (typeof constant === "string" || typeof constant === "boolean" || is(constant, "type"));
}

/** One value from each stretch that the constants and the term's bounds divide its values into. */
function samplesOf(term: Term, constants: readonly Value[]): Value[] {
  const { type, limits } = term;
  const schema = limits?.schema ?? {};
  if (type === "bool") return [true, false].filter((value) => schema.enum?.includes(value) ?? true);
  const listed = enumOf(term);
  if (listed) return listed;
  if (type === "string") {
    return [OTHER, ...constants.filter((text) => typeof text === "string" && keywordFlaws(text, schema).length === 0)];
  }
  const { min, max } = rangeOf(schema);
  const marks = [0, min, max, ...constants.map((constant) => Number(numberOf(constant)))].filter(Number.isFinite);
  const sorted = marks.sort((a, b) => a - b);
  const reals = sorted.flatMap((mark, at) => [mark - 1, mark, (mark + (sorted[at + 1] ?? mark)) / 2, mark + 1]);
  const isWithin = (value: number): boolean => value >= min && value <= max;
  if (type === "int")
    return [...new Set(reals.flatMap((real) => [Math.floor(real), Math.ceil(real)]))].filter(isWithin).map(BigInt);
  if (type === "double" && limits) return reals.filter(isWithin);
  const neighbours = constants.flatMap((constant): Value[] =>
    is(constant, "duration") || is(constant, "timestamp")
      ? [-1n, 0n, 1n].map((shift) => ({ ...constant, nanos: constant.nanos + shift }))
      : [constant],
  );
  return [OTHER, ...reals, ...neighbours.filter((value) => typeOf(value) !== "int")];
}

/** Closed bounds that hold for sure. The server cuts a bound down to a whole number when the value is one. */
export function rangeOf({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Schema) {
  const bound = (limit: number | undefined, isExclusive: boolean | undefined, inward: number): number => {
    if (limit === undefined || Math.abs(limit) >= EXACT) return -inward * Infinity;
    if (type === "integer") return Math.trunc(limit) + (isExclusive ? inward : 0);
    return inward * Math.min(inward * limit, inward * Math.trunc(limit));
  };
  return { min: bound(minimum, exclusiveMinimum, 1), max: bound(maximum, exclusiveMaximum, -1) };
}

function exactly(holds: Proposition): Truth {
  return { holds, fails: -holds };
}

function unknownTruth(proof: Proof, label: string): Truth {
  const holds = proof.atom(`unknown ${label}`);
  return { holds, fails: proof.and(-holds, proof.atom(`ok ${label}`)) };
}

function attempt(run: () => Value): Value | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
