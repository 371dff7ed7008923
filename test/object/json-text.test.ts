import { expect, it } from "vitest";
import { canonicalJson, parseJson, stringifyJson } from "../../src/object/json-text.js";

it("keeps 64-bit integers exact, and takes larger ones as doubles", () => {
  expect(parseJson("[9007199254740993, -9223372036854775808, 9223372036854775808, 1000000000000000]")).toEqual([
    9007199254740993n,
    -9223372036854775808n,
    2 ** 63,
    1e15,
  ]);
});

it("writes back what it read, __proto__ included", () => {
  const text = '{"__proto__":{"id":9007199254740993},"list":[],"text":"9007199254740993"}';
  expect(stringifyJson(parseJson(text))).toBe(text);
});

it("indents as JSON.stringify does, with or without a bigint", () => {
  const shaped = (id) => ({ a: [id, {}], b: { c: null }, skipped: undefined });
  expect(stringifyJson(shaped(1n), 2)).toBe(JSON.stringify(shaped(1), null, 2));
});

it("gives equal values the same canonical text", () => {
  expect(canonicalJson({ b: 1, a: { d: 2, c: 3 } })).toBe('{"a":{"c":3,"d":2},"b":1}');
});
