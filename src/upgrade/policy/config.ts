import type { Setting } from "../../object/settings.js";
import { VERDICTS } from "../../report/upgrade-report.js";
import { RULES } from "../catalog.js";
import type { VerdictPolicy } from "./verdicts.js";

/** Reads the `upgrade` section of kubedelta.yaml. */
export function configuredVerdicts(section: Setting): VerdictPolicy {
  section.keys(["rules"]);
  const rules = section.at("rules");
  const verdicts = new Map(
    rules.keys(Object.keys(RULES), "rule").map((rule) => [rule, rules.at(rule).choice(VERDICTS)]),
  );
  return ({ rule }) => verdicts.get(rule);
}
