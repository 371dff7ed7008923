import { Document, isCollection, isScalar, visit } from "yaml";
import { isObject } from "../../src/object/json.js";
import { parseJson, stringifyJson } from "../../src/object/json-text.js";
import { builtinType } from "../../src/schema/builtin/index.js";
import { QUANTITY } from "../../src/schema/builtin/table.js";
import { childSchema } from "../../src/schema/schema.js";
import { seeded } from "../differential/random.js";
import { instantiate, loadSamples } from "../support/samples/index.js";

const SAMPLES = loadSamples();
const ZEROS = { array: [], object: {}, string: "", boolean: false, integer: 0 };
const SPELLINGS = ["1000m", "1024Mi", "0.5Gi", 2, 0.5, "1e3"];

function zeroOf(field, isStruct, random) {
  return random.chance(isStruct ? 0.9 : 0.2) ? null : structuredClone(ZEROS[field.type] ?? null);
}

/** Sprinkles nulls, zeros and odd quantities over the fields that the schema offers, whether they matter or not. */
function sprinkled(value, schema, random, depth = 0) {
  if (schema?.typeName === QUANTITY) return random.chance(0.5) ? random.pick(SPELLINGS) : value;
  if (Array.isArray(value)) return value.map((item) => sprinkled(item, schema?.items, random, depth + 1));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, child]) => [
    key,
    sprinkled(child, childSchema(schema, key), random, depth + 1),
  ]);
  const absent = [...(schema?.properties ?? [])].filter(([key]) => !(key in value));
  while (absent.length > 0 && random.chance(0.45)) {
    const [[key, field]] = absent.splice(random.below(absent.length), 1);
    const zero = zeroOf(field, field.properties && !(depth === 0 && key === "status"), random);
    entries.splice(random.below(entries.length + 1), 0, [key, zero]);
  }
  return Object.fromEntries(entries);
}

function yaml(object, options = {}, decorate = (_node) => {}) {
  const document = new Document(object, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, { Node: (key, node) => void (key !== "key" && node !== document.contents && decorate(node)) });
  return document.toString({ directives: false, lineWidth: 0, ...options });
}

function commenting(random, flow: number) {
  let count = 0;
  return (node) => {
    if (isCollection(node) && random.chance(flow)) node.flow = true;
    if (isScalar(node) && random.chance(0.3)) node.comment = ` note-${count++}`;
    else if (isCollection(node) && node.items.length > 0 && random.chance(0.2)) node.commentBefore = ` note-${count++}`;
  };
}

export const STYLES = {
  block: (object) => yaml(object),
  "unindented lists, CRLF": (object) => yaml(object, { indentSeq: false }).replaceAll("\n", "\r\n"),
  "wide, quoted, no last line end": (object) =>
    yaml(object, { indent: 4, defaultStringType: "QUOTE_SINGLE", nullStr: "~" }).replace(/\n$/, ""),
  "commented, bare nulls": (object, random) => yaml(object, { nullStr: "" }, commenting(random, 0)),
  "commented flow": (object, random) => yaml(object, {}, commenting(random, 0.3)),
  flow: (object) => yaml(object, { collectionStyle: "flow" }),
  JSON: (object) => `${stringifyJson(object, 2)}\n`,
  "JSON on one line": (object) => stringifyJson(object),
};

/** The same seed gives the same manifest. Seeds go round the samples of every built-in kind. */
export function generated(seed: number, style: keyof typeof STYLES): string {
  const random = seeded(seed);
  const sample = instantiate(SAMPLES[seed % SAMPLES.length], seed, "default");
  return STYLES[style](parseJson(stringifyJson(sprinkled(sample, builtinType(sample).schema, random))), random);
}

export const SAMPLE_COUNT = SAMPLES.length;
