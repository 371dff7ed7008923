import { describe, expect, it } from "vitest";
import { admit } from "../../../src/apiserver/cel/admit.js";
import { ruleEngine } from "../../../src/apiserver/cel/engine.js";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { EXPRESSIONS, NEWEST, SCHEMA, VALUE } from "./expressions.js";
import { predict, STORIES } from "./stories.js";

const schema = schemaFromJson(SCHEMA);
const run = (rule: string) => ruleEngine.evaluate({ rule }, schema, VALUE);

describe("an expression", () => {
  it.each(EXPRESSIONS)("$result: $rule", ({ rule, result }) => expect(run(rule)).toBe(result));
  it("may be a long chain", () => expect(run(`${"self.i == 0 || ".repeat(1000)}self.b`)).toBe("holds"));
  it.each(NEWEST)("holds: %s", (rule) => expect(run(rule)).toBe("holds"));

  it.each([
    "true || self.s.shout()",
    "cel.bind(x, 1, x == 1)",
    "other == 1",
    "self.i >",
    `self.s${".trim()".repeat(3000)} == ""`,
    "'%.2f'.format([self.d]) == '2.00'",
    "self.time.getHours('Europe/Paris') == 0",
    "lists.range(2000).all(a, lists.range(2000).all(b, a + b >= 0))",
    `${"(".repeat(20_000)}true${")".repeat(20_000)}`,
  ])("is unsupported, never guessed (%#)", (rule) => expect(run(rule)).toBe("unsupported"));
});

describe("a write", () => {
  it.each(STORIES)("%s", (_, stored, written, refusedBy) =>
    expect(predict(stored, written).refusedBy).toEqual(refusedBy),
  );

  it("is refused at the rule's fieldPath", () => {
    expect(predict(undefined, { pair: { a: 10 } }).refusals).toMatchObject([
      { cause: "invalid", path: ["pair", "b.c"] },
    ]);
  });

  it("is refused as immutable where a new object would pass", () => {
    expect(predict({ fixed: "a" }, { fixed: "b" }).refusals).toMatchObject([{ cause: "immutable" }]);
    expect(predict({ once: 1 }, { once: 10 }).refusals).toMatchObject([{ cause: "invalid" }]);
  });

  it("is unknown without an engine", () => {
    expect(predict(undefined, { small: 10 }, {})).toMatchObject({ refusals: [], effects: [{ kind: "unknown" }] });
  });

  it("is unknown under an unsupported rule", () => {
    expect(ruleEngine.validate("a", { type: "string", rules: [{ rule: "self.shout()" }] })).toMatchObject({
      refusals: [],
      effects: [{ kind: "unknown", reason: expect.stringContaining("it uses shout()") }],
    });
  });
});

describe("reading a rule", () => {
  it("gives its literals, patterns and paths", () => {
    const rule =
      "self.a__dash__b.filter(x, x.n > -2).all(y, y.?s.orValue('z').matches('^a')) && oldSelf.m['k'].v < 1.5";
    expect(ruleEngine.hints(rule)).toEqual({
      strings: ["z", "k"],
      numbers: [-2, 1.5],
      patterns: ["^a"],
      paths: ["a-b", "a-b.*", "a-b.*.n", "a-b.*.s", "m", "m.*", "m.*.v"].map((path) => path.split(".")),
    });
  });

  it("finds oldSelf only as a free variable", () => {
    const rules = ["self == oldSelf", "self.oldSelf == 'oldSelf'", "self.all(oldSelf, oldSelf > 0)"];
    expect(rules.map(ruleEngine.usesOldSelf)).toEqual([true, false, false]);
  });

  it.each(["!(!a, b)", "self.a >", "has(self)", "self.all(1, true)", "self.", "'a", ""])(
    "finds the syntax error in %j",
    (rule) => {
      const placed = { text: rule, key: "rule", self: undefined, optionalOldSelf: false, hasOldSelf: true } as const;
      expect(admit(placed, "1.34").flaw).toMatch(/^does not parse: (?!.*kubedelta_)./);
    },
  );
});
