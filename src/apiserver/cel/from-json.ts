import { getKey, isList, isNumber, isObject, type Json, type JsonObject, typeNameOf } from "../../object/json.js";
import { memoized, weaklyMemoized } from "../../object/memoized.js";
import { childSchema, type Schema } from "../../schema/schema.js";
import { mapKeyOf } from "../validation/correlate.js";
import { fitsFormat } from "../validation/formats.js";
import { identityOf } from "./compare.js";
import { duration, parseSchemaDuration, parseTimestamp } from "./library/time-text.js";
import { propertyName } from "./names.js";
import { bytes, Failure, fail, is, type List, type MapValue, unsupported, type Value } from "./value.js";

const TEXT: Schema = { type: "string" };
const METADATA: Schema = {
  type: "object",
  properties: new Map([
    ["name", TEXT],
    ["generateName", TEXT],
  ]),
};

/** A rule sees these fields of a whole resource, whatever its schema declares. */
export const asResource: (schema: Schema) => Schema = weaklyMemoized((schema) => ({
  ...schema,
  properties: new Map(schema.properties).set("apiVersion", TEXT).set("kind", TEXT).set("metadata", METADATA),
}));

/** A JSON value as a rule sees it. The schema decides its type. Fields are converted when they are read. */
export function fromJson(json: Json, schema: Schema): Value {
  if (json === null) return schema.nullable ? null : fail("invalid data, got null for a field that is not nullable");
  const type = schema.intOrString ? (typeof json === "string" ? "string" : "integer") : schema.type;
  if (type === undefined) return fail("invalid type, the schema gives this value none");
  if (type === "object" && isObject(json))
    return fromObject(json, schema.embeddedResource ? asResource(schema) : schema);
  if (type === "array" && isList(json)) return fromList(json, schema);
  if (type === "string" && typeof json === "string") return schema.intOrString ? json : fromString(json, schema.format);
  if (type === "boolean" && typeof json === "boolean") return json;
  if (type === "number" && isNumber(json)) return Number(json);
  if (type === "integer" && isNumber(json) && typeNameOf(json) === "integer") return BigInt(json);
  return fail(`invalid data, expected ${type}, got ${typeNameOf(json)}`);
}

function fromString(text: string, format: string | undefined): Value {
  switch (format) {
    case "duration":
      return parseSchemaDuration(text);
    case "date":
      return parseTimestamp(`${text}T00:00:00Z`) ?? fail("invalid date");
    case "date-time":
      return parseTimestamp(text) ?? unsupported("it reads a date-time that is not in RFC 3339");
    case "byte":
      // The server validates the standard alphabet, but decodes the one for URLs.
      if (/[+/]/.test(text)) return fail("invalid byte formatted string");
      if (text !== "" && !fitsFormat(text, format)) return unsupported("it reads bytes that are not in base64");
      return bytes(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)));
    default:
      return text;
  }
}

function fromObject(json: JsonObject, schema: Schema): MapValue {
  // A loop may read a large field in each round, and pays only one step for it.
  const read = memoized((key: string): Value | undefined => {
    const [value, child] = [getKey(json, key), childSchema(schema, key)];
    return value === undefined || !child ? undefined : fromJson(value, child);
  });
  let names: string[] | undefined;
  const keys = (): string[] => {
    names ??= Object.keys(json);
    return names;
  };
  return {
    type: "map",
    get size() {
      return keys().length;
    },
    keys,
    find(key) {
      if (typeof key !== "string") return undefined;
      if (!schema.properties) return read(key);
      const name = propertyName(key);
      return getKey(json, name) === null ? undefined : read(name);
    },
    source: { json, read },
  };
}

function fromList(json: readonly Json[], schema: Schema): List {
  let items: Value[];
  try {
    items = json.map((item) => fromJson(item, schema.items ?? {}));
  } catch (error) {
    // The server fails only if the rule goes on to read that item.
    if (error instanceof Failure) unsupported("it reads a list with an item that has no CEL value");
    throw error;
  }
  const zero = schema.items?.type === "number" ? 0 : schema.items?.format === "duration" ? duration(0n) : 0n;
  if (schema.listType !== "set" && schema.listType !== "map") return Object.assign(items, { zero });
  const keyOf = (item: Value): string => {
    if (schema.listType === "map" && is(item, "map") && item.source) return mapKeyOf(item.source.json, schema);
    const scalar = schema.listType === "set" && !is(item, "map") && !is(item, "list");
    return scalar ? identityOf(item) : unsupported("it compares or joins lists whose items have no key");
  };
  return Object.assign(items, { keyOf, zero });
}
