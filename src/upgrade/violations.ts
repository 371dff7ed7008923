import { stringifyJson } from "../object/json-text.js";
import type { Schema } from "../schema/schema.js";
import type { Tools } from "./claim.js";
import type { Search } from "./search/search.js";

/** The values that a schema accepts and one constraint refuses. A keyword often takes the place of a CEL rule that asked the same. */
export function violations(schema: Schema, constraint: Schema, { searcher, rules }: Tools): Search {
  const rule = schema.rules && schema.type ? asRule(constraint, schema) : undefined;
  return rule && rules?.alwaysHolds({ rule }, schema, schema)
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
  return field && properties?.has(field) && /^[a-z]\w*$/i.test(field) ? `has(self.${field})` : undefined;
}
