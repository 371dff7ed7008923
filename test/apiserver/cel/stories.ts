import { ruleEngine } from "../../../src/apiserver/cel/engine.js";
import { write } from "../../../src/apiserver/write.js";
import { ABSENT } from "../../../src/object/live-source.js";
import { formatPath } from "../../../src/object/path.js";
import { typeFromCrd } from "../../../src/schema/from-crd.js";

export function crdOf(group: string, openAPIV3Schema) {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: "Cluster",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

export const GROUP = "stories.example.com";
export const widget = (name: string, fields) => ({
  apiVersion: `${GROUP}/v1`,
  kind: "Widget",
  metadata: { name },
  ...fields,
});

/** The stories' objects are stored before the CRD has its rules. Each message is `[name]`. */
export function storyCrd(withRules: boolean) {
  const ruled = (schema, name: string, rule: string, more = {}) =>
    withRules ? { ...schema, "x-kubernetes-validations": [{ rule, message: `[${name}]`, ...more }] } : schema;
  const integer = { type: "integer" };
  const text = { type: "string", maxLength: 8 };
  const object = (properties, more = {}) => ({ type: "object", properties, ...more });
  const item = (rule: string) => ruled(object({ k: text, v: integer }, { required: ["k"] }), "item", rule);
  const list = (items, more = {}) => ({ type: "array", maxItems: 3, items, ...more });
  const keyed = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["k"] };
  const properties = {
    other: integer,
    root: integer,
    small: ruled(integer, "small", "self < 10"),
    nullable: ruled({ ...integer, nullable: true }, "nullable", "self > oldSelf"),
    fixed: ruled(text, "fixed", "self == oldSelf"),
    rising: ruled(integer, "rising", "self > oldSelf"),
    once: ruled(integer, "once", "self < 10 || oldSelf.orValue(0) >= 10", { optionalOldSelf: true }),
    erring: ruled(object({ a: integer }), "erring", "self.a > 0"),
    pair: ruled(object({ a: integer, "b.c": integer }), "pair", "self.a < 10", { fieldPath: "['b.c']" }),
    loose: ruled(object({ a: integer }, { "x-kubernetes-preserve-unknown-fields": true }), "loose", "self.a < 10"),
    worded: ruled(integer, "plain", "self < 0", {
      messageExpression: "self == 1 ? '[one]' : self == 2 ? ' ' : ['[x]'][self]",
    }),
    atomic: list(item("self.v < 10")),
    keyed: list(item("self.v < 10"), keyed),
    keyedFixed: list(item("self.v == oldSelf.v"), keyed),
    map: { type: "object", maxProperties: 3, additionalProperties: ruled(integer, "map", "self < 10") },
    limits: object({
      enum: { type: "string", enum: ["a"] },
      long: text,
      short: { type: "string", minLength: 2 },
      most: { type: "integer", maximum: 1 },
      many: list(integer),
      keys: { type: "object", maxProperties: 0, additionalProperties: integer },
      needs: object({ a: integer }, { required: ["a"] }),
      pattern: { type: "string", pattern: "^a" },
      date: { type: "string", format: "date" },
    }),
  };
  return crdOf(GROUP, ruled(object(properties), "root", "!has(self.root) || self.metadata.name == self.kind"));
}

const a = (v: number) => ({ k: "a", v });
const b = (v: number) => ({ k: "b", v });
const beside = (limits) => ({ small: 10, limits });

/** What is stored, what is written, and the rules that refuse it. */
export const STORIES: [title: string, stored: object | undefined, written: object, refusedBy: string[]][] = [
  ["a create runs plain rules", undefined, { small: 10, map: { a: 10 }, root: 1 }, ["map", "root", "small"]],
  ["a create skips transition rules", undefined, { fixed: "a", rising: 1 }, []],
  ["optionalOldSelf runs on a create", undefined, { once: 10 }, ["once"]],
  ["optionalOldSelf sees the stored value", { once: 10 }, { once: 11 }, []],
  ["a transition rule sees a change", { fixed: "a" }, { fixed: "b" }, ["fixed"]],
  ["a transition rule misses a field that comes or goes", { fixed: "a" }, { rising: 1 }, []],
  ["a stored null is no earlier value", { nullable: null }, { nullable: 1 }, []],
  ["a null runs no rule", { nullable: 1 }, { nullable: null }, []],
  ["an unchanged value is forgiven", { small: 10 }, { small: 10, other: 1 }, []],
  ["a changed value is not", { small: 10 }, { small: 11 }, ["small"]],
  ["nor is a change beside it in the rule's node", { pair: { a: 10 } }, { pair: { a: 10, "b.c": 1 } }, ["pair"]],
  ["nor a node with undeclared keys", { loose: { a: 10, x: 1 } }, { loose: { a: 10, x: 1 }, other: 1 }, ["loose"]],
  ["nor a transition rule", { rising: 1 }, { rising: 1, other: 1 }, ["rising"]],
  ["nor an error", { erring: {} }, { erring: {}, other: 1 }, ["erring"]],
  ["an unchanged atomic list is forgiven", { atomic: [a(10)] }, { atomic: [a(10)], other: 1 }, []],
  ["an edited atomic list is not", { atomic: [a(10)] }, { atomic: [a(10), b(1)] }, ["item"]],
  ["keyed items are forgiven one by one", { keyed: [a(10)] }, { keyed: [b(1), a(10)] }, []],
  ["a new keyed item is not", { keyed: [a(1)] }, { keyed: [a(1), b(10)] }, ["item"]],
  ["keyed items pair up", { keyedFixed: [a(1), b(2)] }, { keyedFixed: [b(2), a(3)] }, ["item"]],
  ["map values are forgiven one by one", { map: { a: 10 } }, { map: { a: 10, b: 1 } }, []],
  ["a no-op is forgiven a plain rule", { small: 10 }, { small: 10 }, []],
  ["a no-op fails a transition rule", { rising: 1 }, { rising: 1 }, ["rising"]],
  ["a no-op fails a root rule", { root: 1 }, { root: 1 }, ["root"]],
  ["messageExpression words the refusal", undefined, { worded: 1 }, ["one"]],
  ["a blank messageExpression gives way", undefined, { worded: 2 }, ["plain"]],
  ["a failing messageExpression gives way", undefined, { worded: 3 }, ["plain"]],
  ["a wrong type stops the rules", undefined, beside({ most: "a" }), []],
  ["enum stops the rules", undefined, beside({ enum: "b" }), []],
  ["maxLength stops the rules", undefined, beside({ long: "123456789" }), []],
  ["maxItems stops the rules", undefined, beside({ many: [1, 2, 3, 4] }), []],
  ["maxProperties stops the rules", undefined, beside({ keys: { a: 1 } }), []],
  ["required stops the rules", undefined, beside({ needs: {} }), []],
  ["format stops the rules", undefined, beside({ date: "a" }), []],
  ["other faults do not", undefined, beside({ short: "a", most: 2, pattern: "b" }), ["small"]],
];

export const namesIn = (text: string) => [...text.matchAll(/ \[([a-z]+)\]/g)].map(([, name]) => name).sort();

export function predict(stored, written, clusterView: object = { rules: ruleEngine }) {
  const type = typeFromCrd(storyCrd(true), `${GROUP}/v1`);
  const request = { type, object: widget("a", written), live: stored && widget("a", stored) };
  const outcome = write(
    { ...request, clusterView: { list: () => ABSENT, ...clusterView } },
    { merged: true, strict: true },
  );
  // An error is reported with the rule's text, where the server has its message.
  const reasons = outcome.refusals.map(({ path, reason }) =>
    /with an error/.test(reason) ? ` [${formatPath(path)}]` : reason,
  );
  return { ...outcome, refusedBy: namesIn(reasons.join()) };
}
