import * as z from "zod/mini";
import { hint } from "../object/suggest.js";
import type { Verdict } from "../report/upgrade-report.js";
import { isRuleId, RULES } from "../upgrade/catalog.js";
import type { VerdictPolicy } from "../upgrade/policy/verdicts.js";
import { mapping, optional, text } from "./fields.js";
import { readSettingsFile, type SettingsFile } from "./settings-file.js";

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

function crdifySchema() {
  const enforcement = optional(z.enum(ENFORCEMENTS));
  const validation = mapping({ name: text(), enforcement, configuration: z.optional(z.unknown()) });
  return optional(
    mapping({
      validations: optional(z.array(validation)),
      unhandledEnforcement: enforcement,
      conversion: optional(z.enum(["None", "Ignore"])),
    }),
  );
}

/**
 * Reads crdify's configuration. Its enforcement sets the verdict of the findings that are not safe:
 * what is proved harmless is not made to fail because crdify could not prove it.
 */
export function readCrdifyConfig(path: string): { policy: VerdictPolicy; warnings: string[] } {
  const file = readSettingsFile(path);
  const { validations = [], unhandledEnforcement } = file.parse([], crdifySchema()) ?? {};
  const unhandled = unhandledEnforcement && VERDICT_OF[unhandledEnforcement];
  const enforced = new Map<string, Verdict>();
  const allowed = new Set<string>();
  const warnings: string[] = [];
  for (const [index, { name, enforcement = "Error" }] of validations.entries()) {
    enforced.set(name, VERDICT_OF[enforcement]);
    if (VALIDATIONS.includes(name)) {
      for (const rule of allowedRules(file, index, name)) allowed.add(rule);
    } else {
      // Later releases of crdify have more validations, so an unknown one need not be a mistake.
      const ignored = `the validation "${name}" has no counterpart and is ignored${hint(name, VALIDATIONS) || "."}`;
      warnings.push(`${file.placeOf(["validations", index])}: ${ignored}`);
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

function allowedRules(file: SettingsFile, index: number, validation: string): string[] {
  const choice = z.optional(z.enum(["Allow", "Disallow"]));
  const schema = optional(mapping({ additionPolicy: choice, removalPolicy: choice }));
  const options = file.parse(["validations", index, "configuration"], schema) ?? {};
  return Object.entries(options)
    .filter(([, policy]) => policy === "Allow")
    .flatMap(([option]) => OPTIONS[`${validation} ${option}`] ?? []);
}
