// Matches Quantity in k8s.io/apiserver/pkg/cel/library.

import { parseQuantity } from "../../../object/quantity.js";
import { compareNumbers } from "../compare.js";
import { fail, type Types } from "../value.js";
import { type Overload, overload } from "./overload.js";

type Amount = Types["quantity"];

const ONE = 10n ** 9n;

export const QUANTITY: readonly Overload[] = [
  overload("quantity", ["string"], (text) => parse(text) ?? fail("the string is not a quantity")),
  overload("isQuantity", ["string"], (text) => parse(text) !== undefined),
  overload("sign", ["quantity"], ({ nanos }) => BigInt(compareNumbers(nanos, 0n))),
  overload(".isGreaterThan", ["quantity", "quantity"], (a, b) => a.nanos > b.nanos),
  overload(".isLessThan", ["quantity", "quantity"], (a, b) => a.nanos < b.nanos),
  overload(".compareTo", ["quantity", "quantity"], (a, b) => BigInt(compareNumbers(a.nanos, b.nanos))),
  overload(".isInteger", ["quantity"], isInteger),
  overload(".asInteger", ["quantity"], (a) => (isInteger(a) ? a.nanos / ONE : fail("cannot convert value to integer"))),
  overload(
    ".asApproximateFloat",
    ["quantity"],
    ({ nanos, scale = -9 }) => Number(digitsOf(nanos, scale)) * Number(`1e${scale}`),
  ),
  overload(".add", ["quantity", "quantity"], add),
  overload(".add", ["quantity", "int"], (a, b) => add(a, { type: "quantity", nanos: b * ONE, scale: 0 })),
  overload(".sub", ["quantity", "quantity"], (a, b) => add(a, { ...b, nanos: -b.nanos })),
  overload(".sub", ["quantity", "int"], (a, b) => add(a, { type: "quantity", nanos: -b * ONE, scale: 0 })),
];

/** The server keeps a short amount as 64-bit digits times ten to the `scale`, and any other as a big decimal. */
function parse(text: string): Amount | undefined {
  const nanos = text.trim() === text ? parseQuantity(text)?.nanos : undefined;
  if (nanos === undefined) return undefined;
  const [, whole = "", fraction = "", suffix = ""] = /^[+-]?0*(\d*)\.?(\d*)(.*)$/.exec(text) ?? [];
  const length = (whole.length || 1) + fraction.length;
  if (suffix.endsWith("i")) {
    const isShort = fraction === "" && length + 3 * ("KMGTPE".indexOf(suffix.charAt(0)) + 1) <= 14;
    return { type: "quantity", nanos, scale: isShort ? 0 : undefined };
  }
  const exponent = suffix.length > 1 ? Number(suffix.slice(1)) : 3 * "num kMGTPE".indexOf(suffix || " ") - 9;
  const scale = exponent - fraction.length;
  return { type: "quantity", nanos, scale: length <= 18 && scale >= -9 ? scale : undefined };
}

function digitsOf(nanos: bigint, scale: number): bigint {
  return nanos / 10n ** BigInt(scale + 9);
}

function fits(digits: bigint): boolean {
  return BigInt.asIntN(64, digits) === digits;
}

/** It goes by how the amount was written: `1000m` is no integer. */
function isInteger({ nanos, scale }: Amount): boolean {
  return scale !== undefined && scale >= 0 && fits(nanos / ONE);
}

function add(a: Amount, b: Amount): Amount {
  const nanos = a.nanos + b.nanos;
  if (a.scale === undefined || b.scale === undefined) return { type: "quantity", nanos, scale: undefined };
  let scale = Math.min(a.scale, b.scale);
  // Adding zero leaves the other amount as it was written.
  if (b.nanos === 0n) scale = a.scale;
  else if (a.nanos === 0n) scale = b.scale;
  const isShort = [a.nanos, b.nanos, nanos].every((amount) => fits(digitsOf(amount, scale)));
  return { type: "quantity", nanos, scale: isShort ? scale : undefined };
}
