import {
  getKey,
  isList,
  isObject,
  type Json,
  type JsonDraft,
  type JsonObject,
  jsonEqual,
  setKey,
  typeNameOf,
} from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import { suggest } from "../../object/suggest.js";
import { type BuiltinSchema, OBJECT_META } from "../../schema/builtin/table.js";
import { decodeNewerField, isEmptyCollection, listedDefault, mayBeNull } from "./newer-fields.js";
import type { Rule, RuleContext } from "./rule.js";
import { RULES } from "./rules/index.js";
import { MILLI_QUANTITY, scalarOf } from "./scalars.js";
import { decodeUnion } from "./unions.js";
import { note, refuse, startWalk, type Walk } from "./walk.js";

type Fields = ReadonlyMap<string, BuiltinSchema>;

interface StructPlan {
  /** The fields that get a value when they are absent. */
  readonly filled: ReadonlyMap<string, Json>;
  readonly rule: Rule | undefined;
}

const NO_FIELDS: Fields = new Map();
const plans = new WeakMap<Fields, StructPlan>();

/** Decodes a value other than null. Undefined if it is refused. */
export function decodeValue(value: Json, schema: BuiltinSchema, walk: Walk, toMilli = false): Json | undefined {
  if (typeof value === "object" && walk.stored?.has(value)) return value;
  const scalar = toMilli ? MILLI_QUANTITY : scalarOf(schema);
  if (scalar) {
    const read = scalar.read(value);
    if (read === undefined && walk.wrapsIntegers && schema.format === "int32" && typeNameOf(value) === "integer") {
      const wrapped = Number(BigInt.asIntN(32, BigInt(String(value))));
      note(walk, "ineffective", `does not fit in 32 bits, and the server cuts it down to ${wrapped}`);
      return wrapped;
    }
    if (read === undefined) return refuse(walk, scalar.expected, value);
    if (read === value || jsonEqual(read, value)) return value;
    // Bytes may be a Secret's.
    note(walk, "normalized", `is stored as ${schema.format === "byte" ? "plain base64" : stringifyJson(read)}`);
    return read;
  }
  if (schema.items) return isList(value) ? decodeList(value, schema.items, walk) : refuse(walk, "a list", value);
  if (schema.type !== "object" || schema.mergesAs || schema.typeName === "meta.v1.FieldsV1") {
    return decodeUnion(value, schema, walk, decodeValue);
  }
  if (!isObject(value)) return refuse(walk, "an object", value);
  if (schema.properties) return decodeStruct(value, schema, schema.properties, walk);
  if (schema.additionalProperties) return decodeMap(value, schema, schema.additionalProperties, walk);
  // OpenAPI describes a struct without fields just as it does a free-form object.
  const isEmptyStruct = schema.typeName === "apiextensions.v1.CustomResourceSubresourceStatus";
  return isEmptyStruct ? decodeStruct(value, schema, NO_FIELDS, walk) : value;
}

function decodeList(list: readonly Json[], items: BuiltinSchema, walk: Walk): readonly Json[] {
  let copy: Json[] | undefined;
  for (let index = 0; index < list.length; index++) {
    const item = list[index] ?? null;
    walk.path.push(index);
    const decoded = decodeElement(item, items, walk, false);
    walk.path.pop();
    if (decoded === item) continue;
    copy ??= [...list];
    copy[index] = decoded;
  }
  return copy ?? list;
}

function decodeMap(map: JsonObject, schema: BuiltinSchema, values: BuiltinSchema, walk: Walk): JsonObject {
  let copy: JsonDraft | undefined;
  for (const key in map) {
    const value = map[key] ?? null;
    walk.path.push(key);
    const decoded = decodeElement(value, values, walk, schema.facts?.roundsToMilli ?? false);
    walk.path.pop();
    if (decoded === value) continue;
    copy ??= { ...map };
    setKey(copy, key, decoded);
  }
  return copy ?? map;
}

/** An item or a map value cannot be absent, so null leaves the zero of its type. */
function decodeElement(value: Json, schema: BuiltinSchema, walk: Walk, toMilli: boolean): Json {
  const decoded = value === null ? undefined : decodeValue(value, schema, walk, toMilli);
  if (decoded !== undefined) return decoded;
  const zero = schema.properties ? decodeDefault({}, schema) : schema.items ? [] : (scalarOf(schema)?.zero ?? null);
  if (value === null && zero !== null) {
    note(walk, "normalized", `is null, which is stored as ${schema.properties ? "an object" : stringifyJson(zero)}`);
  }
  return zero;
}

function decodeStruct(stated: JsonObject, schema: BuiltinSchema, fields: Fields, walk: Walk): JsonObject {
  const { filled, rule } = planOf(schema, fields);
  const isOwnMetadata = schema.typeName === OBJECT_META && walk.path.length === walk.metadataDepth;
  let copy: JsonDraft | undefined;
  for (const name in stated) {
    if (isOwnMetadata && name === "managedFields") continue;
    const value = stated[name] ?? null;
    const field = fields.get(name);
    if (field ? isPlainText(value, field) : schema.preserveUnknownFields) continue;
    walk.path.push(name);
    const decoded = field ? decodeField(value, field, filled.get(name), walk) : dropUnknown(name, fields, walk);
    walk.path.pop();
    if (decoded === value) continue;
    copy ??= { ...stated };
    if (decoded === undefined) delete copy[name];
    else setKey(copy, name, decoded);
  }
  for (const [name, value] of filled) {
    if (getKey(stated, name) !== undefined) continue;
    copy ??= { ...stated };
    setKey(copy, name, value);
  }
  return rule ? rule(copy ?? stated, ruleContext(stated, walk)) : (copy ?? stated);
}

/** Null, an empty list or map, and a zero that is no pointer's are all the same as absence to Go. */
function decodeField(value: Json, field: BuiltinSchema, absent: Json | undefined, walk: Walk): Json | undefined {
  let decoded: Json | undefined = null;
  if (!field.facts) {
    decoded = decodeNewerField(value, field, walk, decodeValue);
    if (decoded !== undefined && !isEmptyCollection(decoded, field) && (decoded !== null || mayBeNull(field)))
      return decoded;
  } else if (value !== null) {
    decoded = decodeValue(value, field, walk);
    if (decoded !== undefined && !countsAsAbsent(decoded, field)) return decoded;
  }
  if (decoded === undefined || value === absent) return absent;
  const stated = `is ${typeof value === "object" && value !== null ? "empty" : stringifyJson(value)}`;
  if (absent === undefined || absent === null) note(walk, "normalized", `${stated}, which the server does not store`);
  else {
    const replacement = typeof absent === "object" ? "its default" : stringifyJson(absent);
    const overruled = value === 0 || value === false;
    note(walk, overruled ? "ineffective" : "normalized", `${stated}, which the server replaces with ${replacement}`);
  }
  return absent;
}

/** Most of an object is this, and needs no further look. */
function isPlainText(value: Json, field: BuiltinSchema): boolean {
  return typeof value === "string" && value !== "" && field.type === "string" && field.format === undefined;
}

function countsAsAbsent(value: Json, field: BuiltinSchema): boolean {
  if (typeof value === "object") return value === null || isEmptyCollection(value, field);
  return !value && field.type !== undefined && !field.mergesAs && !field.facts?.keepsZero;
}

function dropUnknown(name: string, fields: Fields, walk: Walk): undefined {
  const likely = suggest(name, fields.keys());
  const reason = `is not a known field${likely === undefined ? "" : ` (did you mean ${likely}?)`}`;
  if (walk.lenient) note(walk, "ineffective", `${reason}, and the server drops it`);
  else walk.refusals.push({ cause: "unknown-field", path: [...walk.path], reason });
  return undefined;
}

function planOf({ typeName, required }: BuiltinSchema, fields: Fields): StructPlan {
  const known = plans.get(fields);
  if (known) return known;
  const filled = new Map<string, Json>();
  const plan = { filled, rule: RULES.get(typeName ?? "") };
  plans.set(fields, plan);
  for (const [name, field] of fields) {
    const absent = field.facts ? field.facts.absent : listedDefault(field, required?.includes(name) ?? false);
    if (absent !== undefined) filled.set(name, field.properties ? decodeDefault(absent, field) : absent);
  }
  return plan;
}

function decodeDefault(value: Json, schema: BuiltinSchema): Json {
  return value === null ? null : (decodeValue(value, schema, startWalk([], 0)) ?? null);
}

function ruleContext(stated: JsonObject, { path: above, effects, refusals }: Walk): RuleContext {
  return {
    stated,
    note: (kind, path, reason) => void effects.push({ kind, step: "default", path: [...above, ...path], reason }),
    refuse: (path, reason, value) => void refusals.push({ cause: "invalid", path: [...above, ...path], reason, value }),
  };
}
