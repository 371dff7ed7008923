import type { VerdictPolicy } from "../upgrade/policy/verdicts.js";
import { readConfigFile } from "./config-file.js";
import { upgradeSchema } from "./schema.js";

/** Reads the `upgrade` section of kubedelta.yaml. Undefined when there is no such file. */
export function configuredVerdicts(path: string | undefined): VerdictPolicy | undefined {
  const file = readConfigFile(path);
  if (!file) return undefined;
  const rules = file.parse(["upgrade"], upgradeSchema())?.rules ?? {};
  return ({ rule }) => rules[rule];
}
