// Matches the operators of github.com/google/cel-go/common/stdlib/standard.go, and OptionalTypes in
// github.com/google/cel-go/cel.

import { compare, equal } from "../compare.js";
import { bytes, fail, int, is, type List, numberOf, optional, uint, type Value } from "../value.js";
import { type Overload, overload } from "./overload.js";

const WHOLE: Record<string, (a: bigint, b: bigint) => bigint> = {
  "_+_": (a, b) => a + b,
  "_-_": (a, b) => a - b,
  "_*_": (a, b) => a * b,
  "_/_": (a, b) => (b === 0n ? fail("division by zero") : a / b),
  "_%_": remainder,
};

function remainder(a: bigint, b: bigint): bigint {
  if (b === 0n) return fail("modulus by zero");
  // CEL refuses this one, since the quotient overflows.
  if (a === -(2n ** 63n) && b === -1n) return fail("integer overflow");
  return a % b;
}

/** CEL's operators, `size`, and optional values. */
export const OPERATORS: readonly Overload[] = [
  overload("_==_", ["any", "any"], equal),
  overload("_!=_", ["any", "any"], (a, b) => !equal(a, b)),
  overload("_<_", ["any", "any"], (a, b) => compare(a, b) < 0),
  overload("_<=_", ["any", "any"], (a, b) => compare(a, b) <= 0),
  overload("_>_", ["any", "any"], (a, b) => compare(a, b) > 0),
  overload("_>=_", ["any", "any"], (a, b) => compare(a, b) >= 0),
  overload("!_", ["bool"], (a) => !a),
  overload("-_", ["int"], (a) => int(-a)),
  overload("-_", ["double"], (a) => -a),
  ...Object.entries(WHOLE).flatMap(([name, run]) => [
    overload(name, ["int", "int"], (a, b) => int(run(a, b))),
    overload(name, ["uint", "uint"], (a, b) => uint(run(a.value, b.value))),
  ]),
  overload("_+_", ["double", "double"], (a, b) => a + b),
  overload("_-_", ["double", "double"], (a, b) => a - b),
  overload("_*_", ["double", "double"], (a, b) => a * b),
  overload("_/_", ["double", "double"], (a, b) => a / b),
  overload("_+_", ["string", "string"], (a, b) => a + b),
  overload("_+_", ["bytes", "bytes"], (a, b) => bytes(Uint8Array.from([...a.value, ...b.value]))),
  overload("_+_", ["list", "list"], concatenate),
  overload("@in", ["any", "list"], (item, list) => list.some((other) => equal(item, other))),
  overload("@in", ["any", "map"], (key, map) => map.find(key) !== undefined),
  overload("size .size", ["string"], (text) => BigInt([...text].length)),
  overload("size .size", ["bytes"], ({ value }) => BigInt(value.length)),
  overload("size .size", ["list"], (list) => BigInt(list.length)),
  overload("size .size", ["map"], (map) => BigInt(map.size)),

  overload("optional.of", ["any"], optional),
  overload("optional.ofNonZeroValue", ["any"], (value) => optional(isZero(value) ? undefined : value)),
  overload("optional.none", [], () => optional(undefined)),
  overload(".hasValue", ["optional"], ({ value }) => value !== undefined),
  overload(".value", ["optional"], ({ value }) => (value === undefined ? fail("optional.none() dereference") : value)),
];

/** A `set` list on the left makes a union. A `map` list takes the right side's item for a key that both have. */
function concatenate(a: List, b: List): List {
  const { keyOf } = a;
  if (!keyOf) return [...a, ...b];
  const items = [...a];
  const places = new Map(a.map((item, index) => [keyOf(item), index]));
  for (const item of b) {
    const place = places.get(keyOf(item)) ?? items.length;
    items[place] = item;
    if (!is(item, "map")) places.set(keyOf(item), place);
  }
  return Object.assign(items, { keyOf });
}

function isZero(value: Value): boolean {
  // The server's own lists and maps do not say whether they are empty.
  if (is(value, "list")) return value.length === 0 && value.zero === undefined;
  if (is(value, "map")) return value.size === 0 && !value.source;
  if (is(value, "bytes")) return value.value.length === 0;
  if (is(value, "duration")) return value.nanos === 0n;
  return !value || numberOf(value) === 0n;
}
