import { keywordFlaws } from "../../apiserver/validation/keywords.js";
import { isNumber, typeNameOf } from "../../object/json.js";
import { fromBigInt } from "../../object/json-text.js";
import type { Schema } from "../../schema/schema.js";
import type { Case, Literal } from "./formula.js";
import { type Doubt, filter, interleave, map } from "./lazy.js";

const INT64_LIMIT = 2n ** 63n;

/** Every integer of a case, outwards from 1. The server cuts bounds and steps down to whole numbers for them. */
export function* integersOf(literals: Case): Generator<number | bigint> {
  const step = stepOf(literals);
  if (step === undefined) return;
  const { low, high } = boundsOf(literals);
  const start = larger(low, smaller(1n, high));
  const first = start + ((step - (start % step)) % step);
  function* walk(from: bigint, by: bigint): Generator<number | bigint> {
    for (let value = from; value >= low && value <= high; value += by) yield fromBigInt(value);
  }
  const fits = (value: number | bigint): boolean => literals.every((literal) => agrees(value, literal));
  const upwards = filter(walk(first, step), fits);
  // Positive numbers read best, so the first few come before zero.
  for (let count = 0; count < 3; count++) {
    const next = upwards.next();
    if (!next.done) yield next.value;
  }
  yield* interleave([upwards, filter(walk(first - step, -step), fits)]);
}

/** The least common multiple of the steps that must hold. Undefined when one that must not hold divides it. */
function stepOf(literals: Case): bigint | undefined {
  let step = 1n;
  const avoided: bigint[] = [];
  for (const literal of literals) {
    if (literal.is !== "multiple") continue;
    const factor = whole(literal.step);
    if (literal.holds) step *= factor / commonDivisor(step, factor);
    else avoided.push(factor);
  }
  return avoided.some((factor) => step % factor === 0n) ? undefined : step;
}

/** Both ends are included. A minimum that must not hold is an upper bound, and the other way round. */
function boundsOf(literals: Case): { low: bigint; high: bigint } {
  let low = -INT64_LIMIT;
  let high = INT64_LIMIT - 1n;
  for (const literal of literals) {
    if (literal.is !== "minimum" && literal.is !== "maximum") continue;
    const margin = literal.exclusive === literal.holds ? 1n : 0n;
    const isLowerBound = (literal.is === "minimum") === literal.holds;
    if (isLowerBound) low = larger(low, whole(literal.limit) + margin);
    else high = smaller(high, whole(literal.limit) - margin);
  }
  return { low, high };
}

function whole(value: number): bigint {
  return BigInt(Math.trunc(value));
}

function larger(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}

function smaller(a: bigint, b: bigint): bigint {
  return a < b ? a : b;
}

function commonDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : commonDivisor(b, a % b);
}

/** Numbers of a case that are not integers. Between two neighbouring limits, only multiples tell them apart. */
export function* fractionsOf(literals: Case, doubt: Doubt): Generator<number> {
  const limits = [...new Set([0, ...literals.flatMap(limitsOf)])].sort((a, b) => a - b);
  const steps = literals.flatMap((literal) => (literal.is === "multiple" ? [literal] : []));
  const others = literals.filter((literal) => literal.is !== "multiple");
  const inRange = (value: number): boolean =>
    Number.isFinite(value) && typeNameOf(value) === "number" && others.every((literal) => agrees(value, literal));
  const edges = [Number.NEGATIVE_INFINITY, ...limits, Number.POSITIVE_INFINITY];
  const strides = [0.5, 0.1, ...steps.map(({ step }) => step)];
  const gaps = edges.slice(1).map((high, index) => samplesBetween(edges[index] ?? high, high, strides).filter(inRange));
  const regions = [...gaps, ...limits.filter(inRange).map((limit) => [limit])].filter((region) => region.length > 0);
  regions.sort(([a = 0], [b = 0]) => Number(a < 0) - Number(b < 0) || Math.abs(a) - Math.abs(b));
  const fits = (value: number): boolean => steps.every((literal) => agrees(value, literal));
  yield* interleave(map(regions, (region) => region.filter(fits)));
  const contradictory = steps.some((a) => a.holds && steps.some((b) => !b.holds && divides(b.step, a.step)));
  if (gaps.some((gap) => gap.length > 0) && steps.length > 0 && !contradictory) doubt();
}

/** Only for a step that a double holds exactly, so that rounding cannot set its multiples apart. */
function divides(small: number, large: number): boolean {
  return Number.isInteger(large * 1024) && Number.isInteger(small < 1 ? (1 / small) * large : large / small);
}

function limitsOf(literal: Literal): number[] {
  if (literal.is === "minimum" || literal.is === "maximum") return [literal.limit];
  if (literal.is !== "enum") return [];
  // A whole number in an enum admits every fraction that is cut down to it.
  return literal.values.filter(isNumber).flatMap((value) => [-1, 0, 1].map((offset) => Number(value) + offset));
}

/** If the gap holds any double that is not an integer, so do these. */
function samplesBetween(low: number, high: number, strides: readonly number[]): number[] {
  // A gap below zero is sampled as its mirror image.
  const sign = low >= 0 ? 1 : -1;
  const near = low >= 0 ? low : -high;
  const far = low >= 0 ? high : -low;
  const multiples = strides.flatMap((stride) =>
    Array.from({ length: 24 }, (_, index) => Number(((Math.floor(near / stride) + index) * stride).toPrecision(15))),
  );
  const next = near + Math.max(near * Number.EPSILON * 0.625, Number.MIN_VALUE);
  const awkward = [(near + far) / 2, Math.floor(near) + 0.5, Math.floor(near) + 1.5, 1e19, near * 2, 2 ** 63, next];
  return [...multiples, ...awkward].filter((value) => value > near && value < far).map((value) => value * sign);
}

function agrees(value: number | bigint, literal: Literal): boolean {
  return (keywordFlaws(value, keywordOf(literal)).length === 0) === literal.holds;
}

function keywordOf(literal: Literal): Schema {
  if (literal.is === "minimum") return { minimum: literal.limit, exclusiveMinimum: literal.exclusive };
  if (literal.is === "maximum") return { maximum: literal.limit, exclusiveMaximum: literal.exclusive };
  if (literal.is === "multiple") return { multipleOf: literal.step };
  return literal.is === "enum" ? { enum: literal.values } : {};
}
