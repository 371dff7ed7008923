import {
  entriesOf,
  getKey,
  isList,
  isObject,
  type Json,
  type JsonDraft,
  type JsonObject,
  setKey,
} from "../../../object/json.js";

/** What a generator gives for one Application. */
export interface ParameterSet {
  readonly parameters: JsonObject;
  /** The file of this repository that they were read from. */
  readonly file?: string | undefined;
}

const stringMaps = new WeakSet<JsonObject>();

/** Marks what Argo CD holds as a `map[string]string`, in which a missing key is "" rather than nil. */
export function asStringMap(map: JsonObject): JsonObject {
  const copy = { ...map };
  stringMaps.add(copy);
  return copy;
}

export function isStringMap(value: Json | undefined): boolean {
  return isObject(value) && stringMaps.has(value);
}

/** Matches `SanitizeName`. */
export function normalizeName(name: string): string {
  const allowed = name.toLowerCase().replace(/[^-a-z0-9.]/gu, "-");
  return allowed.slice(0, 253).replace(/^[-.]+|[-.]+$/g, "");
}

/** Go's `%v` of a scalar that was read from JSON, where every number is a float. */
export function scalarText(value: Json): string {
  if (value === null) return "<nil>";
  if (typeof value !== "number" && typeof value !== "bigint") return String(value);
  const [digits, exponentText] = Number(value).toExponential().split("e");
  const exponent = Number(exponentText);
  if (exponent >= -4 && exponent < 6) return String(value);
  const sign = exponent < 0 ? "-" : "+";
  return `${digits}e${sign}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

/** Each scalar as text, under its keys and positions joined by dots. */
export function flattened(parameters: JsonObject): JsonObject {
  const flat: JsonDraft = {};
  const visit = (name: string, value: Json): void => {
    if (isList(value) || isObject(value)) {
      for (const [key, child] of Object.entries(value)) visit(`${name}.${key}`, child);
    } else {
      setKey(flat, name, scalarText(value));
    }
  };
  for (const [key, value] of entriesOf(parameters)) visit(key, value);
  return flat;
}

/** Matches `mergo.Merge` with `WithOverride`: maps are merged, and all else is replaced. */
export function overridden(base: JsonObject, override: JsonObject): JsonObject {
  const merged: JsonDraft = { ...base };
  for (const [key, value] of entriesOf(override)) {
    const current = getKey(base, key);
    setKey(merged, key, isObject(current) && isObject(value) ? overridden(current, value) : value);
  }
  return isStringMap(base) ? asStringMap(merged) : merged;
}
