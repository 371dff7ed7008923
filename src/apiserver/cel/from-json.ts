// Matches UnstructuredToVal in k8s.io/apiserver/pkg/cel/common.

import { getKey, isList, isNumber, isObject, type Json, type JsonObject, typeNameOf } from "../../object/json.js";
import { memoized, weaklyMemoized } from "../../object/memoized.js";
import { childSchema, type Schema, type SchemaType } from "../../schema/schema.js";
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
  if (schema.intOrString && typeof json === "string") return json;
  const type = schema.intOrString ? "integer" : schema.type;
  if (type === undefined) return fail("invalid type, the schema gives this value none");
  return fromTyped(json, type, schema) ?? fail(`invalid data, expected ${type}, got ${typeNameOf(json)}`);
}

/** Undefined for a value of another type. */
function fromTyped(json: Json, type: SchemaType, schema: Schema): Value | undefined {
  switch (type) {
    case "object":
      return isObject(json) ? fromObject(json, schema) : undefined;
    case "array":
      return isList(json) ? fromList(json, schema) : undefined;
    case "string":
      return typeof json === "string" ? fromString(json, schema.format) : undefined;
    case "boolean":
      return typeof json === "boolean" ? json : undefined;
    case "number":
      return isNumber(json) ? Number(json) : undefined;
    case "integer":
      return isNumber(json) && typeNameOf(json) === "integer" ? BigInt(json) : undefined;
  }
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

function fromObject(json: JsonObject, declared: Schema): MapValue {
  const schema = declared.embeddedResource ? asResource(declared) : declared;
  // A loop may read a large field in each round, and pays only one step for it.
  const read = memoized((key: string): Value | undefined => {
    const value = getKey(json, key);
    const child = childSchema(schema, key);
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
  const zero = emptySumOf(schema.items);
  if (schema.listType !== "set" && schema.listType !== "map") return Object.assign(items, { zero });
  const keyOf = (item: Value): string => {
    if (schema.listType === "map" && is(item, "map") && item.source) return mapKeyOf(item.source.json, schema);
    const scalar = schema.listType === "set" && !is(item, "map") && !is(item, "list");
    return scalar ? identityOf(item) : unsupported("it compares or joins lists whose items have no key");
  };
  return Object.assign(items, { keyOf, zero });
}

function emptySumOf(items: Schema | undefined): Value {
  if (items?.type === "number") return 0;
  return items?.format === "duration" ? duration(0n) : 0n;
}
