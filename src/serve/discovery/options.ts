import { configuredClusters, configuredRepositories } from "../../config/clusters.js";
import { configuredDiscovery } from "../../config/discover.js";
import { refuseIf } from "../../object/errors.js";
import type { DiscoverySettings } from "./find-owners.js";

interface DiscoveryOptions {
  readonly discover?: boolean | string | undefined;
  readonly config?: string | undefined;
  readonly sources?: readonly string[] | undefined;
  readonly heal?: object | undefined;
  readonly webhookOnly?: boolean | undefined;
}

/** Undefined where no owners are to be found. The flag's cluster overrules the configuration's. */
export function discoveryOf(options: DiscoveryOptions): DiscoverySettings | undefined {
  const { discover, config, sources = [], heal, webhookOnly } = options;
  refuseIf(discover && webhookOnly, "--webhook-only watches nothing, so it does not go with --discover");
  if (!discover && (discover === false || webhookOnly || sources.length > 0)) return undefined;
  const configured = configuredDiscovery(config);
  if (!discover && !configured) return undefined;
  refuseIf(
    heal !== undefined,
    "--heal does not go with discovery. Turn on self-healing in Argo CD or Flux, or pick the sources to heal with --source",
  );
  return {
    repository: configured?.repository,
    cluster: typeof discover === "string" ? discover : configured?.cluster,
    knownClusters: configuredClusters(config),
    repositories: configuredRepositories(config),
  };
}
