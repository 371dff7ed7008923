import { isList, isObject, type Json } from "../../../object/json.js";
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
  if (layout === "string") return value === null ? "" : fitting(typeof value === "string" && value);
  if (layout === "int")
    return value === null ? 0 : fitting(typeof value === "number" && (value | 0) === value && value);
  if (layout === "quantity") return formatQuantity(fitting(parseQuantity(value ?? 0) ?? false));
  if (Array.isArray(layout)) return fitting(isList(value) && value).map((item) => read(item, layout[0]));
  const stated = Object.entries(value === null ? {} : fitting(isObject(value) && value));
  if (layout === "labels") {
    const sorted = stated.sort(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(sorted.map(([key, label]) => [key, read(label, "string")]));
  }
  const fields = Object.entries(layout).flatMap(([marked, field]: [string, Layout]): [string, Json][] => {
    const name = marked.replace(/[?*]$/, "");
    const given = stated.findLast(([key]) => key.toLowerCase() === name.toLowerCase())?.[1] ?? null;
    if (marked.endsWith("*") && given === null) return [[name, null]];
    if (!marked.endsWith("?")) return [[name, read(given, field)]];
    const kept = given === null ? "" : read(given, field);
    const isCollection = field === "labels" || Array.isArray(field);
    return kept === "" || (isCollection && Object.keys(kept ?? {}).length === 0) ? [] : [[name, kept]];
  });
  return Object.fromEntries(fields);
}

function fitting<T>(value: T | false): T {
  if (value === false) throw new Mismatch();
  return value;
}
