import { atRelease } from "../live/at-release.js";
import { type Forecast, Forecasts } from "../live/forecast.js";
import { type ClusterRef, openLiveSource } from "../live/open.js";
import { NoClusterError } from "../object/errors.js";
import type { LiveSource } from "../object/live-source.js";
import { memoized } from "../object/memoized.js";
import type { Checkout } from "../system/repository.js";
import type { Repository } from "../system/repository-url.js";
import type { Tree } from "../system/tree.js";

/** Opens each cluster, revision and repository once, when it is first needed. */
export interface Workspace {
  /** The release that every cluster is taken to be of, if one is given. */
  readonly kubeVersion?: string | undefined;
  /** Undefined where the unit has no cluster. */
  live(cluster: ClusterRef): Promise<LiveSource | undefined>;
  /** Opens the cluster, which then reads ahead. Absent where the cluster is the caller's own. */
  readonly expect?: ((cluster: ClusterRef, forecast: Forecast) => void) | undefined;
  /** The working directory's repository at one revision. */
  tree(revision: string): Promise<Tree>;
  checkout(repository: Repository): Promise<Checkout>;
  /** Releases the connections, and removes the temporary copies. */
  close(): Promise<void>;
}

export interface WorkspaceOptions {
  readonly kubeVersion?: string | undefined;
  readonly snapshotKey?: string | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
  /** Stands in for every cluster. Whoever gives it also closes it. */
  readonly openLive?: (() => Promise<LiveSource | undefined>) | undefined;
}

export function openWorkspace({ openLive, snapshotKey, onProgress, kubeVersion }: WorkspaceOptions = {}): Workspace {
  const clusters = new Opened<LiveSource | undefined>((source) => source?.close());
  const trees = new Opened<Tree>((tree) => tree.remove());
  const checkouts = new Opened<Checkout>((checkout) => checkout.remove());

  const forecasts = memoized((_cluster: string) => new Forecasts());

  function expect(cluster: ClusterRef, forecast: Forecast): void {
    // Whoever asks for the cluster meets the failure.
    clusters.once(cluster, openCluster).catch(() => {});
    forecasts(JSON.stringify(cluster)).add(forecast);
  }

  async function openCluster(cluster: ClusterRef): Promise<LiveSource | undefined> {
    const { live, maxAgeMs, connection, need } = cluster;
    if (need === "none") return undefined;
    try {
      const source = await openLiveSource({
        ...connection,
        live,
        maxAgeMs,
        snapshotKey,
        onProgress,
        isOneMoment: true,
        onConnecting: (expect) => forecasts(JSON.stringify(cluster)).sendTo(expect),
      });
      return atRelease(source, kubeVersion);
    } catch (error) {
      // Only a machine with no kubeconfig at all has no cluster. One that cannot be reached is an error.
      if (need === "optional" && error instanceof NoClusterError) return undefined;
      throw error;
    }
  }

  return {
    kubeVersion,
    live: (cluster) => openLive?.() ?? clusters.once(cluster, openCluster),
    expect: openLive ? undefined : expect,
    tree: (revision) => trees.once(revision, exportTree),
    checkout: (repository) => checkouts.once(repository, fetchCheckout),
    async close() {
      await Promise.all([clusters.close(), trees.close(), checkouts.close()]);
    },
  };
}

async function exportTree(revision: string): Promise<Tree> {
  const { openTree } = await import("../system/tree.js");
  return openTree(revision);
}

async function fetchCheckout(repository: Repository): Promise<Checkout> {
  const { checkOut } = await import("../system/repository.js");
  return checkOut(repository);
}

/** What has been opened, by the plain data that names it. */
class Opened<T> {
  private readonly byKey = new Map<string, Promise<T>>();

  constructor(private readonly release: (value: T) => void) {}

  once<Ref>(ref: Ref, open: (ref: Ref) => Promise<T>): Promise<T> {
    const key = JSON.stringify(ref);
    const opening = this.byKey.get(key) ?? open(ref);
    this.byKey.set(key, opening);
    return opening;
  }

  async close(): Promise<void> {
    const results = await Promise.allSettled(this.byKey.values());
    for (const result of results) if (result.status === "fulfilled") this.release(result.value);
  }
}
