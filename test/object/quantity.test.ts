import { expect, test } from "vitest";
import { addQuantities, formatQuantity, parseQuantity, roundUpToMilli } from "../../src/object/quantity.js";

test.each([
  ["1000m", "1"],
  [0.5, "500m"],
  ["1024Mi", "1Gi"],
  ["1.5Gi", "1536Mi"],
  ["0.5Ki", "512"],
  ["1.1Ki", "1126400m"],
  [1073741824, "1073741824"],
  ["12e2", "1200"],
  ["10e5", "1e6"],
  ["0Gi", "0"],
  ["Ki", "0"],
  [" 2 ", "2"],
  ["1e-999999999", "1e-9"],
  ["9Ei", "9223372036854775807"],
  [9007199254740993n, "9007199254740993"],
])("%s is stored as %s", (stated, stored) => {
  expect(formatQuantity(parseQuantity(stated))).toBe(stored);
});

test.each(["1.500", "+2", "01", "1E3", "1.", "+3Gi"])("%s is kept as typed", (text) => {
  expect(formatQuantity(parseQuantity(text))).toBe(text);
});

test.each(["", "1K", "1 Gi", "1gi", "1e", "1.2.3", "Ei", "\t1", "1e999999999", true, null])(
  "%j is refused",
  (value) => {
    expect(parseQuantity(value)).toBeUndefined();
  },
);

test.each([
  ["1500u", "2m"],
  ["-1n", "-1m"],
  ["1.500", "1.500"],
])("%s rounds to %s", (stated, rounded) => {
  expect(formatQuantity(roundUpToMilli(parseQuantity(stated)))).toBe(rounded);
});

test("a sum keeps the notation of its first term that is not zero", () => {
  const sum = (...terms) => formatQuantity(terms.map(parseQuantity).reduce(addQuantities));
  expect([sum("1Ki", "1024"), sum("1024", "1Ki"), sum("0", "1Ki", "1024")]).toEqual(["2Ki", "2048", "2Ki"]);
});
