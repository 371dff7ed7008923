import { parseRule } from "../../apiserver/cel/parse.js";
import type { CelRule, Schema } from "../../schema/schema.js";

export function alwaysHolds(rule: CelRule, _before: Schema, _after: Schema): boolean {
  const expr = parseRule(rule.rule);
  return typeof expr !== "string" && expr.op === "literal" && expr.value === true;
}
