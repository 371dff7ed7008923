import { KubedeltaError } from "../../../object/errors.js";
import { dig, digList, entriesOf, getKey, isList, isObject, type Json, type JsonObject } from "../../../object/json.js";
import type { Renderers } from "../../renderers.js";
import { firstFieldOf, inHelmDialect, type MissingKey } from "./go-dialect.js";
import { batchingEvaluator, evaluateAll } from "./helm-evaluator.js";
import { asStringMap, scalarText } from "./parameters.js";

/** One of the two template syntaxes. */
export interface Templating {
  readonly isGo: boolean;
  /** Matches `Render.Replace`. */
  fill(text: string, parameters: JsonObject): Promise<string>;
  /** Leaves a text that needs other parameters for a later `fill`. */
  fillIfKnown(text: string, parameters: JsonObject): Promise<string>;
}

const FIELDS = String.raw`((?:\.[A-Za-z_]\w*)+)`;
/** Such as `{{.path.basename}}`, `{{index .path.segments 1}}` and `{{index .metadata.labels "env"}}`. */
const PLAIN_FIELD = new RegExp(String.raw`\{\{\s*(?:${FIELDS}|index ${FIELDS} (0|[1-9]\d*|"[\w./-]*"))\s*\}\}`, "g");
const MISSING_KEY_OPTIONS = new Map<Json, MissingKey>([
  ["missingkey=default", "invalid"],
  ["missingkey=invalid", "invalid"],
  ["missingkey=zero", "zero"],
  ["missingkey=error", "error"],
]);

export function templatingOf(spec: JsonObject, renderers: Renderers): Templating {
  if (spec.goTemplate === true) return goTemplating(missingKeyOf(spec), renderers);
  const fill = async (text: string, parameters: JsonObject) => fillTags(text, parameters);
  return { isGo: false, fill, fillIfKnown: fill };
}

/** Matches `deeplyReplace`: it fills keys as well as values, and drops the keys whose value is null. */
export async function fillObject(
  object: JsonObject,
  parameters: JsonObject,
  templating: Templating,
): Promise<JsonObject> {
  const fillValue = async (value: Json): Promise<Json> => {
    if (typeof value === "string") return templating.fill(value, parameters);
    if (isList(value)) return Promise.all(value.map(fillValue));
    return isObject(value) ? fillObject(value, parameters, templating) : value;
  };
  const entries = entriesOf(object)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => Promise.all([templating.fill(key, parameters), fillValue(value)]));
  return Object.fromEntries(await Promise.all(entries));
}

/** Fills each text of a generator's `values`. */
export async function fillValues(values: JsonObject, fill: (text: string) => Promise<string>): Promise<JsonObject> {
  const entries = entriesOf(values).map(async ([key, value]) => {
    if (value !== null && typeof value !== "string")
      throw new KubedeltaError(`values.${key} must be a string: quote it`);
    return [key, await fill(value ?? "")] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** Matches `appendTemplatedValues`. */
export async function withValues(
  parameters: JsonObject,
  generator: JsonObject,
  templating: Templating,
): Promise<JsonObject> {
  if (!isObject(generator.values) || entriesOf(generator.values).length === 0) return parameters;
  const values = await fillValues(generator.values, (text) => templating.fill(text, parameters));
  if (templating.isGo) return { ...parameters, values: asStringMap(values) };
  const prefixed = entriesOf(values).map(([key, value]) => [`values.${key}`, value] as const);
  return { ...parameters, ...Object.fromEntries(prefixed) };
}

/** The older syntax, in which a tag that names no text stays as it is. */
function fillTags(text: string, parameters: JsonObject): string {
  return text.replace(/\{\{(.*?)\}\}/gs, (tag, name: string) => {
    const value = getKey(parameters, name.trim());
    return typeof value === "string" ? value : tag;
  });
}

function missingKeyOf(spec: JsonObject): MissingKey {
  const options = digList(spec, "goTemplateOptions").map((option) => {
    const missingKey = MISSING_KEY_OPTIONS.get(option);
    if (missingKey) return missingKey;
    throw new KubedeltaError(`spec.goTemplateOptions takes only ${[...MISSING_KEY_OPTIONS.keys()].join(", ")}`);
  });
  return options.at(-1) ?? "invalid";
}

function goTemplating(missingKey: MissingKey, renderers: Renderers): Templating {
  const evaluate = batchingEvaluator(renderers);
  const attempt = batchingEvaluator(renderers);

  async function fill(text: string, parameters: JsonObject): Promise<string> {
    const plain = fillPlainFields(text, parameters);
    if (plain !== undefined) return plain;
    return evaluate({ text, template: inHelmDialect(text, parameters, missingKey), parameters });
  }

  async function fillIfKnown(text: string, parameters: JsonObject): Promise<string> {
    if (dig(parameters, ...firstFieldOf(text)) === undefined) return text;
    const plain = fillPlainFields(text, parameters);
    if (plain !== undefined) return plain;
    const evaluation = { text, template: inHelmDialect(text, parameters, "error"), parameters };
    // One missing key fails the whole batch, so each is then tried alone. Any other fault shows in the later `fill`.
    const alone = async () => (await evaluateAll([evaluation], renderers)).join("");
    return attempt(evaluation)
      .catch(alone)
      .catch(() => text);
  }

  return { isGo: true, fill, fillIfKnown };
}

/** Most templates only name scalars, which needs no Helm. Undefined for any other. */
function fillPlainFields(text: string, parameters: JsonObject): string | undefined {
  if (!text.includes("{{")) return text;
  if (text.includes("{{{") || text.replace(PLAIN_FIELD, " ").includes("{{")) return undefined;
  let isPlain = true;
  const filled = text.replace(PLAIN_FIELD, (_action, field?: string, collection = "", key?: string) => {
    const found = dig(parameters, ...(field ?? collection).split(".").slice(1));
    const value = key === undefined ? found : itemOf(found, key);
    if (value !== undefined && typeof value !== "object") return scalarText(value);
    isPlain = false;
    return "";
  });
  return isPlain ? filled : undefined;
}

/** `key` is a number or a quoted string. */
function itemOf(collection: Json | undefined, key: string): Json | undefined {
  if (key.startsWith('"')) return dig(collection, key.slice(1, -1));
  return isList(collection) ? collection[Number(key)] : undefined;
}
