// Matches Unmarshal and Marshal in Go's encoding/json, for the structs that the server keeps in annotations.

import { isEmptyContainer, isList, isObject, type Json, type JsonDraft } from "../../../object/json.js";
import { formatQuantity, parseQuantity } from "../../../object/quantity.js";

/**
 * A Go type that is not in OpenAPI. A list holds the layout of its items. In a struct, a name that ends in `?` is
 * omitted when it is empty, and one that ends in `*` is then null.
 */
export type Layout = "string" | "int" | "quantity" | "labels" | readonly [Layout] | { readonly [name: string]: Layout };

class Mismatch extends Error {}

/** Reads JSON text as `encoding/json` does, with names in any case. Undefined if it does not fit the layout. */
export function readGoJson(text: string, layout: Layout): Json | undefined {
  try {
    return read(JSON.parse(text), layout);
  } catch (error) {
    if (error instanceof Mismatch || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function writeGoJson(value: Json): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, escaped);
}

function read(value: Json, layout: Layout): Json {
  switch (layout) {
    case "string":
      return readString(value ?? "");
    case "int":
      return readInt(value ?? 0);
    case "quantity":
      return formatQuantity(parseQuantity(value ?? 0) ?? mismatch());
    case "labels":
      return readLabels(value ?? {});
    default:
      return Array.isArray(layout) ? readList(value, layout[0]) : readStruct(value ?? {}, Object.entries(layout));
  }
}

function readString(value: Json): string {
  return typeof value === "string" ? value : mismatch();
}

function readInt(value: Json): number {
  return typeof value === "number" && (value | 0) === value ? value : mismatch();
}

function readList(value: Json, item: Layout): Json {
  return isList(value) ? value.map((each) => read(each, item)) : mismatch();
}

/** Go writes the keys of a map in order. */
function readLabels(value: Json): Json {
  if (!isObject(value)) return mismatch();
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, read(value[key] ?? null, "string")]));
}

function readStruct(value: Json, fields: readonly [markedName: string, layout: Layout][]): Json {
  if (!isObject(value)) return mismatch();
  const stated = Object.entries(value);
  const struct: JsonDraft = {};
  for (const [markedName, layout] of fields) {
    const name = markedName.replace(/[?*]$/, "");
    const given = stated.findLast(([key]) => key.toLowerCase() === name.toLowerCase())?.[1] ?? null;
    const kept = readField(given, markedName, layout);
    if (kept !== undefined) struct[name] = kept;
  }
  return struct;
}

/** Undefined for a field that is omitted. */
function readField(given: Json, markedName: string, layout: Layout): Json | undefined {
  if (markedName.endsWith("*") && given === null) return null;
  if (!markedName.endsWith("?")) return read(given, layout);
  if (given === null) return undefined;
  const value = read(given, layout);
  const isCollection = layout === "labels" || Array.isArray(layout);
  return value === "" || (isCollection && isEmptyContainer(value)) ? undefined : value;
}

function mismatch(): never {
  throw new Mismatch();
}
