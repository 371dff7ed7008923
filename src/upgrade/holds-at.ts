import type { CelRule } from "../schema/schema.js";
import type { UpgradeRules } from "./cel/rules.js";
import type { NodePair } from "./claim.js";

const STRING_OR_SELF = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])self\b/g;
/** Raw and triple-quoted strings, comments, spaced selections and loop variables hide where `self` is meant. */
const HARD_TO_REWRITE = /\b(?:b?r|rb)["']|"{3}|'{3}|\/\/|\.[\s?]+self\b|[(,]\s*self\s*,/i;

export function isCelName(name: unknown): name is string {
  return typeof name === "string" && /^[a-z]\w*$/i.test(name) && !name.includes("__");
}

/** Whether a rule provably holds at a node. A check often moves down from the parent, whose old rules then prove it. */
export function holdsAt({ before, after, parent, path }: NodePair, rule: CelRule, rules: UpgradeRules): boolean {
  if (rules.alwaysHolds(rule, before, after)) return true;
  const key = path.at(-1);
  if (!parent?.before.rules || !isCelName(key)) return false;
  if (rules.usesOldSelf(rule.rule) || HARD_TO_REWRITE.test(rule.rule)) return false;
  const lifted = rule.rule.replace(STRING_OR_SELF, (token) => (token === "self" ? `self.${key}` : token));
  return rules.alwaysHolds({ rule: `!has(self.${key}) || (${lifted})` }, parent.before, parent.after);
}
