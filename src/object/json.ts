import { noteWork } from "./workload.js";

/** A JSON value. An integer that a double cannot hold exactly is a `bigint`; every other number is a `number`. */
export type Json = null | boolean | number | bigint | string | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json;
}

/** An object under construction. */
export type JsonDraft = Record<string, Json>;

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isList(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

export function isNumber(value: Json | undefined): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

export function isEmptyObject(value: Json | undefined): boolean {
  if (!isObject(value)) return false;
  for (const _ in value) return false;
  return true;
}

/** True for `{}` and `[]`. */
export function isEmptyContainer(value: Json | undefined): boolean {
  return isList(value) ? value.length === 0 : isEmptyObject(value);
}

/** True for a zero value of Go, and for an object of nothing else. */
export function isBlank(value: Json | undefined): boolean {
  if (isList(value)) return value.length === 0;
  return isObject(value) ? Object.values(value).every(isBlank) : !value;
}

/** Reads a key that a user chose, so that `constructor` and `__proto__` are ordinary keys. */
export function getKey(object: JsonObject, key: string): Json | undefined {
  noteWork(1);
  const value = object[key];
  // All else that an object inherits is a function.
  return typeof value === "function" || (key === "__proto__" && !Object.hasOwn(object, key)) ? undefined : value;
}

/** Writes a key that a user chose: plain assignment to `__proto__` would replace the prototype. */
export function setKey(object: JsonDraft, key: string, value: Json): void {
  if (key === "__proto__") {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    object[key] = value;
  }
}

export function entriesOf(object: JsonObject): [string, Json][] {
  return Object.entries(object);
}

/** The value under a chain of keys, or undefined where the chain breaks. */
export function dig(value: Json | undefined, ...keys: readonly string[]): Json | undefined {
  let node = value;
  for (const key of keys) {
    if (!isObject(node)) return undefined;
    node = getKey(node, key);
  }
  return node;
}

export function digObject(value: Json | undefined, ...keys: readonly string[]): JsonObject | undefined {
  const found = dig(value, ...keys);
  return isObject(found) ? found : undefined;
}

export function digString(value: Json | undefined, ...keys: readonly string[]): string | undefined {
  const found = dig(value, ...keys);
  return typeof found === "string" ? found : undefined;
}

/** The list under a chain of keys; empty where there is none. */
export function digList(value: Json | undefined, ...keys: readonly string[]): readonly Json[] {
  const found = dig(value, ...keys);
  return isList(found) ? found : [];
}

/**
 * A copy with `value` under a chain of keys, or without the last key when `value` is undefined.
 * Returns `object` itself when nothing changes.
 */
export function withValue(object: JsonObject, keys: readonly string[], value: Json | undefined): JsonObject {
  const key = keys[0];
  if (key === undefined) return object;
  const current = getKey(object, key);
  let next = value;
  if (keys.length > 1) {
    if (value === undefined && !isObject(current)) return object;
    next = withValue(isObject(current) ? current : {}, keys.slice(1), value);
  }
  if (next === current) return object;
  if (next === undefined) return withoutKey(object, key);
  const copy: JsonDraft = { ...object };
  setKey(copy, key, next);
  return copy;
}

/** `delete` would make every later use of the copy slow. */
function withoutKey(object: JsonObject, unwanted: string): JsonObject {
  const copy: JsonDraft = {};
  for (const key in object) if (key !== unwanted) setKey(copy, key, object[key] as Json);
  return copy;
}

/** Deep equality. The order of keys does not count; the order of items does. */
export function jsonEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) {
    // A number and a bigint can be equal, which `===` does not see.
    return typeof a !== typeof b && isNumber(a) && isNumber(b) && a >= b && a <= b;
  }
  if (isList(a) || isList(b)) {
    return isList(a) && isList(b) && a.length === b.length && a.every((item, index) => jsonEqual(item, b[index]));
  }
  let size = 0;
  for (const key in a) {
    if (!jsonEqual(a[key], getKey(b, key))) return false;
    size++;
  }
  return size === Object.keys(b).length;
}

export function typeNameOf(value: Json): "null" | "boolean" | "integer" | "number" | "string" | "array" | "object" {
  if (value === null) return "null";
  if (isList(value)) return "array";
  if (isNumber(value)) return typeof value === "bigint" || isInt64(value) ? "integer" : "number";
  if (typeof value === "object") return "object";
  return typeof value === "string" ? "string" : "boolean";
}

function isInt64(value: number): boolean {
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63;
}
