import { childSchema } from "../../src/schema/schema.js";

const WORDS = ["a", "b", "web", "db", "x-1", "blue"];
const KEYS = ["a", "b", "c", "app", "example.com/tier", "1", "constructor"];
const QUANTITIES = ["1", "1000m", "500m", 0.5, 2, "1Gi", "1024Mi", "1.5Gi", "1e3", "0.0001", "1073741824", "100M"];
export const FORMAT_SAMPLES = {
  "date-time": ["2024-01-02T03:04:05Z", "2024-01-02T03:04:05+02:00"],
  date: ["2024-02-29", "2023-02-29"],
  byte: ["YQ==", "YmM="],
  uri: ["https://example.com/a", "/a", "a b"],
  ipv4: ["192.0.2.1", "192.0.2"],
  duration: ["5m", "2 days"],
  hostname: ["example.com", "a-b"],
};

export function zeroOf(schema, random) {
  const zeros = { object: {}, array: [], string: "", integer: 0, number: 0, boolean: false };
  return structuredClone(schema?.type ? zeros[schema.type] : random.pick([0, "", {}, [], false]));
}

/** A value of the schema's type. It mostly respects the constraints, so that some applies are refused and most are not. */
export function randomValue(schema, random, depth = 0) {
  if (schema?.enum && random.chance(0.95)) return structuredClone(random.pick(schema.enum));
  if (schema?.mergesAs === "scalar") return random.pick(QUANTITIES);
  if (schema?.intOrString) return random.pick([1, 2, 80, "web", "25%"]);
  switch (schema?.type) {
    case "string":
      return random.pick(FORMAT_SAMPLES[schema.format] ?? WORDS);
    case "integer":
      return random.chance(0.03) ? 9007199254740993n + BigInt(random.below(2)) : random.pick([1, 2, 3, 4, 6, 30]);
    case "number":
      return random.pick([0.5, 1, 2, 2.5, 6]);
    case "boolean":
      return random.chance(0.7);
    case "array":
      return Array.from({ length: 1 + random.below(depth > 2 ? 1 : 3) }, () =>
        randomValue(schema.items, random, depth + 1),
      );
    case "object":
      return randomObject(schema, random, depth);
    default:
      return freeForm(random, depth);
  }
}

function randomObject(schema, random, depth) {
  const names = [...(schema.properties?.keys() ?? [])];
  const share = Math.min(0.6, 3 / names.length / (1 + depth / 2));
  const chosen = names.filter(
    (name) => schema.required?.includes(name) || name === "name" || (depth < 5 && random.chance(share)),
  );
  if (isOpen(schema) && depth < 5) chosen.push(random.pick(KEYS), random.pick(KEYS));
  const object = Object.fromEntries(
    chosen.map((name) => [name, randomValue(childSchema(schema, name), random, depth + 1)]),
  );
  return schema.embeddedResource ? { ...object, apiVersion: "v1", kind: "Thing", metadata: { name: "inner" } } : object;
}

function freeForm(random, depth) {
  const type = random.pick(["string", "integer", "boolean", ...(depth < 5 ? ["object", "object", "array"] : [])]);
  return randomValue({ type, preserveUnknownFields: true }, random, depth + 1);
}

export function isOpen(schema) {
  return !schema?.type || Boolean(schema.additionalProperties) || schema.preserveUnknownFields;
}

export function randomKey(schema, random) {
  const names = [...(schema?.properties?.keys() ?? [])];
  return names.length === 0 || (isOpen(schema) && random.chance(0.4)) ? random.pick(KEYS) : random.pick(names);
}
