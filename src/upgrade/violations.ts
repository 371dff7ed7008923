import { stringifyJson } from "../object/json-text.js";
import type { Schema } from "../schema/schema.js";
import type { NodePair, Tools } from "./claim.js";
import { holdsAt, isCelName } from "./holds-at.js";
import type { Search } from "./search/search.js";

/** The values that the old schema accepts and one constraint refuses. A keyword often takes the place of a CEL rule that asked the same. */
export function violations(node: NodePair, constraint: Schema, { searcher, rules }: Tools): Search {
  const { before: schema, parent } = node;
  // CEL passes over a null, which a keyword may refuse.
  const hasRules = schema.rules ?? (schema.nullable ? undefined : parent?.before.rules);
  const rule = hasRules && schema.type ? asRule(constraint, schema) : undefined;
  const unchanged = { ...node, after: schema, ...(parent && { parent: { ...parent, after: parent.before } }) };
  return rule && rules && holdsAt(unchanged, { rule }, rules)
    ? { found: "none" }
    : searcher.violations(schema, constraint);
}

/** Only for a keyword that means in CEL what it means in the schema. */
function asRule(constraint: Schema, { type, format, properties }: Schema): string | undefined {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, required: [field] = [] } = constraint;
  if (type === "integer") {
    if (Number.isSafeInteger(minimum)) return `self ${exclusiveMinimum ? ">" : ">="} ${minimum}`;
    if (Number.isSafeInteger(maximum)) return `self ${exclusiveMaximum ? "<" : "<="} ${maximum}`;
  }
  if (type === "array" || (type === "string" && !format)) {
    const [least, most] =
      type === "array" ? [constraint.minItems, constraint.maxItems] : [constraint.minLength, constraint.maxLength];
    if (least !== undefined) return `size(self) >= ${least}`;
    if (most !== undefined) return `size(self) <= ${most}`;
  }
  if (type === "string" && !format && constraint.enum) return `self in ${stringifyJson(constraint.enum)}`;
  if (type === "string" && !format && constraint.pattern) return `self.matches(${stringifyJson(constraint.pattern)})`;
  if (isCelName(field)) return properties?.has(field) ? `has(self.${field})` : undefined;
  return properties && presenceRule(constraint, properties);
}

/** A composition that only asks which fields are there. A null is there for `required`, but not for `has`. */
function presenceRule(branch: Schema, fields: ReadonlyMap<string, Schema>): string | undefined {
  let translates = true;
  const joined = (parts: string[], operator: string): string => `(${parts.join(` ${operator} `) || "true"})`;
  function ruleOf({ required = [], allOf = [], anyOf, oneOf, not, ...rest }: Schema): string {
    translates &&=
      Object.values(rest).every((keyword) => keyword === undefined) &&
      required.every((name) => isCelName(name) && fields.has(name) && !fields.get(name)?.nullable);
    const choices = oneOf?.map(ruleOf);
    const sole = choices?.map((_, chosen) =>
      joined(
        choices.map((rule, at) => (at === chosen ? rule : `!${rule}`)),
        "&&",
      ),
    );
    const parts = [...required.map((name) => `has(self.${name})`), ...allOf.map(ruleOf)];
    for (const options of [anyOf?.map(ruleOf), sole]) if (options) parts.push(joined(options, "||"));
    return joined(not ? [...parts, `!${ruleOf(not)}`] : parts, "&&");
  }
  const rule = ruleOf(branch);
  return translates ? rule : undefined;
}
