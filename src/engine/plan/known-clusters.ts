import { uniqueBy } from "../../object/collections.js";
import { KubedeltaError } from "../../object/errors.js";
import { type LiveSource, type Lookup, unreadable } from "../../object/live-source.js";
import type { KnownCluster } from "../../tools/discovery.js";
import { toolNamed } from "../../tools/registry.js";
import type { OwnerGraph } from "./graph.js";

export interface KnownClusters {
  readonly clusters: readonly KnownCluster[];
  /** Why those of the cluster Secrets are missing, as a clause. */
  readonly fault: string | undefined;
}

/** Adds the cluster Secrets of the cluster that Argo CD runs in. What the configuration states of a cluster wins. */
export async function withRegisteredClusters(
  configured: readonly KnownCluster[],
  inCluster: Promise<LiveSource | undefined> | undefined,
): Promise<KnownClusters> {
  const lookup = await registeredIn(inCluster);
  if (lookup?.state !== "found")
    return { clusters: configured, fault: lookup?.state === "unreadable" ? lookup.reason : undefined };
  const completed = configured.map(({ name, server, labels, annotations }) => {
    const registered = lookup.value.find((one) => one.name === name);
    return {
      name,
      server: server ?? registered?.server,
      labels: labels ?? registered?.labels,
      annotations: annotations ?? registered?.annotations,
    };
  });
  return { clusters: uniqueBy<KnownCluster>([...completed, ...lookup.value], ({ name }) => name), fault: undefined };
}

/** A cluster that the change leaves alone need not be reachable. */
async function registeredIn(
  opening: Promise<LiveSource | undefined> | undefined,
): Promise<Lookup<readonly KnownCluster[]> | undefined> {
  try {
    const source = await opening;
    return source && (await toolNamed("argocd").registeredClusters?.(source));
  } catch (error) {
    if (error instanceof KubedeltaError) return unreadable(error.message);
    throw error;
  }
}

export function warnOfUnknownClusters({ fault }: KnownClusters, { nodes }: OwnerGraph): string[] {
  if (fault === undefined || ![...nodes.values()].some(({ kind }) => kind === "ApplicationSet")) return [];
  return [`ApplicationSets may miss clusters, as Argo CD's cluster Secrets cannot be read: ${fault}.`];
}
