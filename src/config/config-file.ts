import { CONFIG_VERSION, outlineSchema } from "./schema.js";
import { readSettingsFile, readSettingsFileIfPresent, type SettingsFile } from "./settings-file.js";

export const DEFAULT_CONFIG = "kubedelta.yaml";

/** The named file, or else the working directory's kubedelta.yaml if it has one. Only its top level is checked. */
export function readConfigFile(path: string | undefined): SettingsFile | undefined {
  const file = path === undefined ? readSettingsFileIfPresent(DEFAULT_CONFIG) : readSettingsFile(path);
  file?.requireVersion(CONFIG_VERSION);
  file?.parse([], outlineSchema());
  return file;
}
