import { applyDefaults } from "../../../src/apiserver/custom/defaults.js";
import { prune } from "../../../src/apiserver/custom/prune.js";
import { validateCustom } from "../../../src/apiserver/custom/validate.js";
import { jsonEqual } from "../../../src/object/json.js";
import { childSchema } from "../../../src/schema/schema.js";
import { FORMAT_SAMPLES, randomValue } from "../../differential/random-values.js";

const KEYS = ["a", "b", "c"];
const STRINGS = ["", "a", "b", "ab", "abc", "A", "1", "a-1", "aaaa", ...Object.values(FORMAT_SAMPLES).flat()];
const NUMBERS = [-3, -1.5, -1, -0.5, 0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 6, 12];

/** The model's verdict on a value at a node, which must also survive pruning. */
export function accepts(value, node) {
  const schema = { properties: new Map([["value", node]]) };
  const object = { metadata: { name: "a" }, value };
  const refusals = validateCustom(applyDefaults(object, schema), undefined, { schema });
  return refusals.length === 0 && jsonEqual(prune(object, schema).object.value, value);
}

export function randomPattern(random, depth = 0) {
  const piece = () => {
    if (random.chance(0.15)) return random.pick(["^", "$", "\\b", "\\B", "(?m:^)", "(?m:$)"]);
    const base =
      depth < 1 && random.chance(0.25)
        ? `(${randomPattern(random, 1)}|${randomPattern(random, 1)})`
        : random.pick(["a", "b", ".", "[a-z]", "[^a]", "\\w", "\\d", "(?i:k)", "(?i:a)", "(?s:.)", "\\s"]);
    return base + random.pick(["", "", "*", "+", "?", "{1,2}"]);
  };
  const body = Array.from({ length: 1 + random.below(3) }, piece).join("");
  return depth === 0 && random.chance(0.5) ? `^${body}$` : body;
}

function keywordFor(json, random, depth) {
  const size = random.below(4);
  const some = (pool) => [random.pick(pool), random.pick(pool)];
  const keys = json.properties && random.chance(0.8) ? Object.keys(json.properties) : KEYS;
  const key = random.pick(keys);
  const numeric = [
    () => ({ minimum: random.pick(NUMBERS), exclusiveMinimum: random.chance(0.3) }),
    () => ({ maximum: random.pick(NUMBERS), exclusiveMaximum: random.chance(0.3) }),
    () => ({ multipleOf: random.pick([0.5, 1, 2, 3, 4]) }),
    () => ({ enum: some(NUMBERS) }),
  ];
  const byType = {
    string: [
      () => ({ minLength: size }),
      () => ({ maxLength: size }),
      () => ({ pattern: randomPattern(random) }),
      () => ({ enum: some(STRINGS) }),
      () => ({ format: random.pick(Object.keys(FORMAT_SAMPLES)) }),
    ],
    integer: numeric,
    number: numeric,
    boolean: [() => ({ enum: [random.chance(0.5)] })],
    array: [
      () => ({ minItems: size }),
      () => ({ maxItems: size }),
      () => (depth > 0 ? { items: randomConstraint(json.items ?? {}, random, depth + 1) } : {}),
    ],
    object: [
      () => ({ minProperties: size }),
      () => ({ maxProperties: size }),
      () => ({ required: [key] }),
      () => ({ required: [key] }),
      () =>
        depth > 0 ? { properties: { [key]: randomConstraint(json.properties?.[key] ?? {}, random, depth + 1) } } : {},
    ],
  };
  return random.pick(byType[json.type ?? random.pick(Object.keys(byType))])();
}

/** Value validations that suit a schema. */
export function randomConstraint(json, random, depth = 0) {
  const branch = () => randomConstraint(json, random, depth + 1);
  if (depth < 3 && random.chance(0.45 - depth * 0.12)) {
    const combiner = random.pick(["allOf", "anyOf", "oneOf", "not"]);
    return { [combiner]: combiner === "not" ? branch() : [branch(), branch()] };
  }
  if (depth === 0 && random.chance(0.08)) {
    return random.pick([{ additionalProperties: false }, { type: "integer" }, { "x-kubernetes-int-or-string": true }]);
  }
  return keywordFor(json, random, depth);
}

/** A schema with many keywords over few values, so that constraints are often implied. */
export function randomNode(random, depth = 0) {
  const child = () => randomNode(random, depth + 1);
  const shapes = [
    ...["string", "integer", "number", "boolean"].map((type) => () => ({ type })),
    () => random.pick([{ "x-kubernetes-int-or-string": true }, { "x-kubernetes-preserve-unknown-fields": true }]),
    () => ({ type: "array", items: child(), ...(random.chance(0.5) && { "x-kubernetes-list-type": "set" }) }),
    () => ({ type: "object", additionalProperties: child() }),
    () => ({ type: "object", properties: { a: child(), b: child() } }),
    () => ({ type: "object", properties: { a: child(), b: { type: "integer", default: 2 }, c: child() } }),
  ];
  const json = random.pick(depth < 2 ? shapes : shapes.slice(0, 5))();
  for (let count = random.below(depth === 0 ? 4 : 2); count > 0; count--) {
    const {
      type: _,
      additionalProperties: __,
      "x-kubernetes-int-or-string": ___,
      ...keywords
    } = randomConstraint(json, random);
    Object.assign(json, keywords);
  }
  return random.chance(0.15) ? { ...json, nullable: true } : json;
}

/** A value of about the right shape, with no regard for bounds. */
export function wildValue(schema, random, depth = 0) {
  if (depth > 0 && random.chance(0.08)) return null;
  if (random.chance(0.15) || depth > 3) return randomValue(schema, random, 4);
  const type = schema?.type ?? random.pick(["string", "number", "boolean", "array", "object"]);
  if (type === "array")
    return Array.from({ length: random.below(5) }, () => wildValue(schema?.items, random, depth + 1));
  if (type !== "object") return random.pick({ string: STRINGS, boolean: [true, false] }[type] ?? NUMBERS);
  const names = [...(schema?.properties?.keys() ?? [...KEYS, "d"])].filter(() => random.chance(0.6));
  return Object.fromEntries(names.map((name) => [name, wildValue(childSchema(schema, name), random, depth + 1)]));
}
