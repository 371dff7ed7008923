import { expect, it } from "vitest";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { alwaysHolds } from "../../../src/upgrade/cel/always-holds.js";

const int = { type: "integer" };
const text = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const list = (items, more = {}) => ({ type: "array", items, ...more });
const ruled = (schema, ...rules: string[]) => ({
  ...schema,
  "x-kubernetes-validations": rules.map((rule) => ({ rule })),
});
const ab = object({ a: int, b: int });
const abc = object({ a: int, b: int, c: int });
const withC = (c) => object({ a: int, b: int, c });
const needed = { ...ab, required: ["a", "b"] };
const texts = { type: "object", additionalProperties: text };
const sum = [0, 1, 2, 3, 4, 5, 6, 7].map((at) => `(self.size() > ${at} ? self[${at}].size() : 0)`).join(" + ");

/** A rule that is proved, one nearly like it that does not always hold, the old schema, and the new one if it differs. */
const CASES: [proved: string, refutable: string, before: object, after?: object][] = [
  ["!has(self.c) || self.c > self.a", "!has(self.b) || self.b > self.a", ab, abc],
  ["self.a > 0 || !has(self.c)", "self.a > 0 && !has(self.c)", ab, abc],
  ["self.?c.orValue(0) < 1", "self.?b.orValue(0) < 1", ab, abc],
  ["self.?c.optMap(c, c > self.a).orValue(true)", "self.?c.optMap(c, c > self.a).value()", ab, abc],
  ["self.c == 3", "!has(self.c)", ab, withC({ ...int, default: 3 })],
  [
    "self.c.a == 1 && !has(self.c.b)",
    "!has(self.c.a)",
    ab,
    withC(object({ a: { ...int, default: 1 }, b: int }, { default: {} })),
  ],
  ["self.c.all(x, x > self.a)", "self.c.exists(x, true)", ab, withC(list(int, { default: [] }))],
  ["has(self.a) || !has(self.a)", "!has(self.c)", { ...ab, "x-kubernetes-preserve-unknown-fields": true }, abc],
  ["!has(self.c)", "!has(self.metadata)", ab, abc],
  ["self.all(x, !has(x.c) || x.c > x.a)", "self.all(x, !has(x.b) || x.b > x.a)", list(ab), list(abc)],
  ["!self.exists(x, has(x.c))", "self.exists(x, !has(x.c))", list(ab), list(abc)],
  ["!self.exists_one(x, has(x.c))", "!self.exists_one(x, has(x.b))", list(ab), list(abc)],
  ["self.filter(x, has(x.c)).size() <= 1", "self.filter(x, has(x.c) || x.a > 0).size() >= 0", list(ab), list(abc)],
  ["self.filter(x, has(x.c)).map(x, x.c).all(c, c > 0)", "self.map(x, x.c).all(c, true)", list(ab), list(abc)],
  [
    "self.all(k, self[k].size() <= 5)",
    "self.all(k, k.size() <= 5)",
    { ...texts, additionalProperties: { ...text, maxLength: 5 } },
  ],
  ["self.all(k, v, v != '')", "self['a'] != ''", { ...texts, additionalProperties: { ...text, minLength: 1 } }],
  [
    "[has(self.a), has(self.b), has(self.c)].exists_one(x, x)",
    "[has(self.a), has(self.c)].exists_one(x, x)",
    ruled(ab, "has(self.a) != has(self.b)"),
    abc,
  ],
  [
    "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) == 1",
    "has(self.a)",
    { ...ab, oneOf: [{ required: ["a"] }, { required: ["b"] }] },
  ],
  ["self.b>self.a", "self.b > self.a + 1", ruled(ab, "self.a < self.b")],
  ["self.a <= self.b", "self.a == self.b", ruled(ab, "self.a < self.b")],
  ["self.b > 0 && self.a > 0", "self.b > 0 && self.a > 1", ruled(ab, "self.a > 0", "self.b > 0")],
  ["!(self.a <= 0 && self.b <= 0)", "self.a > 0 ? true : self.b > 0", ruled(ab, "self.a > 0 || self.b > 0")],
  ["self.a != 1 || self.b == 2", "self.a != 1 || self.b == 3", ruled(ab, "self.a == 1 ? self.b == 2 : true")],
  ["self.a > 0 || self.a <= 0", "self.b > 0 || self.b <= 0", { ...ab, required: ["a"] }],
  ["has(self.b)", "has(self.a)", object({ a: { ...int, nullable: true }, b: int }, { required: ["a", "b"] })],
  ["self < 11 && self >= 1", "self < 10", { ...int, minimum: 0, exclusiveMinimum: true, maximum: 10 }],
  ["self >= 1.0", "self >= 1.5", { type: "number", minimum: 1.5 }],
  [
    "self.a + self.b <= 10",
    "self.a + self.b <= 9",
    object({ a: { ...int, minimum: 0, maximum: 5 }, b: { ...int, minimum: 0, maximum: 5 } }, { required: ["a", "b"] }),
  ],
  ["self.a + self.b <= 20", "self.a + self.b <= 9", ruled(needed, "self.a + self.b <= 10")],
  [`${sum} <= 256`, `${sum} <= 64`, ruled(list(text), `${sum} <= 128`)],
  ["size(self) <= 8", "size(self) <= 3", list(int, { maxItems: 4 })],
  ["self[0] > 0", "self[1] > 0", ruled(list(int, { minItems: 1 }), "self.all(x, x > 0)")],
  ["self in ['a', 'b', 'c']", "self in ['a', 'c']", ruled(text, "self == 'a' || self == 'b'")],
  ["self.startsWith('a')", "self.endsWith('b')", { ...text, enum: ["ab", "ac"] }],
  ["self.matches('^a')", "self.matches('^b')", { ...text, pattern: "^a" }],
  [
    "duration(self) >= duration('1s')",
    "duration(self) >= duration('2m')",
    ruled(text, "duration(self) >= duration('1m')"),
  ],
  ["self.a < 10", "self.a < 4", object({ a: ruled(int, "self < 5") }, { required: ["a"] })],
  ["self.all(x, x.a < 10)", "self.all(x, x.b < 10)", list(ruled(ab, "self.a < 5"))],
  ["self.exists(y, y > 0)", "self.all(y, y > 0)", ruled(list(int), "self.exists(x, x > 5)")],
  [
    "self.filter(x, x > 5).size() < 3",
    "self.filter(x, x > -5).size() < 3",
    ruled(list(int), "self.filter(x, x > 0).size() <= 2"),
  ],
  [
    "self.all(x, !has(x.a) || self.exists_one(y, has(y.a) && y.a == x.a))",
    "self.all(x, self.exists_one(y, has(y.a)))",
    ruled(list(ab), "self.all(p, self.exists_one(q, p.a == q.a))"),
  ],
  ["self >= oldSelf", "self > oldSelf", ruled(int, "self == oldSelf")],
  ["!has(oldSelf.c) || has(self.c)", "!has(oldSelf.b) || has(self.b)", ab, abc],
  ["self.?a == oldSelf.?a", "self.a == oldSelf.a", ruled(ab, "self == oldSelf")],
  [
    "self.a == oldSelf.a",
    "self.b == oldSelf.b",
    { ...needed, properties: { a: ruled(int, "self == oldSelf"), b: int } },
  ],
  [
    "self.metadata.name.size() < 64",
    "self.metadata.name.size() < 9",
    ruled(ab, "size(self.metadata.name) < 20"),
    withC({ ...int, default: 1 }),
  ],
  ["self.c > 0", "self.c > 5", withC({ ...int, minimum: 6 }), withC({ ...int, default: 1 })],
  ["!has(self.c) || self.c > 0", "has(self.c)", withC({ ...int, minimum: 1, default: 1 }), abc],
  ["true", "self.shout() || true", text],
];

it.each(CASES)("proves %s, and not %s", (proved, refutable, before, after = before) => {
  const holds = (rule: string) => alwaysHolds({ rule }, schemaFromJson(before), schemaFromJson(after));
  expect([holds(proved), holds(refutable)]).toEqual([true, false]);
});

it("minds that optionalOldSelf also runs on a create", () => {
  const before = schemaFromJson(ruled(int, "self == oldSelf"));
  const holds = (rule: string) => alwaysHolds({ rule, optionalOldSelf: true }, before, before);
  expect(holds("!oldSelf.hasValue() || oldSelf.value() == self")).toBe(true);
  expect(holds("oldSelf.value() == self")).toBe(false);
});
