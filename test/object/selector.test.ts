import { expect, it } from "vitest";
import { KubedeltaError } from "../../src/object/errors.js";
import { matchesSelector, parseSelector, selectorFromSpec } from "../../src/object/selector.js";

const labels = { app: "web", "example.com/rank": "10", empty: "", in: "notin" };

it.each([
  ["", true],
  ["app", true],
  ["! app", false],
  ["constructor", false],
  ["app=web", true],
  [" app == web , empty= ", true],
  ["app=web,tier", false],
  ["app!=web", false],
  ["tier!=db", true],
  ["tier=", false],
  ["app in (db, web),!tier", true],
  ["app notin(db,web)", false],
  ["tier notin (db)", true],
  ["empty in ()", true],
  ["in in (notin)", true],
  ["example.com/rank>9", true],
  ["example.com/rank<10", false],
  ["app>1", false],
])("%j matches: %s", (text, expected) => {
  expect(matchesSelector(parseSelector(text), labels)).toBe(expected);
});

it.each([
  "=web",
  "app=web,",
  "app web",
  "app in web",
  "app in (a b)",
  "app in (a",
  "!app=web",
  "a=b=c",
  "a>x",
  "-a",
  "A.com/b",
  "a=b/c",
])("refuses %j", (text) => {
  expect(() => parseSelector(text)).toThrow(KubedeltaError);
});

it("reads a LabelSelector", () => {
  const matches = (spec, given = labels) => matchesSelector(selectorFromSpec(spec), given);
  expect(matchesSelector(selectorFromSpec({}), undefined)).toBe(true);
  expect(matches({ matchLabels: { app: "web" }, matchExpressions: [{ key: "tier", operator: "DoesNotExist" }] })).toBe(
    true,
  );
  expect(matches({ matchLabels: { app: "db" } })).toBe(false);
  expect(matches({ matchExpressions: [{ key: "app", operator: "NotIn", values: ["web"] }] })).toBe(false);
  expect(matches({ matchExpressions: [{ key: "app", operator: "Like", values: ["web"] }] })).toBe(false);
});
