// Matches the ConvertToType methods in github.com/google/cel-go/common/types.

import { utf8 } from "../compare.js";
import { bytes, fail, int, typeOf, uint, unsupported } from "../value.js";
import { type Overload, overload } from "./overload.js";

const BOOLEANS: ReadonlyMap<string, boolean> = new Map([
  ...["1", "t", "T", "true", "TRUE", "True"].map((word) => [word, true] as const),
  ...["0", "f", "F", "false", "FALSE", "False"].map((word) => [word, false] as const),
]);

const refuse = (type: string): never => fail(`type conversion error to ${type}`);

export const CONVERSIONS: readonly Overload[] = [
  ...(["bool", "bytes", "double", "duration", "int", "string", "timestamp", "uint"] as const).map((type) =>
    overload(type, [type], (value) => value),
  ),
  overload("dyn", ["any"], (value) => value),
  overload("type", ["any"], (value) => ({ type: "type", name: typeOf(value).replace("optional", "optional_type") })),
  overload("bool", ["string"], (text) => BOOLEANS.get(text) ?? refuse("bool")),
  overload("bytes", ["string"], (text) => bytes(utf8(text))),
  overload("int", ["uint"], ({ value }) => int(value)),
  overload("int", ["double"], (value) => (Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : refuse("int"))),
  overload("int", ["string"], (text) => (/^[+-]?\d+$/.test(text) ? int(BigInt(text)) : refuse("int"))),
  overload("uint", ["int"], uint),
  overload("uint", ["double"], (value) =>
    value >= 0 && value < 2 ** 64 ? uint(BigInt(Math.trunc(value))) : refuse("uint"),
  ),
  overload("uint", ["string"], (text) => (/^\d+$/.test(text) ? uint(BigInt(text)) : refuse("uint"))),
  overload("double", ["int"], Number),
  overload("double", ["uint"], ({ value }) => Number(value)),
  overload("double", ["string"], parseDouble),
  overload("string", ["bool"], String),
  overload("string", ["int"], String),
  overload("string", ["uint"], ({ value }) => String(value)),
  overload("string", ["double"], formatDouble),
  overload("string", ["bytes"], ({ value }) => decodeUtf8(value)),
];

function parseDouble(text: string): number {
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?0x/i.test(text)) return unsupported("it converts a hexadecimal number to a double");
  const isDecimal = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text);
  return isDecimal && Number.isFinite(Number(text)) ? Number(text) : refuse("double");
}

/** Go's `%g`. */
function formatDouble(value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  const [digits, exponent] = value.toExponential().split("e");
  if (Number(exponent) >= -4 && Number(exponent) < 6) return Object.is(value, -0) ? "-0" : String(value);
  return `${digits}e${exponent?.replace(/^(.)(\d)$/, (_, sign, digit) => `${sign}0${digit}`)}`;
}

function decodeUtf8(value: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(value);
  } catch {
    return fail("invalid UTF-8 in bytes, cannot convert to string");
  }
}
