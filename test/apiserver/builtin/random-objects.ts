import { isList, isObject } from "../../../src/object/json.js";
import { QUANTITY } from "../../../src/schema/builtin/table.js";

const HEX = "ab".repeat(32);
const WORDS = ["", "", "x", "web", "é☃"];
const KEYS = ["a", "b", "1", "constructor", "__proto__", "x.io/y"];
const RESOURCES = ["cpu", "cpu", "memory", "hugepages-2Mi", "x.io/gpu"];
const RAW = [{}, { a: [], b: null, c: { d: 0 } }, [], [1.5, ""], "", "text", 0, false, 9007199254740993n];
const MISFITS = ["x", "1", 1, 1.5, 2 ** 31, 2 ** 63, true, [], ["x"], [7], {}];
const BYTES = ["", "eA==", "eB==", "eHl6", "eH\nl6\r\n", "eHk=", [1, 255]];
const BAD_BYTES = ["eA", "eA=", "e===", "e A==", "eA==eA==", "-_-_"];
const TIMES = ["2020-01-02T03:04:05Z", "2020-01-01T00:30:00.987654+02:00", "2020-02-29T3:04:05,123456-11:30"];
const BAD_TIMES = ["", "2020-01-02", "2021-02-29T00:00:00Z", "2020-01-02T24:00:00Z", "2020-01-02t03:04:05z"];
const BAD_QUANTITIES = ["", "1K", "1ki", "1 Gi", "1e", "1e1.5", "1.2.3", "1Mi2", "Ei", "\t1", "--1"];
const IMAGES = ["web", "web:1", "web:latest", `web@sha256:${HEX}`, `web:latest@sha256:${HEX}`, "web:latest@sha256:ab"]
  .concat(["Web", "Host/web", "a_b/web", "a_b.c/web", "host:5000/web", "[::1]:5000/a/b:latest", "a//b", "web:", HEX])
  .concat([
    "a".repeat(247),
    "a".repeat(248),
    `x.io/${"a".repeat(255)}`,
    `x.io/${"a".repeat(256)}`,
    "a--b__c.d",
    " web",
  ]);

/** Values that mean something to a rule, and that OpenAPI does not list. */
const BY_NAME = {
  image: IMAGES,
  reference: IMAGES,
  kind: ["User", "Group", "ServiceAccount", "Widget", "PersistentVolumeClaim"],
  type: ["Container", "Container", "Pod"],
  restartPolicy: ["Always"],
  allocationMode: ["ExactCount", "All"],
};
const ANNOTATIONS = {
  plain: ["", "text"],
  "kubernetes.io/metadata.name": ["other"],
  "pod.beta.kubernetes.io/init-containers": ["[]"],
  "deprecated.daemonset.template.generation": ["3", "+03", "", "x"],
  "deprecated.deployment.rollback.to": ["3", "03", "", "x"],
  "autoscaling.alpha.kubernetes.io/scale-up-tolerance": ["5m"],
};

/** Seeded objects that probe the decoder: zero values, nulls, odd spellings and, now and then, a fault. */
export function randomObjects(seed: number) {
  let state = seed;
  const next = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
  const chance = (probability) => next() < probability;
  const pick = (choices) => choices[Math.floor(next() * choices.length)];
  const some = (make) => Array.from({ length: pick([0, 1, 1, 1, 2, 3]) }, make);
  let faults = 0;
  const fault = () => faults > 0 && chance(0.05) && faults-- > 0;

  function quantity() {
    if (fault()) return pick(BAD_QUANTITIES);
    if (chance(0.15)) return pick([0, 1, 0.5, 0.0001, 1e-7, 1000, 1073741824, 1e21, -2.5, 9007199254740993n]);
    const digits = () => some(() => pick(["0", "00", "1", "5", "8", "1024", "999", "123456"])).join("");
    const suffix = pick(["", "", "n", "u", "m", "k", "M", "G", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "e3", "E-2", "e+0"]);
    return `${pick(["", "", "", "+", "-", " "])}${digits() || "1"}${chance(0.4) ? `.${digits()}` : ""}${suffix}`;
  }

  function formatted({ format, typeName }) {
    if (format === "byte") return pick(fault() ? BAD_BYTES : BYTES);
    const times = typeName.includes("Micro") ? TIMES.slice(1) : TIMES;
    return pick(fault() ? BAD_TIMES : times);
  }

  function integer(format) {
    const largest = format === "int32" ? 2 ** 31 - 1 : 2n ** 63n - 1n;
    return pick([0, 0, 1, 7, -1, largest]);
  }

  function word(schema, name) {
    const meaningful = schema.enum ?? BY_NAME[name] ?? WORDS;
    return pick(chance(0.8) ? meaningful : WORDS);
  }

  function scalar(schema, name) {
    const { type, format, typeName, intOrString } = schema;
    if (typeName === QUANTITY) return quantity();
    if (intOrString) return pick([0, 8080, "", "http", "25%", "0"]);
    if (format === "byte" || format === "date-time") return formatted(schema);
    if (type === "string") return word(schema, name);
    if (type === "boolean") return chance(0.5);
    if (type === "number") return pick([0, 1.5, -3, 1e30, 1234567890123456789n]);
    if (type === "integer") return integer(format);
    return pick(RAW);
  }

  function value(schema, name, budget) {
    if (chance(0.05)) return null;
    if (fault()) return pick(MISFITS);
    if (schema.objectForm) return union(schema, budget);
    if (schema.items) return some(() => value(schema.items, name, budget));
    if (schema.properties) return struct(schema, budget);
    if (schema.additionalProperties) return map(schema.additionalProperties, name, budget);
    return schema.type === "object" && !schema.mergesAs ? {} : scalar(schema, name);
  }

  /** A type such as JSONSchemaPropsOrBool. */
  function union({ objectForm, typeName }, budget) {
    const form = () => struct(objectForm, budget / 2);
    if (chance(0.6)) return form();
    if (typeName.endsWith("Bool")) return chance(0.5);
    return some(typeName.endsWith("OrArray") ? form : () => "x");
  }

  function map(values, name, budget) {
    if (name === "annotations" || name === "labels") {
      return Object.fromEntries(some(() => pick(Object.entries(ANNOTATIONS))).map(([key, all]) => [key, pick(all)]));
    }
    const keys = values.typeName === QUANTITY ? RESOURCES : KEYS;
    return Object.fromEntries(some(() => [pick(keys), value(values, name, budget)]));
  }

  /** The budget falls with depth, and wide structs get a smaller share of their fields. */
  function struct({ properties }, budget) {
    const share = Math.min(0.85, budget / properties.size);
    const fields = [...properties].filter(([name]) => chance(name === "spec" ? 0.95 : share));
    const entries = fields.map(([name, field]) => {
      const holdsItself = (field.items ?? field.additionalProperties ?? field).properties === properties;
      return [name, value(field, name, budget * (holdsItself ? 0.3 : 0.92))];
    });
    if (fault()) entries.push([pick(["unknown", "Name", "__proto__"]), pick(["x", null, {}])]);
    return Object.fromEntries(entries);
  }

  function object({ apiVersion, kind, schema }) {
    faults = chance(0.2) ? 1 : 0;
    const body = struct(schema, pick([3, 6, 10]));
    const { labels, annotations, finalizers } = isObject(body.metadata) ? body.metadata : {};
    const stated = Object.entries({ labels, annotations, finalizers }).filter(([, field]) => field !== undefined);
    return { ...body, apiVersion, kind, metadata: { name: "probe", ...Object.fromEntries(stated) } };
  }

  /** The object with some fields removed, zeroed or null. */
  function hollowed(node) {
    if (isList(node)) return node.map(hollowed);
    if (!isObject(node)) return node;
    const zeroOf = (field) =>
      isList(field) ? [] : { string: "", number: 0, boolean: false, object: {} }[typeof field];
    const fields = Object.entries(node).map(([name, field]) => [
      name,
      chance(0.1) ? pick([undefined, undefined, null, zeroOf(field)]) : hollowed(field),
    ]);
    return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
  }

  return { object, hollowed, value };
}
