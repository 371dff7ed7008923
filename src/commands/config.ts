import { Setting } from "../object/settings.js";
import { readSettingsFile } from "../sources/settings-file.js";

const DEFAULT_CONFIG = "kubedelta.yaml";
const CONFIG_VERSION = 1;
/** Each is read, and checked, by the command that uses it. */
const SECTIONS = ["sources", "ignore", "upgrade"] as const;

/** One section of the named file, or else of the working directory's kubedelta.yaml if it has one. */
export function readConfig(path: string | undefined, section: (typeof SECTIONS)[number]): Setting | undefined {
  const file = readSettingsFile(path ?? DEFAULT_CONFIG, path !== undefined);
  if (!file) return undefined;
  const root = new Setting(file);
  root.requireVersion(CONFIG_VERSION);
  root.keys(["version", ...SECTIONS]);
  return root.at(section);
}
