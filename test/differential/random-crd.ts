import { applyDefaults, withDefaults } from "../../src/apiserver/custom/defaults.js";
import { validateSchema } from "../../src/apiserver/validation/schema.js";
import { schemaFromJson } from "../../src/schema/from-json-schema.js";
import { FORMAT_SAMPLES, randomValue } from "./random-values.js";

const NAMES = ["alpha", "beta", "gamma", "delta", "mode", "size", "items", "config", "dotted.name"];
const PRESERVE = "x-kubernetes-preserve-unknown-fields";

function scalarSchema(random) {
  const constraints = {
    string: [
      { enum: ["a", "b", "web"] },
      { maxLength: 3 },
      { minLength: 1 },
      { pattern: "^[a-z]+$" },
      { format: random.pick(Object.keys(FORMAT_SAMPLES)) },
    ],
    integer: [
      { minimum: 1 },
      { maximum: 6, exclusiveMaximum: random.chance(0.5) },
      { multipleOf: 2 },
      { format: "int32" },
    ],
    number: [{ minimum: 0.5 }, { maximum: 2.5 }, { multipleOf: 0.5 }],
    boolean: [{}],
  };
  const type = random.pick(["string", "string", "integer", "number", "boolean"]);
  return { type, ...(random.chance(0.3) && random.pick(constraints[type])) };
}

function objectSchema(random, depth) {
  const names = [...new Set(Array.from({ length: 2 + random.below(4) }, () => random.pick(NAMES)))];
  const schema = {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, randomSchema(random, depth + 1)])),
  };
  if (random.chance(0.15)) schema[PRESERVE] = true;
  if (random.chance(0.12)) schema["x-kubernetes-map-type"] = "atomic";
  if (random.chance(0.12)) schema.required = [names[0]];
  if (random.chance(0.04))
    schema[random.pick(["anyOf", "oneOf"])] = names.slice(0, 2).map((name) => ({ required: [name] }));
  if (random.chance(0.03)) schema.minProperties = 1;
  return schema;
}

function keyedListSchema(random, depth) {
  const { properties } = objectSchema(random, depth + 1);
  const keys = random.pick([["name"], ["name", "protocol"]]);
  const keyFields = { name: { type: "string" }, protocol: { type: "string", default: "a" } };
  const items = { type: "object", required: ["name"], properties: { ...properties, ...keyFields } };
  return { type: "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys, items };
}

/** A random structural schema, as a CRD spells it. */
export function randomSchema(random, depth = 0) {
  const nested = [
    () => objectSchema(random, depth),
    () => objectSchema(random, depth),
    () => keyedListSchema(random, depth),
    () => ({ type: "array", items: randomSchema(random, depth + 1), ...(random.chance(0.15) && { maxItems: 2 }) }),
    () => ({ type: "array", "x-kubernetes-list-type": "set", items: { type: random.pick(["string", "integer"]) } }),
    () => ({ type: "object", additionalProperties: randomSchema(random, depth + 1) }),
    () => ({ type: "object", [PRESERVE]: true }),
    () => random.pick([{ [PRESERVE]: true }, { type: "object" }, { type: "object", additionalProperties: true }]),
    () =>
      random.pick([
        { "x-kubernetes-int-or-string": true },
        { type: "object", [PRESERVE]: true, "x-kubernetes-embedded-resource": true },
      ]),
  ];
  const schema = random.chance(0.75 - depth * 0.2) ? random.pick(nested)() : scalarSchema(random);
  if (random.chance(0.15)) schema.nullable = true;
  const plain =
    !schema["x-kubernetes-embedded-resource"] && (schema.properties || !["object", "array"].includes(schema.type));
  const fallback = schema.properties ? {} : randomValue(schemaFromJson({ ...schema }), random, 4);
  if (
    plain &&
    typeof fallback !== "bigint" &&
    random.chance(0.25) &&
    isValidDefault(fallback, schemaFromJson({ ...schema }))
  ) {
    schema.default = fallback;
  }
  return schema;
}

function isValidDefault(value, schema) {
  return [value, withDefaults(value, schema)].every((form) => validateSchema(form, schema).length === 0);
}

export function crdWith(group, openAPIV3Schema, versionFields = {}) {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema }, ...versionFields }],
    },
  };
}

export function randomCrd(group, random) {
  const properties = { spec: objectSchema(random, 0), status: objectSchema(random, 2) };
  const root = { type: "object", properties, ...(random.chance(0.1) && { [PRESERVE]: true }) };
  const crd = crdWith(group, root, random.chance(0.6) ? { subresources: { status: {} } } : {});
  if (random.chance(0.25)) {
    // The version that is applied is not the stored one, and the two schemas differ in one field.
    const stored = {
      ...properties.spec,
      properties: { ...properties.spec.properties, [random.pick(NAMES)]: { [PRESERVE]: true, default: "a" } },
    };
    crd.spec.versions[0].storage = false;
    crd.spec.versions.push({
      name: "v2",
      served: true,
      storage: true,
      schema: { openAPIV3Schema: { type: "object", properties: { ...properties, spec: stored } } },
    });
  }
  return crd;
}

/** A spec that the schema accepts, if a few tries find one. */
export function randomSpec(schema, random) {
  const tries = Array.from({ length: 20 }, () => ({ spec: randomValue(schema.properties.get("spec"), random) }));
  return (tries.find((body) => validateSchema(applyDefaults(body, schema), schema).length === 0) ?? tries[0]).spec;
}
