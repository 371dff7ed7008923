import type { LiveSource } from "../object/live-source.js";
import type { LiveFileOptions } from "../sources/live/open-live-file.js";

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

/**
 * The cluster, or the snapshot or plain list that `live` names. With `live`, no kubeconfig is read.
 * @throws KubedeltaError when the file is faulty, or the cluster cannot be reached or refuses the credentials.
 */
export async function openLiveSource(
  options: ConnectionOptions & LiveFileOptions & { readonly live?: string | undefined },
): Promise<LiveSource> {
  if (options.live !== undefined) {
    const { openLiveFile } = await import("../sources/live/open-live-file.js");
    return openLiveFile(options.live, options);
  }
  const { openCluster } = await import("../cluster/cluster-source.js");
  return openCluster(options);
}
