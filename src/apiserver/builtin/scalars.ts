// Matches the UnmarshalJSON and MarshalJSON methods of Quantity in k8s.io/apimachinery/pkg/api/resource, IntOrString in
// k8s.io/apimachinery/pkg/util/intstr, and Time and MicroTime in k8s.io/apimachinery/pkg/apis/meta/v1.

import { isList, isNumber, type Json } from "../../object/json.js";
import { fromBigInt } from "../../object/json-text.js";
import { formatQuantity, parseQuantity, roundUpToMilli } from "../../object/quantity.js";
import { type BuiltinSchema, QUANTITY } from "../../schema/builtin/table.js";

/** How one Go type reads a JSON value and writes it back. */
export interface Scalar {
  /** Undefined for a value that the type refuses. */
  read(value: Json): Json | undefined;
  /** Reads on from "must be". */
  readonly expected: string;
  /** What null becomes in a list or a map. */
  readonly zero: Json;
}

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const TIME = /^(\d{4}-\d\d-\d\d)T(\d\d?)(:\d\d:\d\d)(?:[.,](\d+))?(?:Z|([+-])(\d\d):(\d\d))$/;
/** Canonical, and valid in every month. */
const PLAIN_TIME = /^2\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;
const ZERO_TIME = "0001-01-01T00:00:00";
/** Most quantities are like `100m` or `1Gi`, which need no arithmetic to be known as canonical. */
const PLAIN_QUANTITY = /^[1-9]\d{0,2}(?:[mkMGT]|[KMGT]i)?$/;

const STRING: Scalar = { expected: "a string", zero: "", read: (v) => (typeof v === "string" ? v : undefined) };
const BOOLEAN: Scalar = { expected: "a boolean", zero: false, read: (v) => (typeof v === "boolean" ? v : undefined) };
const INT32: Scalar = { expected: "an integer of at most 32 bits", zero: 0, read: readInt32 };
const INT64: Scalar = { expected: "an integer of at most 64 bits", zero: 0, read: readInt64 };
const DOUBLE: Scalar = { expected: "a number", zero: 0, read: (v) => (isNumber(v) ? asDouble(v) : undefined) };
const BYTES: Scalar = { expected: "a string in base64", zero: "", read: readBytes };
const INT_OR_STRING: Scalar = {
  expected: "a string, or an integer of at most 32 bits",
  zero: 0,
  read: (value) => (typeof value === "string" ? value : readInt32(value)),
};
const SECONDS: Scalar = { expected: "a time such as 2006-01-02T15:04:05Z", zero: null, read: (v) => readTime(v, 0) };
const MICROS: Scalar = {
  expected: "a time with six decimals, such as 2006-01-02T15:04:05.000000Z",
  zero: null,
  read: (value) => readTime(value, 6),
};
const EXACT_QUANTITY: Scalar = {
  expected: "a quantity such as 500m or 1Gi",
  zero: "0",
  read: (value) => readQuantity(value, false),
};
export const MILLI_QUANTITY: Scalar = { ...EXACT_QUANTITY, read: (value) => readQuantity(value, true) };

/** Undefined for structs, lists, maps and free-form values. */
export function scalarOf({ type, format, typeName, intOrString }: BuiltinSchema): Scalar | undefined {
  switch (type) {
    case "string":
      if (format === "date-time") return typeName === "meta.v1.MicroTime" ? MICROS : SECONDS;
      return format === "byte" ? BYTES : STRING;
    case "integer":
      return format === "int32" ? INT32 : INT64;
    case "boolean":
      return BOOLEAN;
    case "number":
      return DOUBLE;
    default:
      if (intOrString) return INT_OR_STRING;
      return typeName === QUANTITY ? EXACT_QUANTITY : undefined;
  }
}

export function encodeBase64(bytes: Iterable<number>): string {
  let binary = "";
  for (const byte of bytes) binary += String.fromCharCode(byte);
  return btoa(binary);
}

function readInt32(value: Json): number | undefined {
  return typeof value === "number" && (value | 0) === value ? value | 0 : undefined;
}

function readInt64(value: Json): number | bigint | undefined {
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? value : undefined;
  return typeof value === "number" && Number.isInteger(value) && Math.abs(value) < 2 ** 63
    ? asDouble(value)
    : undefined;
}

/** Go prints a double with the fewest digits that identify it, and those are then read as an exact integer. */
function asDouble(value: number | bigint): number | bigint {
  const double = Number(value);
  const size = Math.abs(double);
  return size > Number.MAX_SAFE_INTEGER && size < 2 ** 63 ? fromBigInt(BigInt(String(double))) : double;
}

function readQuantity(value: Json, toMilli: boolean): string | undefined {
  if (typeof value === "string" && PLAIN_QUANTITY.test(value)) return value;
  const quantity = parseQuantity(value);
  return quantity && formatQuantity(toMilli ? roundUpToMilli(quantity) : quantity);
}

/** Go skips line breaks and spare bits in base64, and also takes a list of bytes. */
function readBytes(value: Json): string | undefined {
  if (isList(value)) {
    const bytes = value.map((item) => item ?? 0);
    return bytes.every((byte): byte is number => typeof byte === "number" && (byte & 255) === byte)
      ? encodeBase64(bytes)
      : undefined;
  }
  if (typeof value !== "string") return undefined;
  const text = value.replace(/[\r\n]/g, "");
  if (text.length % 4 !== 0 || !BASE64.test(text)) return undefined;
  return text.endsWith("=") ? text.slice(0, -4) + btoa(atob(text.slice(-4))) : text;
}

/** In UTC. Go's zero time is written as null. */
function readTime(value: Json, decimals: 0 | 6): string | null | undefined {
  if (typeof value !== "string") return undefined;
  if (decimals === 0 && PLAIN_TIME.test(value)) return value;
  const match = TIME.exec(value);
  if (!match) return undefined;
  const [, day, hour = "", rest, fraction = "", sign, hours = 0, minutes = 0] = match;
  const local = `${day}T${hour.padStart(2, "0")}${rest}`;
  const instant = Date.parse(`${local}Z`);
  // Date.parse takes February 30 and hour 24, which Go refuses.
  if (Number.isNaN(instant) || !new Date(instant).toISOString().startsWith(local)) return undefined;
  if ((decimals > 0 && fraction.length !== decimals) || Number(hours) > 24 || Number(minutes) > 60) return undefined;
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  const utc = new Date(instant - offset).toISOString().slice(0, -5);
  if (utc === ZERO_TIME && Number(fraction) === 0) return null;
  return decimals > 0 ? `${utc}.${fraction}Z` : `${utc}Z`;
}
