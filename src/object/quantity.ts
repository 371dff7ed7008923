// Matches ParseQuantity and Quantity.CanonicalizeBytes in k8s.io/apimachinery/pkg/api/resource.

import { isNumber, type Json } from "./json.js";

/** An amount such as `500m` or `1Gi`. */
export interface Quantity {
  /** In billionths, the finest that the server keeps. */
  readonly nanos: bigint;
  /** The server prints an amount in the notation that it came in. */
  readonly notation: "decimal" | "binary" | "exponent";
  /** The text as typed, where the server takes it for canonical and keeps it: `1.500`, `+2`, `1E3`. */
  readonly spelling?: string | undefined;
}

const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([numkMGTPE]?)|([KMGTPE]i)|[eE]([+-]?\d+))$/;
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const ONE = 10n ** 9n;
const MILLI = 10n ** 6n;
const BINARY_CAP = (2n ** 63n - 1n) * ONE;
/** Keeps `1e999999999` from costing a billion digits. */
const MAX_EXPONENT = 1000;

/** A quantity as typed. Its size is `digits` × 10^`scale` × 1024^`power`. */
interface Parts {
  readonly isNegative: boolean;
  readonly notation: Quantity["notation"];
  /** False for a bare suffix, such as `Ki`. */
  readonly hasDigits: boolean;
  readonly digits: string;
  readonly scale: number;
  readonly power: number;
}

/** Reads a string or a number as the server does. Undefined if it is not a quantity. */
export function parseQuantity(value: Json | undefined): Quantity | undefined {
  if (typeof value !== "string" && !isNumber(value)) return undefined;
  // The server trims spaces, but sees a tab or a line break as its JSON escape.
  if (/[\t-\r]/.test(String(value))) return undefined;
  const text = String(value).trim();
  const parts = splitQuantity(text);
  if (!parts) return undefined;
  // The server has a short cut for amounts that fit in 64 bits. Only that keeps spellings, and takes "Ki" for zero.
  const isShort = fitsInt64(parts);
  if (!isShort && !parts.hasDigits) return undefined;
  const size = sizeInNanos(parts);
  const isBinaryFraction = parts.notation === "binary" && size > 0n && size < ONE;
  return {
    nanos: parts.isNegative ? -size : size,
    notation: isBinaryFraction ? "decimal" : parts.notation,
    spelling: isShort && looksCanonical(parts) ? text : undefined,
  };
}

function splitQuantity(text: string): Parts | undefined {
  const match = text === "" ? null : SYNTAX.exec(text);
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", decimal, binary, written] = match;
  const exponent = decimal === undefined ? Number(written ?? 0) : 3 * DECIMAL_SUFFIXES.indexOf(decimal) - 9;
  if (exponent > MAX_EXPONENT) return undefined;
  const suffixNotation = binary ? "binary" : "decimal";
  return {
    isNegative: sign === "-",
    notation: written === undefined ? suffixNotation : "exponent",
    hasDigits: whole + fraction !== "",
    digits: (whole.replace(/^0+/, "") || "0") + fraction,
    scale: exponent - fraction.length,
    power: BINARY_SUFFIXES.indexOf(binary ?? ""),
  };
}

function fitsInt64({ notation, digits, scale, power }: Parts): boolean {
  if (notation === "binary") return scale === 0 && digits.length + 3 * power <= 14;
  return digits.length <= 18 && scale >= -9;
}

function looksCanonical({ notation, digits, scale }: Parts): boolean {
  if (notation === "binary") return Number(digits) % 8 !== 0;
  return scale % 3 === 0 && !/^0|000$/.test(digits);
}

function sizeInNanos({ notation, digits, scale, power }: Parts): bigint {
  const size = timesPowerOfTen(BigInt(digits) << BigInt(10 * power), scale + 9);
  return notation === "binary" && size > BINARY_CAP ? BINARY_CAP : size;
}

/** The text that the server stores. */
export function formatQuantity({ nanos, notation, spelling }: Quantity): string {
  if (spelling !== undefined) return spelling;
  if (nanos === 0n) return "0";
  if (notation === "binary" && nanos % ONE === 0n && (nanos >= 1024n * ONE || nanos <= -1024n * ONE)) {
    const [amount, power] = withoutFactors(nanos / ONE, 1024n);
    return `${amount}${BINARY_SUFFIXES[power] ?? ""}`;
  }
  const [amount, power] = withoutFactors(nanos, 1000n);
  if (notation === "exponent") return power === 3 ? `${amount}` : `${amount}e${3 * power - 9}`;
  // There is no suffix beyond E, and the server then prints none: 1000E is stored as 1.
  return `${amount}${DECIMAL_SUFFIXES[power] ?? ""}`;
}

/** Rounds away from zero to thousandths, as the server does in lists of resources. */
export function roundUpToMilli(quantity: Quantity): Quantity {
  const rest = quantity.nanos % MILLI;
  if (rest === 0n) return quantity;
  return { nanos: quantity.nanos - rest + (rest > 0n ? MILLI : -MILLI), notation: quantity.notation };
}

/** The sum has the notation of its first term that is not zero. */
export function addQuantities(a: Quantity, b: Quantity): Quantity {
  return { nanos: a.nanos + b.nanos, notation: a.nanos === 0n ? b.notation : a.notation };
}

/** Rounds up. */
function timesPowerOfTen(amount: bigint, exponent: number): bigint {
  if (exponent >= 0) return amount * 10n ** BigInt(exponent);
  const divisor = 10n ** BigInt(Math.min(-exponent, amount.toString().length));
  return (amount + divisor - 1n) / divisor;
}

function withoutFactors(amount: bigint, factor: bigint): [rest: bigint, count: number] {
  let rest = amount;
  let count = 0;
  while (rest % factor === 0n) {
    rest /= factor;
    count++;
  }
  return [rest, count];
}
