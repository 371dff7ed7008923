import { type ConfiguredIgnoreRule, ignoreRuleOf } from "../diff/ignore.js";
import { messageOf } from "../object/errors.js";
import { type Path, parsePath } from "../object/path.js";
import { readConfigFile } from "./config-file.js";
import { type IgnoreEntry, ignoreSchema } from "./schema.js";
import type { SettingsFile } from "./settings-file.js";

/** Reads the `ignore` section of kubedelta.yaml. */
export function configuredIgnoreRules(path: string | undefined): ConfiguredIgnoreRule[] {
  const file = readConfigFile(path);
  if (!file) return [];
  const entries = file.parse(["ignore"], ignoreSchema()) ?? [];
  return entries.map((entry, index) => ruleOf(entry, file, ["ignore", index]));
}

function ruleOf(entry: IgnoreEntry, file: SettingsFile, at: Path): ConfiguredIgnoreRule {
  if (Object.keys(entry).every((key) => key === "reason"))
    throw file.error(at, "this rule would ignore every change: give a kind, namespace, name, path or manager");
  const pathAt = [...at, "path"];
  const path = entry.path === undefined ? undefined : pathOf(entry.path, file, pathAt);
  return ignoreRuleOf({ ...entry, path, place: file.placeOf(pathAt) });
}

function pathOf(text: string, file: SettingsFile, at: Path): Path {
  try {
    return parsePath(text);
  } catch (error) {
    throw file.error(at, `${messageOf(error)}. Write it as diff prints it, such as spec.containers[name=web].image`);
  }
}
