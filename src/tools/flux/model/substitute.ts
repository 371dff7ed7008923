// Matches `SubstituteVariables` of Flux's kustomize package, which runs `postBuild`.

import { annotationOf, labelOf } from "../../../object/identity.js";
import { entriesOf, isList, isObject, type Json, type JsonObject } from "../../../object/json.js";
import { resolvePlain } from "../../../object/yaml-scalar.js";
import { KUSTOMIZE_GROUP } from "./owner.js";

/** A variable's value, or why it is not known. Undefined when it is not set. */
export type Variables = (name: string) => string | { readonly unknown: string } | undefined;

const EXPRESSION = /\$\$|\$\{([^}]*)\}?/g;
const SIMPLE = /^\$\{([A-Za-z_]\w*)(?:(?::[-=]|=)([^$\\}]*))?\}$/;
/** YAML writes any other string without quotes. */
export const NEEDS_QUOTES = /^[\s!"#%&'*,>@[\]`{|}]|^[-?:](?:\s|$)|:\s|\s#|[:\s]$|[\n\t]/;
const QUOTED = /^(?:"[^"\\]*"|'[^']*')$/;
const CHANGES_STRUCTURE = "the value of a variable changes the structure of its YAML";

export const SUBSTITUTE = `${KUSTOMIZE_GROUP}/substitute`;

class Unpredictable extends Error {}

/** Unlike Flux's other policies, this one counts only in lower case. */
export function disablesSubstitution(object: JsonObject): boolean {
  return [labelOf(object, SUBSTITUTE), annotationOf(object, SUBSTITUTE)].includes("disabled");
}

/**
 * Flux's post-build substitution, which works on the YAML text: `${N}` alone can become a number.
 * Returns a clause instead where the result cannot be told.
 */
export function substituted(object: JsonObject, variables: Variables): JsonObject | string {
  try {
    return substituteIn(object, variables) as JsonObject;
  } catch (error) {
    if (error instanceof Unpredictable) return error.message;
    throw error;
  }
}

function substituteIn(value: Json, variables: Variables): Json {
  if (typeof value === "string") return value.includes("$") ? substituteScalar(value, variables) : value;
  if (isList(value)) return value.map((item) => substituteIn(item, variables));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    entriesOf(value).map(([key, child]) => [String(substituteIn(key, variables)), substituteIn(child, variables)]),
  );
}

function substituteScalar(text: string, variables: Variables): Json {
  const inserted: string[] = [];
  const result = text.replace(EXPRESSION, (expression) => {
    if (expression === "$$") return "$";
    const value = expanded(expression, variables);
    inserted.push(value);
    return value;
  });
  if (result === text || text.includes("\n")) return result;
  if (!NEEDS_QUOTES.test(text)) return readUnquoted(result);
  const mayEndQuotes = inserted.some((value) => /['"\\]/.test(value));
  if (mayEndQuotes) throw new Unpredictable(CHANGES_STRUCTURE);
  return result;
}

/** What YAML makes of text that took the place of a scalar without quotes. */
function readUnquoted(text: string): Json {
  if (text === "") return null;
  if (NEEDS_QUOTES.test(text)) {
    // Quotes in the variable's value are the usual way to keep a number a string.
    if (QUOTED.test(text)) return text.slice(1, -1);
    throw new Unpredictable(CHANGES_STRUCTURE);
  }
  const resolved = resolvePlain(text);
  if (typeof resolved === "number" && !Number.isFinite(resolved)) throw new Unpredictable(CHANGES_STRUCTURE);
  return resolved === undefined ? text : resolved;
}

function expanded(expression: string, variables: Variables): string {
  const [, name, fallback] = SIMPLE.exec(expression) ?? [];
  // The expression is not quoted: it may be part of a Secret.
  if (!name) throw new Unpredictable("it has a variable expression other than a name with an optional default");
  const value = variables(name);
  if (typeof value === "object") throw new Unpredictable(`the variable ${name} ${value.unknown}`);
  if (value === undefined && fallback === undefined) {
    throw new Unpredictable(`the variable ${name} is not set, which fails Flux or, in older versions, leaves it empty`);
  }
  return value?.replaceAll("\n", "") || (fallback ?? "");
}
