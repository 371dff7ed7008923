import fc from "fast-check";
import { expect, it } from "vitest";
import { followPath, formatPath, parsePath } from "../../src/object/path.js";

it("prints keys, indexes and item keys", () => {
  const path = ["spec", "ports", { port: 53, protocol: "UDP" }, "app.kubernetes.io/name", 0, "1", { name: "53" }];
  expect(formatPath(path)).toBe('spec.ports[port=53,protocol=UDP]["app.kubernetes.io/name"][0]["1"][name="53"]');
});

it("reads back every path that it prints", () => {
  const text = fc.oneof(fc.string(), fc.constantFrom("true", "null", "1e3", "__proto__", "a.b", "a]", 'a"', "a=b,c"));
  const scalar = fc.oneof(text, fc.integer(), fc.boolean(), fc.constantFrom(null, 0.5, 1e21, 9007199254740993n));
  const itemKey = fc.array(fc.tuple(text, scalar), { maxLength: 3 }).map(Object.fromEntries);
  fc.assert(
    fc.property(fc.array(fc.oneof(text, fc.nat(), itemKey)), (path) => {
      expect(parsePath(formatPath(path))).toEqual(path);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it.each([
  ["a..b", 2],
  [".a", 1],
  ["a[b]", 2],
  ["a[0]b", 5],
])("names the column at which %s stops being a path", (text, column) => {
  expect(() => parsePath(text)).toThrow(`column ${column}`);
});

it("finds an item that leaves part of its key to a default", () => {
  const ports = [{ port: 53, protocol: "UDP" }, { port: 53 }];
  expect(followPath({ ports }, ["ports", { port: 53, protocol: "TCP" }, "name"])).toEqual({
    walked: ["ports", 1],
    value: undefined,
  });
});
