// Matches the Equal and Compare methods in github.com/google/cel-go/common/types, and those of lists and maps in
// k8s.io/apiserver/pkg/cel/common/valuesunstructured.go.

import { getKey, jsonEqual } from "../../object/json.js";
import { fail, is, type List, type MapValue, numberOf, typeOf, type Value } from "./value.js";

export function equal(a: Value, b: Value): boolean {
  if (typeof a === "string" || typeof a === "boolean" || a === null) return a === b;
  const x = numberOf(a);
  const y = numberOf(b);
  if (x !== undefined || y !== undefined) return x !== undefined && y !== undefined && compareNumbers(x, y) === 0;
  if (typeOf(a) !== typeOf(b)) return false;
  if (is(a, "list") && is(b, "list")) return equalLists(a, b);
  if (is(a, "map") && is(b, "map")) return equalMaps(a, b);
  if (is(a, "optional") && is(b, "optional")) {
    return a.value === undefined || b.value === undefined ? a.value === b.value : equal(a.value, b.value);
  }
  return identityOf(a) === identityOf(b);
}

/** Text that is the same for equal scalars of one type. */
export function identityOf(value: Value): string {
  if (typeof value !== "object" || value === null) return `${typeof value} ${value}`;
  if ("nanos" in value) return `${value.type} ${value.nanos}`;
  return JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}` : part));
}

/** The left side decides whether order counts. */
function equalLists(a: List, b: List): boolean {
  if (a.length !== b.length) return false;
  const { keyOf } = a;
  if (!keyOf) return a.every((item, index) => equal(item, b[index] as Value));
  const byKey = new Map(a.map((item) => [keyOf(item), item]));
  return b.every((item) => {
    const twin = byKey.get(keyOf(item));
    return twin !== undefined && equal(twin, item);
  });
}

function equalMaps(a: MapValue, b: MapValue): boolean {
  if (a.size !== b.size) return false;
  const same = (x: Value | undefined, y: Value | undefined) => x !== undefined && y !== undefined && equal(x, y);
  const left = a.source;
  const right = b.source;
  if (!left || !right) return a.keys().every((key) => same(a.find(key), b.find(key)));
  return Object.keys(left.json).every((key) => {
    const value = left.read(key);
    if (value !== undefined) return same(value, right.read(key));
    // The server passes over an undeclared key that only one side has.
    const other = getKey(right.json, key);
    return other === undefined || jsonEqual(left.json[key], other);
  });
}

/** Negative, zero or positive. */
export function compare(a: Value, b: Value): number {
  const x = numberOf(a);
  const y = numberOf(b);
  if (x !== undefined && y !== undefined) {
    const order = compareNumbers(x, y);
    return Number.isNaN(order) ? fail("NaN values cannot be ordered") : order;
  }
  if (typeof a === "string" && typeof b === "string") return compareBytes(utf8(a), utf8(b));
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  if (is(a, "bytes") && is(b, "bytes")) return compareBytes(a.value, b.value);
  if (is(a, "duration") && is(b, "duration")) return compareNumbers(a.nanos, b.nanos);
  if (is(a, "timestamp") && is(b, "timestamp")) return compareNumbers(a.nanos, b.nanos);
  return fail(`no such overload: cannot order ${typeOf(a)} and ${typeOf(b)}`);
}

/** An integer is rounded to a double before it is compared with one. */
export function compareNumbers(a: bigint | number, b: bigint | number): number {
  const [x, y] = typeof a === typeof b ? [a, b] : [Number(a), Number(b)];
  if (x < y) return -1;
  if (x > y) return 1;
  return x === y ? 0 : Number.NaN;
}

const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const at = a.findIndex((byte, index) => byte !== b[index]);
  return at < 0 ? Math.sign(a.length - b.length) : Math.sign((a[at] ?? 0) - (b[at] ?? -1));
}
