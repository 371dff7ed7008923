import type { Repository } from "../system/repository-url.js";
import { readConfigFile } from "./config-file.js";
import { discoverSchema } from "./schema.js";
import { repositoryOf } from "./sources.js";

export interface ConfiguredDiscovery {
  /** Without it, the working directory's. */
  readonly repository?: Repository | undefined;
  /** Without it, the repository's only one. */
  readonly cluster?: string | undefined;
}

/** The `discover` of kubedelta.yaml. */
export function configuredDiscovery(path: string | undefined): ConfiguredDiscovery | undefined {
  const file = readConfigFile(path);
  const entry = file?.parse(["discover"], discoverSchema());
  if (!file || !entry) return undefined;
  const repository = entry.repository && repositoryOf(entry.repository, file, ["discover", "repository"]);
  return { repository, cluster: entry.cluster };
}
