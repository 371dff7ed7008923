import { refuseIf } from "../object/errors.js";
import type { LiveSource } from "../object/live-source.js";
import type { MomentOptions } from "./forecast.js";
import type { LiveFileOptions } from "./snapshot/open-live-file.js";
import { requireFresh } from "./snapshot/snapshot-age.js";

/** How to reach a cluster. The names are those of kubectl's flags. */
export interface ConnectionOptions {
  /** Without it: the files in `KUBECONFIG`, else `~/.kube/config`, else the Pod's service account. */
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  /** The user to impersonate. */
  readonly as?: string | undefined;
  readonly asGroups?: readonly string[] | undefined;
  /** The limit for one request; 0 for none. Without it, a request ends after 30 s of silence. */
  readonly requestTimeoutMs?: number | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
}

/** How to read a file that stands in for the cluster. */
export interface LiveOptions {
  /** A snapshot or `kubectl get` output that stands in for the cluster. */
  readonly live?: string | undefined;
  /** Refuses a snapshot that is older, and a plain list, which has no time. */
  readonly maxAgeMs?: number | undefined;
  /** The key of a snapshot's digests. Without it, `KUBEDELTA_SNAPSHOT_KEY`. */
  readonly snapshotKey?: string | undefined;
}

/** What says how to reach a cluster, as plain data. */
export type Connection = Omit<ConnectionOptions, "onProgress">;

/** A cluster, or the file that stands in for it. It is plain data, and equal for the same cluster. */
export interface ClusterRef extends Pick<LiveOptions, "live" | "maxAgeMs"> {
  readonly connection: Connection;
  /** `optional`: a machine without a kubeconfig has none. `none`: none is opened. */
  readonly need: "required" | "optional" | "none";
}

export const NO_CLUSTER: ClusterRef = { connection: {}, need: "none" };

export function clusterRefOf(options: ConnectionOptions & LiveOptions, need: ClusterRef["need"]): ClusterRef {
  const { kubeconfig, context, as, asGroups, requestTimeoutMs, live, maxAgeMs } = options;
  return { connection: { kubeconfig, context, as, asGroups, requestTimeoutMs }, live, maxAgeMs, need };
}

/** @throws KubedeltaError for a limit that would check nothing. */
export function checkLiveOptions({ live, maxAgeMs }: LiveOptions): void {
  if (maxAgeMs === undefined) return;
  refuseIf(!(maxAgeMs > 0), "--max-age must be more than zero");
  refuseIf(live === undefined, "--max-age limits the age of a snapshot, so it needs --live");
}

/**
 * The cluster, or the snapshot or plain list that `live` names. With `live`, no kubeconfig is read.
 * @throws KubedeltaError when the file is faulty or too old, or the cluster cannot be reached or refuses the credentials.
 */
export async function openLiveSource(
  options: ConnectionOptions & LiveFileOptions & LiveOptions & MomentOptions,
): Promise<LiveSource> {
  if (options.live === undefined) {
    const { openCluster } = await import("./cluster/cluster-source.js");
    return openCluster(options);
  }
  const { openLiveFile } = await import("./snapshot/open-live-file.js");
  const source = await openLiveFile(options.live, options);
  try {
    if (options.maxAgeMs !== undefined) requireFresh(source.info, options.maxAgeMs, Date.now());
    return source;
  } catch (error) {
    source.close();
    throw error;
  }
}
