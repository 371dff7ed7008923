import { randomCrd, randomSchema } from "../../differential/random-crd.js";

const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const LIST_TYPE = "x-kubernetes-list-type";
const RULES = "x-kubernetes-validations";
const rule = (...texts) => texts.map((text) => [{ rule: text }]);

/** The values that a keyword may take at a node of each type. */
const KEYWORDS = {
  string: {
    minLength: [0, 1, 2],
    maxLength: [2, 3, 4, 20],
    pattern: ["^[a-z]+$", "^[a-z0-9-]*$", "[a-z]", "^.{0,3}$", "^(a|b|web)$", ".*"],
    enum: [
      ["a", "b"],
      ["a", "b", "web"],
      ["web", "b", "a"],
      ["a", "b", "web", "db"],
    ],
    format: ["date", "hostname", "colour"],
    not: [{ enum: ["db"] }, { minLength: 4 }],
    anyOf: [[{ maxLength: 1 }, { pattern: "^[a-z]+$" }]],
    allOf: [[{ maxLength: 3 }], [{ minLength: 1 }, { maxLength: 20 }]],
    default: ["a", "b"],
    [RULES]: rule("size(self) <= 3", "size(self) <= 20", "self != 'db'", "self == oldSelf"),
  },
  integer: {
    minimum: [0, 1, 2],
    maximum: [4, 6, 30],
    multipleOf: [1, 2, 3, 6],
    enum: [
      [2, 4],
      [1, 2, 3, 4],
    ],
    oneOf: [
      [{ maximum: 2 }, { minimum: 3 }],
      [{ maximum: 3 }, { minimum: 3 }],
    ],
    default: [2, 4],
    type: ["number"],
    [RULES]: rule("self >= 0", "self >= 1", "self <= 30", "self < 6"),
  },
  number: { minimum: [0, 0.5, 1], maximum: [2, 2.5, 6], multipleOf: [0.5, 1], type: ["integer"] },
  boolean: { default: [true, false], enum: [[true], [true, false]] },
  array: { minItems: [0, 1], maxItems: [1, 2, 3], [RULES]: rule("size(self) <= 2", "size(self) <= 3") },
  object: {
    minProperties: [0, 1],
    maxProperties: [1, 3, 12],
    [PRESERVE]: [true],
    "x-kubernetes-map-type": ["atomic", "granular"],
  },
};

function nodesOf(schema) {
  const children = [...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties];
  return [schema, ...children.filter((child) => typeof child === "object").flatMap(nodesOf)];
}

function editKeyword(node, random) {
  const [keyword, values] = random.pick(Object.entries({ nullable: [true], ...KEYWORDS[node.type] }));
  if (keyword !== "type" && node[keyword] !== undefined && random.chance(0.5)) delete node[keyword];
  else node[keyword] = structuredClone(random.pick(values));
}

function editFields(node, random) {
  const names = Object.keys(node.properties);
  const name = random.pick(names);
  const other = random.pick([...names, "fresh"]);
  random.pick([
    () => Object.assign(node.properties, { [random.pick(["fresh", "a"])]: randomSchema(random, 2) }),
    () => names.length > 1 && !node.required?.includes(name) && delete node.properties[name],
    () => Object.assign(node, { required: [...new Set([...(node.required ?? []), name])] }),
    () => delete node.required,
    () => Object.assign(node, { [random.pick(["anyOf", "oneOf"])]: [{ required: [name] }, { required: [other] }] }),
    () => Object.assign(node, { not: { required: [name, other] } }),
    () => {
      node.properties.added = { type: "integer" };
      node[RULES] = random.pick(
        rule("!has(self.added) || self.added > 3", "has(self.added)", "self.?added.orValue(1) > 0"),
      );
    },
  ])();
}

function mutate(spec, random) {
  const node = random.pick(nodesOf(spec));
  if (node.properties && random.chance(0.6)) editFields(node, random);
  else if (node.type === "array" && random.chance(0.3)) {
    delete node["x-kubernetes-list-map-keys"];
    node[LIST_TYPE] = ["string", "integer"].includes(node.items.type) ? random.pick(["set", "atomic"]) : "atomic";
  } else editKeyword(node, random);
}

/** A random CRD, and the same after a few random edits. Some are CRDs that no server takes. */
export function randomUpgrade(group, random) {
  const specOf = (crd) => random.pick(crd.spec.versions).schema.openAPIV3Schema.properties.spec;
  // Through JSON, so that no two places share a node.
  const before = JSON.parse(JSON.stringify(randomCrd(group, random)));
  for (let edits = random.below(8); edits > 0; edits--) mutate(specOf(before), random);
  const after = structuredClone(before);
  for (let edits = 1 + random.below(2); edits > 0; edits--) mutate(specOf(after), random);
  return { before, after };
}

/** Whether the findings promise that every object which worked is stored as it was. */
export function promisesNoChange({ findings }) {
  const changesObjects = ({ rule }) =>
    ["default-on-new-field", "nullable-added", "field-untyped", "cel-input-changed", "versions-diverge"].includes(rule);
  return !findings.some(
    (finding) => finding.verdict === "breaking" || finding.proof === "undecided" || changesObjects(finding),
  );
}
