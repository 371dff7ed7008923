import { hint, type Setting } from "../../object/settings.js";
import type { Verdict } from "../../report/upgrade-report.js";
import { isRuleId, RULES } from "../catalog.js";
import type { VerdictPolicy } from "./verdicts.js";

const ENFORCEMENTS = ["Error", "Warn", "None"] as const;
const VERDICT_OF = { Error: "breaking", Warn: "caution", None: "safe" } as const;
const VALIDATIONS = [
  ...["scope", "existingFieldRemoval", "storedVersionRemoval", "enum", "default", "required", "type", "description"],
  ...["pattern", "nullable", "oneOf", "minimum", "maximum"],
  ...["Items", "Length", "Properties"].flatMap((count) => [`min${count}`, `max${count}`]),
];

/** The rules that each option of a validation governs. */
const OPTIONS: Readonly<Record<string, readonly string[]>> = {
  "enum additionPolicy": ["enum-value-added"],
  "nullable additionPolicy": ["nullable-added"],
  "nullable removalPolicy": ["null-handling-changed"],
};

/**
 * Reads crdify's configuration. Its enforcement sets the verdict of the findings that are not safe:
 * what is proved harmless is not made to fail because crdify could not prove it.
 */
export function crdifyVerdicts(root: Setting): { policy: VerdictPolicy; warnings: string[] } {
  root.keys(["validations", "unhandledEnforcement", "conversion"]);
  root.at("conversion").optional((setting) => setting.choice(["None", "Ignore"]));
  const unhandled = root.at("unhandledEnforcement").optional(verdictOf);
  const enforced = new Map<string, Verdict>();
  const allowed = new Set<string>();
  const warnings: string[] = [];
  for (const validation of root.at("validations").items()) {
    validation.keys(["name", "enforcement", "configuration"]);
    const name = validation.at("name").text();
    enforced.set(name, validation.at("enforcement").optional(verdictOf) ?? "breaking");
    // Later releases of crdify have more validations, so an unknown one need not be a mistake.
    if (!VALIDATIONS.includes(name)) {
      const ignored = `the validation "${name}" has no counterpart and is ignored${hint(name, VALIDATIONS) || "."}`;
      warnings.push(validation.error(ignored).message);
      continue;
    }
    const options = validation.at("configuration");
    for (const option of options.keys(["additionPolicy", "removalPolicy"])) {
      if (options.at(option).choice(["Allow", "Disallow"]) === "Disallow") continue;
      for (const rule of OPTIONS[`${name} ${option}`] ?? []) allowed.add(rule);
    }
  }
  const policy: VerdictPolicy = ({ rule, verdict }) => {
    if (verdict === "safe" || !isRuleId(rule)) return undefined;
    if (allowed.has(rule)) return "safe";
    const { crdify } = RULES[rule];
    return crdify === undefined ? unhandled : enforced.get(crdify);
  };
  return { policy, warnings };
}

function verdictOf(enforcement: Setting): Verdict {
  return VERDICT_OF[enforcement.choice(ENFORCEMENTS)];
}
