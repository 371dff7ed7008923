import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rulesToRun } from "../../../src/apiserver/cel/rules-by-field.js";
import { runRule } from "../../../src/apiserver/cel/run-rule.js";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { alwaysHolds } from "../../../src/upgrade/cel/always-holds.js";
import { relatedRules } from "../../../src/upgrade/cel/related-rules.js";

const FILLERS = Array.from({ length: 100 }, (_, index) => `p${index}`);

/** A node with these rules, and with one more for each of a hundred other fields. */
function crowded(rules: string[], keywords = {}) {
  const texts = [...rules, ...FILLERS.map((name) => `!has(self.${name}) || self.${name} < 10`)];
  return schemaFromJson({
    type: "object",
    properties: Object.fromEntries(["a", "b", "c", "x-y", ...FILLERS].map((name) => [name, { type: "integer" }])),
    "x-kubernetes-validations": texts.map((rule) => ({ rule })),
    ...keywords,
  });
}

describe("a write to a node with many rules", () => {
  it("runs only the rules on the fields that are there", () => {
    expect(rulesToRun(crowded([]), { p7: 1 }, { p9: 1 }).map(({ rule }) => rule)).toEqual([
      "!has(self.p7) || self.p7 < 10",
      "!has(self.p9) || self.p9 < 10",
    ]);
  });

  it("meets every objection that running them all would meet", () => {
    const schema = crowded([
      "has(self.a)",
      "self.b > 0",
      "self.?c.orValue(0) < 5",
      "!has(self.x__dash__y) || self.x__dash__y < 5",
      "!has(oldSelf.a) || has(self.a)",
      "has(oldSelf.b)",
      "self == oldSelf",
      "[self].all(it, !has(it.c))",
      "self.a.shout()",
    ]);
    const value = fc.dictionary(fc.constantFrom("a", "b", "c", "x-y", "p1"), fc.constantFrom(0, 1, 20, null));
    fc.assert(
      fc.property(value, fc.option(value, { nil: undefined }), (self, stored) => {
        const objects = (rule) => !["holds", "skipped"].includes(runRule(rule, schema, self, stored).result);
        expect(rulesToRun(schema, self, stored).filter(objects)).toEqual(schema.rules.filter(objects));
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("a proof at a node with many rules", () => {
  const holds = (rule, schema) => alwaysHolds({ rule }, schema, schema);

  it("assumes only the rules that share a field with it", () => {
    expect(relatedRules(crowded([]), { rule: "self.p7 < 9" })).toEqual([{ rule: "!has(self.p7) || self.p7 < 10" }]);
  });

  it("follows a chain of rules", () => {
    const schema = crowded(["!has(self.a) || has(self.b)", "!has(self.b) || has(self.c)", "!has(self.c)"]);
    expect(holds("!has(self.a)", schema)).toBe(true);
    expect(holds("!has(self.p1)", schema)).toBe(false);
  });

  it("follows a branch to the rules on another field", () => {
    const schema = crowded(["!has(self.b)"], { anyOf: [{ required: ["a"] }, { required: ["b"] }] });
    expect(holds("has(self.a)", schema)).toBe(true);
  });
});
