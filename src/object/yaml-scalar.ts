import { fromBigInt } from "./json-text.js";

export type PlainValue = null | boolean | number | bigint;

const SPELLINGS: readonly (readonly [PlainValue, string])[] = [
  [true, "y Y yes Yes YES true True TRUE on On ON"],
  [false, "n N no No NO false False FALSE off Off OFF"],
  // The leading space makes the empty text one of the words.
  [null, " ~ null Null NULL"],
  [Number.NaN, ".nan .NaN .NAN"],
  [Number.POSITIVE_INFINITY, ".inf .Inf .INF +.inf +.Inf +.INF"],
  [Number.NEGATIVE_INFINITY, "-.inf -.Inf -.INF"],
];
const WORDS = new Map(SPELLINGS.flatMap(([value, words]) => words.split(" ").map((word) => [word, value] as const)));
const WORD_STARTS = [...new Set([...WORDS.keys()].map((word) => word.charAt(0)))].join("");

const INTEGER = /^([-+]?)(?:(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|[1-9]\d*)|0([0-7]*))$/;
const SHORT_DECIMAL = /^[1-9]\d{0,8}$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const FRACTION = /^\.\d+(?:_\d+)*(?:[eE][-+]?\d+(?:_\d+)*)?$/;

/**
 * What kubectl makes of unquoted text, or undefined where it stays a string. This is YAML 1.1 as Go reads it:
 * `y` and `off` are booleans and `0644` is octal, but dates and `12:30` are strings.
 */
export function resolvePlain(text: string): PlainValue | undefined {
  const first = text.charAt(0);
  const word = text.length <= 5 && WORD_STARTS.includes(first) ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (first === ".") return FRACTION.test(text) ? readFloat(text.replaceAll("_", "")) : undefined;
  const startsNumber = (first >= "0" && first <= "9") || first === "-" || first === "+";
  if (!startsNumber) return undefined;
  if (SHORT_DECIMAL.test(text)) return Number(text);
  const digits = text.replaceAll("_", "");
  const integer = readInteger(digits);
  if (integer !== undefined) return fromBigInt(integer);
  return FLOAT.test(digits) ? readFloat(digits) : undefined;
}

/** An integer in any of Go's notations, if it fits an int64 or, without a sign, a uint64. */
export function readInteger(digits: string): bigint | undefined {
  const match = INTEGER.exec(digits);
  if (!match) return undefined;
  const [, sign, prefixed, octal] = match;
  const magnitude = BigInt(prefixed ?? `0o0${octal}`);
  const value = sign === "-" ? -magnitude : magnitude;
  const wrapped = sign ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value);
  return wrapped === value ? value : undefined;
}

function readFloat(digits: string): number | bigint | undefined {
  const value = Number(digits);
  if (!Number.isFinite(value)) return undefined;
  // kubectl goes through JSON, where a whole float below 1e21 is written, and then read, as an integer.
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? fromBigInt(BigInt(String(value))) : value;
}
