import fc from "fast-check";
import { expect, it } from "vitest";
import { includesJson, indexOfKey, SHORT_LIST } from "../../src/object/list-index.js";

const field = fc.constantFrom(1, "1", 2, null, "TCP");
const port = fc.record({ port: field, protocol: field }, { requiredKeys: [], noNullPrototype: true });
const items = fc.array(fc.oneof(port, field), { maxLength: SHORT_LIST });
const padding = Array.from({ length: SHORT_LIST + 1 }, () => "padding");

it("finds the same item in a long list as in a short one", () => {
  const key = port.filter((fields) => Object.keys(fields).length > 0);
  fc.assert(
    fc.property(items, key, (list, wanted) => {
      const long = [...list, ...padding];
      expect(indexOfKey(long, wanted)).toBe(indexOfKey(list, wanted));
      expect(includesJson(long, wanted)).toBe(includesJson(list, wanted));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it("prefers an item that states the whole key to an earlier one that leaves a field out", () => {
  const list = [{ port: 53 }, { port: 53, protocol: "UDP" }, ...padding];
  expect(indexOfKey(list, { port: 53, protocol: "UDP" })).toBe(1);
  expect(indexOfKey(list, { port: 53, protocol: "TCP" })).toBe(0);
  expect(indexOfKey(list, { port: 80, protocol: "UDP" })).toBe(-1);
});
