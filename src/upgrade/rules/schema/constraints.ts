import { enforcedFormat } from "../../../apiserver/validation/formats.js";
import { isList, type Json, jsonEqual } from "../../../object/json.js";
import { includesJson } from "../../../object/list-index.js";
import type { Schema } from "../../../schema/schema.js";
import type { RuleId } from "../../catalog.js";
import { type Claim, describeEdit, type NodePair, quote, type Tools } from "../../claim.js";
import { conjunctsOf, spelled } from "../../nodes.js";
import { violations } from "../../violations.js";

/** One keyword of one schema or `allOf` branch. */
interface Constraint {
  readonly value: Json;
  /** A schema that asks for this alone. */
  readonly schema: Schema;
}

const KEYWORDS = {
  enum: "enum-added",
  minimum: "minimum-raised",
  maximum: "maximum-lowered",
  multipleOf: "multiple-of-narrowed",
  minLength: "min-length-raised",
  maxLength: "max-length-lowered",
  minItems: "min-items-raised",
  maxItems: "max-items-lowered",
  minProperties: "min-properties-raised",
  maxProperties: "max-properties-lowered",
  pattern: "pattern-narrowed",
  format: "format-enforced",
  anyOf: "composition-narrowed",
  oneOf: "composition-narrowed",
  not: "composition-narrowed",
} as const satisfies Partial<Record<keyof Schema, RuleId>>;

type Keyword = keyof typeof KEYWORDS;

/** Whatever a constraint now asks, every value that the whole old schema accepts must fit it. */
export function* constraints(node: NodePair, tools: Tools): Iterable<Claim> {
  const oldParts = conjunctsOf(node.before);
  const newParts = conjunctsOf(node.after);
  for (const keyword of Object.keys(KEYWORDS) as Keyword[]) {
    const was = constraintsOf(oldParts, keyword);
    const now = constraintsOf(newParts, keyword);
    const gone = missingFrom(now, was);
    const added = missingFrom(was, now);
    for (const [index, constraint] of added.entries()) {
      const previous = gone[index]?.value;
      const change = describeConstraint(keyword, previous, constraint);
      if (!change) continue;
      const search = () => violations(node, constraint.schema, tools);
      const ifNone = previous === undefined ? "constraint-implied" : "constraint-relaxed";
      yield { ...change, before: previous, after: constraint.value, test: { at: node.path, search, ifNone } };
    }
    if (keyword !== "enum") yield* gone.slice(added.length).map((constraint) => removal(keyword, constraint));
  }
}

/** Undefined for an enum that only grows or is reordered, which has a rule of its own. */
function describeConstraint(
  keyword: Keyword,
  previous: Json | undefined,
  { value, schema }: Constraint,
): Pick<Claim, "rule" | "message"> | undefined {
  if (keyword !== "enum" || !isList(previous)) {
    return { rule: KEYWORDS[keyword], message: describeEdit(keyword, previous, value) };
  }
  const lost = valuesLost(previous, schema.enum ?? []);
  if (lost.length === 0) return undefined;
  return { rule: "enum-value-removed", message: `the enum loses ${lost.map(quote).join(", ")}` };
}

function removal(keyword: Keyword, { value }: Constraint): Claim {
  return { rule: "constraint-relaxed", message: describeEdit(keyword, value, undefined), before: value };
}

function constraintsOf(parts: readonly Schema[], keyword: Keyword): Constraint[] {
  return parts.flatMap((part): Constraint | [] => {
    const stated = part[keyword];
    if (stated === undefined || (keyword === "format" && !enforcedFormat(part.format))) return [];
    if (keyword === "minimum" && part.exclusiveMinimum) {
      return { value: `above ${stated}`, schema: { minimum: part.minimum, exclusiveMinimum: true } };
    }
    if (keyword === "maximum" && part.exclusiveMaximum) {
      return { value: `below ${stated}`, schema: { maximum: part.maximum, exclusiveMaximum: true } };
    }
    return { value: spelled(stated), schema: { [keyword]: stated } };
  });
}

function missingFrom(others: readonly Constraint[], constraints: readonly Constraint[]): Constraint[] {
  return constraints.filter(({ value }) => !others.some((other) => jsonEqual(other.value, value)));
}

export function valuesLost(from: readonly Json[], to: readonly Json[]): Json[] {
  return from.filter((value) => !includesJson(to, value));
}
