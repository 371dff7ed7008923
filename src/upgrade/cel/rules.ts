import { ruleEngine } from "../../apiserver/cel/engine.js";
import type { RuleEngine } from "../../apiserver/rule-engine.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import { objectionsTo } from "./admission.js";
import { alwaysHolds } from "./always-holds.js";

export type UpgradeRules = RuleEngine & {
  /**
   * True only with a proof that `rule` holds for every value and update that `before` accepts at this node,
   * once `after` has applied its defaults.
   */
  alwaysHolds(rule: CelRule, before: Schema, after: Schema): boolean;
  objectionsTo: typeof objectionsTo;
};

export const upgradeRules: UpgradeRules = { ...ruleEngine, alwaysHolds, objectionsTo };
