import { describe, expect, it } from "vitest";
import { ruleEngine } from "../../../src/apiserver/cel/engine.js";
import { EACH } from "../../../src/object/path.js";
import { typeFromCrd } from "../../../src/schema/from-crd.js";
import { schemaFromJson } from "../../../src/schema/from-json-schema.js";
import { createSearcher } from "../../../src/upgrade/search/index.js";
import { take } from "../../../src/upgrade/search/lazy.js";
import { resourceSchema } from "../../../src/upgrade/search/nodes.js";
import { crdWith } from "../../differential/random-crd.js";

const searcher = createSearcher(ruleEngine);
const first = (items) => [...take(items, 1)][0];
const outcome = (search) => (search.found === "examples" ? first(search.trials).value : search.found);

const text = (keywords = {}) => ({ type: "string", ...keywords });
const integer = (keywords = {}) => ({ type: "integer", ...keywords });
const number = (keywords = {}) => ({ type: "number", ...keywords });
const object = (properties, keywords = {}) => ({ type: "object", properties, ...keywords });
const list = (items, keywords = {}) => ({ type: "array", items, ...keywords });
const set = (items, keywords = {}) => list(items, { "x-kubernetes-list-type": "set", ...keywords });
const keyed = (items, ...keys) => list(items, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });
const ruled = (...rules) => ({ "x-kubernetes-validations": rules.map((rule) => ({ rule })) });
const requiring = (...keys) => keys.map((key) => ({ required: [key] }));

const pair = object({ a: text(), b: text() });
const union = object(
  { type: text({ enum: ["A", "B"] }), a: object({}), b: object({ size: integer() }) },
  { required: ["type"], ...ruled("has(self.a) == (self.type == 'A')", "has(self.b) == (self.type == 'B')") },
);

describe("examples", () => {
  it.each([
    [text(), "example"],
    [text({ pattern: "^v[0-9]+-[a-z]{2}$" }), "v1-aa"],
    [text({ format: "date-time" }), "2024-01-02T03:04:05Z"],
    [text({ format: "uri", pattern: "^oci://" }), "oci://a"],
    [integer({ minimum: 10, multipleOf: 7 }), 14],
    [number({ minimum: 0, maximum: 1, exclusiveMinimum: true, exclusiveMaximum: true }), 0.5],
    [object({ a: text({ default: "x" }), b: integer() }, { required: ["a", "b"] }), { b: 1 }],
    [{ ...pair, oneOf: requiring("a", "b") }, { a: "example" }],
    [set(integer(), { minItems: 3 }), [1, 2, 3]],
    [object(undefined, { "x-kubernetes-embedded-resource": true }), { apiVersion: "v1", kind: "Example" }],
    [text(ruled("self.startsWith('arn:')")), "arn:"],
    [union, { type: "A", a: {} }],
    [text({ minLength: 3, maxLength: 2 }), undefined],
  ])("of %j begin with %j", (json, expected) => {
    expect(first(searcher.examples(schemaFromJson(json)))).toEqual(expected);
  });

  it("state and leave out the keys that are asked for", () => {
    const example = (json, options) => first(searcher.examples(schemaFromJson(json), options));
    expect(example(union, { with: ["b"] })).toEqual({ type: "B", b: {} });
    expect(example({ ...pair, anyOf: requiring("a", "b") }, { without: ["a"] })).toEqual({ b: "example" });
    expect(example({ type: "object", additionalProperties: integer() }, { with: ["x"] })).toEqual({ x: 1 });
    expect(example(pair, { with: ["undeclared"] })).toBeUndefined();
  });

  it("of a free-form node have several types, and an end", () => {
    const values = [...searcher.examples({ preserveUnknownFields: true })];
    expect(values.slice(0, 5)).toEqual(["example", 1, true, {}, ["example"]]);
    expect(values).not.toContain(null);
  });
});

describe("violations", () => {
  it.each([
    [text({ enum: ["a", "bb"] }), { maxLength: 2 }, "none"],
    [text({ pattern: "^[ab]$" }), { enum: ["a", "b"] }, "none"],
    [text({ pattern: "^[a-c]$" }), { enum: ["a", "b"] }, "c"],
    [text({ pattern: "^[a-z]{1,63}$" }), { minLength: 1, maxLength: 63, pattern: "^\\w+$" }, "none"],
    [text({ pattern: "^(aa)+$", maxLength: 1001 }), { maxLength: 1000 }, "none"],
    [text(), { minLength: 1 }, ""],
    [text({ format: "uuid4" }), { format: "uuid", minLength: 32 }, "none"],
    [text({ format: "isbn10" }), { format: "isbn" }, "none"],
    [text({ format: "date" }), { format: "date-time" }, "2024-01-02"],
    [text({ enum: ["192.0.2.1"] }), { format: "ipv4" }, "none"],
    [text(), { format: "not-enforced" }, "none"],
    [integer({ minimum: 0, exclusiveMinimum: true }), { minimum: 1 }, "none"],
    [integer({ minimum: 1 }), { minimum: 1.9 }, "none"],
    [integer({ multipleOf: 6 }), { multipleOf: 3 }, "none"],
    [integer({ multipleOf: 6 }), { multipleOf: 4 }, 6],
    [integer(), { maximum: 2 ** 63 }, "none"],
    [integer(), { maximum: 2 ** 53 }, 2n ** 53n + 1n],
    [number({ minimum: 0, exclusiveMinimum: true }), { minimum: 1 }, 0.5],
    [number({ enum: [1] }), { type: "integer" }, 1.5],
    [number({ multipleOf: 0.5 }), { multipleOf: 0.25 }, "none"],
    [{ "x-kubernetes-int-or-string": true }, { type: "integer" }, "example"],
    [{ type: "boolean", nullable: true }, { enum: [true, false] }, "none"],
    [pair, { maxProperties: 2 }, "none"],
    [pair, { not: { required: ["undeclared"] } }, "none"],
    [object({ a: text({ default: "x" }) }), { required: ["a"] }, "none"],
    [{ ...pair, minProperties: 2 }, { required: ["a"] }, "none"],
    [{ ...pair, oneOf: requiring("a", "b") }, { anyOf: requiring("a", "b") }, "none"],
    [{ ...pair, anyOf: requiring("a", "b") }, { oneOf: requiring("a", "b") }, { a: "example", b: "example" }],
    [object({ a: integer({ maximum: 5 }) }), { allOf: [{ properties: { a: { maximum: 3 } } }] }, { a: 4 }],
    [{ type: "object", additionalProperties: integer() }, { additionalProperties: false }, { example: 1 }],
    [set(text({ enum: ["a", "b"] })), { maxItems: 2 }, "none"],
    [list(text({ enum: ["a"] })), { maxItems: 2 }, ["a", "a", "a"]],
    [keyed(object({ k: { type: "boolean" } }, { required: ["k"] }), "k"), { maxItems: 2 }, "none"],
    [integer(ruled("self <= 5")), { maximum: 5 }, "undecided"],
  ])("of %j under %j", (json, constraint, expected) => {
    expect(outcome(searcher.violations(schemaFromJson(json), schemaFromJson(constraint)))).toEqual(expected);
  });

  it.each([
    [text(), { maxLength: 1_000_000 }, 1_000_001],
    [text({ pattern: "^x(ab)*$" }), { maxLength: 100_001 }, 100_003],
    [text({ format: "uri" }), { maxLength: 2048 }, 2049],
    [keyed(object({ k: text({ pattern: "^[a-z]+$" }) }, { required: ["k"] }), "k"), { maxItems: 2000 }, 2001],
  ])("of %j under %j are large", (json, constraint, size) => {
    expect(outcome(searcher.violations(schemaFromJson(json), constraint))).toHaveLength(size);
  });

  it("are undecided when too large to send, or when the automaton is", () => {
    expect(searcher.violations({ type: "string" }, { maxLength: 2 ** 30 }).found).toBe("undecided");
    const wide = { type: "string", pattern: "^[ab]*a[ab]{16}$" };
    expect(searcher.violations(wide, { pattern: "a[ab]{16}$" }).found).toBe("undecided");
  });
});

describe("collisions", () => {
  const item = (protocol) => object({ name: text(), protocol: text({ default: protocol }) }, { required: ["name"] });
  const port = item("TCP");
  const name = "example";
  it.each([
    [list(text()), set(text()), [name, name]],
    [list(text(), { maxItems: 1 }), set(text()), "none"],
    [set(text()), set(text()), "none"],
    [keyed(port, "name"), keyed(port, "name", "protocol"), "none"],
    [keyed(port, "name"), set(port), "none"],
    [keyed(port, "name", "protocol"), keyed(port, "name"), [{ name }, { name, protocol: name }]],
    [keyed(port, "name", "protocol"), keyed(item("UDP"), "name", "protocol"), [{ name }, { name, protocol: "UDP" }]],
    [list(text(), ruled("self.all(a, self.exists_one(b, a == b))")), set(text()), "undecided"],
  ])("from %j to %j", (before, after, expected) => {
    expect(outcome(searcher.collisions(schemaFromJson(before), schemaFromJson(after)))).toEqual(expected);
  });
});

describe("ruleViolations", () => {
  const search = (json, rule) => searcher.ruleViolations(schemaFromJson(json), schemaFromJson(json), { rule });
  it.each([
    [integer(), "self <= 10", 11],
    [integer({ minimum: 0, maximum: 10 }), "self * self <= 100", "none"],
    [integer({ minimum: 0 }), "self >= 0", "undecided"],
    [object({ a: { type: "boolean" } }), "!has(self.a) || self.a || !self.a", "none"],
    [pair, "!(has(self.a) && has(self.b))", { a: "example", b: "example" }],
    [object({ a: integer() }), "self.a > 0", { a: 0 }],
    [object({ a: integer({ minimum: 1 }) }), "self.a > 0", {}],
    [union, "self.type != 'B'", { type: "B", b: {} }],
    [list(text()), "self.all(a, self.exists_one(b, a == b))", ["example", "example"]],
    [text({ format: "duration" }), "self <= duration('24h')", "25h"],
    [text({ pattern: "^[0-9]+$" }), "int(self) <= 65535", "65536"],
    [list(integer({ minimum: 0, maximum: 100 }), { maxItems: 10 }), "self.sum() <= 500", new Array(6).fill(100)],
    [list(list(text())), "self.all(inner, size(inner) >= 0)", "undecided"],
    [text({ enum: ["a"] }), "self == oldSelf", "none"],
    [text(ruled("self == oldSelf")), "size(self) == size(oldSelf)", "undecided"],
  ])("at %j of %s", (json, rule, expected) => {
    expect(outcome(search(json, rule))).toEqual(expected);
  });

  it("gives an update for a transition rule", () => {
    expect(first(search(integer(), "self >= oldSelf").trials)).toEqual({ previous: 2, value: 1 });
  });

  it("proves nothing of a rule that it cannot evaluate", () => {
    expect(search({ type: "boolean" }, "noSuchFunction(self)").found).toBe("undecided");
  });
});

describe("embed", () => {
  const typeOf = (root) => typeFromCrd(crdWith("example.com", root), "example.com/v1");
  const head = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "witness" } };

  it("adds required siblings and picks the member of a union", () => {
    const type = typeOf(object({ spec: object({ id: text(), parts: list(union) }, { required: ["id"] }) }));
    expect(first(searcher.embed(type, ["spec", "parts", EACH, "b", "size"], { value: 7 }))).toEqual({
      object: { ...head, spec: { id: "example", parts: [{ type: "B", b: { size: 7 } }] } },
    });
  });

  it("finds a name that a rule at the root accepts", () => {
    const type = typeOf(object({ spec: pair }, ruled("self.metadata.name == 'cluster'")));
    expect(first(searcher.embed(type, ["spec"], { value: {} })).object.metadata).toEqual({ name: "cluster" });
    expect(first(searcher.embed(type, [], { value: {} })).object.metadata).toEqual({ name: "cluster" });
  });

  it("carries a violation at the root", () => {
    const type = typeOf(object({ spec: pair }));
    const root = resourceSchema(type);
    const trial = first(searcher.ruleViolations(root, root, { rule: "size(self.metadata.name) <= 9" }).trials);
    expect(first(searcher.embed(type, [], trial)).object).toEqual({ ...head, metadata: { name: "a".repeat(10) } });
  });

  it("holds null only where it may be", () => {
    const type = typeOf(object({ a: text({ nullable: true }), b: text() }));
    expect(first(searcher.embed(type, ["a"], { value: null }))).toEqual({ object: { ...head, a: null } });
    expect(first(searcher.embed(type, ["b"], { value: null }))).toBeUndefined();
  });

  it("makes an update that keeps a list's keys, and no other", () => {
    const type = typeOf(object({ ports: keyed({ ...pair, required: ["a"] }, "a") }));
    const trial = { previous: "old", value: "new" };
    expect(first(searcher.embed(type, ["ports", EACH, "b"], trial))).toEqual({
      previous: { ...head, ports: [{ a: "example", b: "old" }] },
      object: { ...head, ports: [{ a: "example", b: "new" }] },
    });
    expect(first(searcher.embed(type, ["ports", EACH, "a"], trial))).toBeUndefined();
  });
});
