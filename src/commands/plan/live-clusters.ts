import type { ClusterEntry } from "../../config/schema.js";
import { type ClusterRef, clusterRefOf } from "../../live/open.js";
import { refuseIf } from "../../object/errors.js";
import type { PlanOptions } from "./options.js";

/** The live state of each cluster that has some. Flags overrule the configuration. */
export function liveClustersOf(options: PlanOptions, configured: readonly ClusterEntry[]): Map<string, ClusterRef> {
  const { contexts = {}, snapshots = {}, maxAgeMs } = options;
  const refs = new Map<string, ClusterRef>();
  if (options.cluster === false) return refs;
  const byContext = (context: string): ClusterRef =>
    clusterRefOf({ ...options, context, maxAgeMs: undefined }, "required");
  const bySnapshot = (live: string): ClusterRef => clusterRefOf({ live, maxAgeMs }, "required");
  const namesOnlyCluster = "" in contexts || "" in snapshots;
  for (const { name, context, snapshot } of namesOnlyCluster ? [] : configured) {
    if (context) refs.set(name, byContext(context));
    if (snapshot) refs.set(name, bySnapshot(snapshot));
  }
  for (const [name, context] of Object.entries(contexts)) refs.set(name, byContext(context));
  for (const [name, snapshot] of Object.entries(snapshots)) refs.set(name, bySnapshot(snapshot));
  const hasSnapshot = [...refs.values()].some(({ live }) => live !== undefined);
  refuseIf(maxAgeMs !== undefined && !hasSnapshot, "--max-age limits the age of a snapshot, so it needs --live");
  return refs;
}
