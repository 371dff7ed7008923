// Matches the checks of type, enum, strings, numbers and sizes that SchemaValidator.Validate runs in
// k8s.io/kube-openapi/pkg/validation/validate.

import { isList, isNumber, isObject, type Json, typeNameOf } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import { includesJson } from "../../object/list-index.js";
import { weaklyMemoized } from "../../object/memoized.js";
import type { Schema } from "../../schema/schema.js";
import { enforcedFormat, fitsFormat } from "./formats.js";
import { fitsPattern } from "./pattern.js";

/** What is wrong with a value by the keywords of its own node, each as a clause. It does not look at children. */
export function keywordFlaws(value: Json, schema: Schema): string[] {
  if (!fitsType(value, schema)) {
    return [`must be of type ${schema.intOrString ? "integer or string" : schema.type}, not ${typeNameOf(value)}`];
  }
  const flaws: string[] = [];
  if (schema.enum && !fitsEnum(value, schema.enum)) flaws.push(enumFlaw(schema.enum));
  if (typeof value === "string") flaws.push(...stringFlaws(value, schema));
  else if (isNumber(value)) flaws.push(...numberFlaws(value, schema));
  else if (isList(value)) flaws.push(...sizeFlaws(value.length, schema.minItems, schema.maxItems, "item"));
  else if (isObject(value) && (schema.minProperties ?? schema.maxProperties) !== undefined) {
    flaws.push(...sizeFlaws(Object.keys(value).length, schema.minProperties, schema.maxProperties, "key"));
  }
  return flaws;
}

/** The server finds null in no enum, and cuts a fraction off before it compares a number with a whole one. */
function fitsEnum(value: Json, allowed: readonly Json[]): boolean {
  if (value === null) return false;
  return includesJson(allowed, value) || (typeof value === "number" && includesJson(allowed, Math.trunc(value)));
}

const enumFlaw = weaklyMemoized(
  (allowed: readonly Json[]) => `must be one of ${allowed.map((value) => stringifyJson(value)).join(", ")}`,
);

function fitsType(value: Json, { type, intOrString, nullable, format }: Schema): boolean {
  const actual = typeNameOf(value);
  if (actual === "null") return nullable === true || (!type && !intOrString);
  if (intOrString) return actual === "integer" || actual === "string";
  // A known format makes the server skip the type check for a list.
  if (actual === "array" && type === "string" && (enforcedFormat(format) || format === "password")) return true;
  return !type || type === actual || (type === "number" && actual === "integer");
}

function stringFlaws(text: string, { minLength, maxLength, pattern, format }: Schema): string[] {
  const limitsLength = minLength !== undefined || maxLength !== undefined;
  const flaws = limitsLength ? sizeFlaws([...text].length, minLength, maxLength, "character") : [];
  if (pattern !== undefined && !fitsPattern(text, pattern)) flaws.push(`must match ${pattern}`);
  if (format !== undefined && !fitsFormat(text, format)) flaws.push(`must have the format ${format}`);
  return flaws;
}

function sizeFlaws(size: number, min: number | undefined, max: number | undefined, unit: string): string[] {
  const count = (amount: number): string => `${amount} ${unit}${amount === 1 ? "" : "s"}`;
  if (min !== undefined && size < min) return [`must have at least ${count(min)}`];
  return max !== undefined && size > max ? [`must have at most ${count(max)}`] : [];
}

function numberFlaws(value: number | bigint, schema: Schema): string[] {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const whole = typeNameOf(value) === "integer";
  // For a whole value the server cuts each bound down to a whole number.
  const bound = (limit: number): number => (whole ? Math.trunc(limit) : limit);
  const flaws: string[] = [];
  if (minimum !== undefined && (exclusiveMinimum ? value <= bound(minimum) : value < bound(minimum))) {
    flaws.push(`must be ${exclusiveMinimum ? "more than" : "at least"} ${minimum}`);
  }
  if (maximum !== undefined && (exclusiveMaximum ? value >= bound(maximum) : value > bound(maximum))) {
    flaws.push(`must be ${exclusiveMaximum ? "less than" : "at most"} ${maximum}`);
  }
  if (multipleOf !== undefined && !isMultiple(value, bound(multipleOf), whole)) {
    flaws.push(`must be a multiple of ${multipleOf}`);
  }
  return flaws;
}

function isMultiple(value: number | bigint, step: number, whole: boolean): boolean {
  if (step <= 0) return false;
  if (whole) return BigInt(value) % BigInt(step) === 0n;
  const quotient = step < 1 ? (1 / step) * Number(value) : Number(value) / step;
  if (Math.abs(quotient) > Number.MAX_SAFE_INTEGER) return false;
  // The server forgives rounding just above a whole quotient, but not just below it.
  const nearest = Math.trunc(quotient);
  return quotient === nearest || (quotient > 0 && (quotient - nearest) / (quotient + nearest) < 1e-9);
}
