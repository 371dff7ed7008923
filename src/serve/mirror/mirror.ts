import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { CRD_KIND, kindKey } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import { builtinResource } from "../../schema/builtin/index.js";
import type { Log } from "../log.js";
import { createWorker } from "../worker.js";
import { type Catalog, readCatalog } from "./catalog.js";
import { Collection } from "./collection.js";
import type { Pace, Trouble } from "./follow.js";
import { startHeartbeat } from "./heartbeat.js";
import { openView, type View, type ViewOptions } from "./view.js";

/** The part of the cluster that its views have read, kept current. */
export interface Mirror {
  view(options: ViewOptions): View;
  catalog(): Catalog;
  /** Why the objects may be out of date, as a clause. */
  whyStale(): string | undefined;
  collections(): Collection[];
  close(): void;
}

export interface MirrorOptions {
  /** Without any, each kind has one watch for all namespaces, unless that is forbidden. */
  readonly namespaces: readonly string[];
  readonly pace?: Partial<Pace> | undefined;
  readonly log: Log;
  /** `whyStale` may have changed. */
  onFreshness(): void;
}

const PACE: Pace = { watchSeconds: 60, heartbeatMs: 10_000, refusedMs: 60_000 };
const REDISCOVERY_MS = 60_000;
/** Discovery follows a CRD after a moment, so it is read twice. */
const [SOON_MS, AGAIN_MS] = [200, 2000];

export async function openMirror(cluster: ClusterSource, options: MirrorOptions): Promise<Mirror> {
  const { namespaces, log, onFreshness } = options;
  const pace = { ...PACE, ...options.pace };
  const collections = new Map<string, Collection>();
  const views = new Set<ViewOptions>();
  let catalog = await readCatalog(cluster);
  let silence: string | undefined;
  let [looksAgain, closed] = [false, false];

  const rediscovery = createWorker({
    async run() {
      rediscovery.wake(looksAgain ? AGAIN_MS : REDISCOVERY_MS);
      looksAgain = false;
      const before = catalog;
      catalog = await readCatalog(cluster);
      if (catalog.signature === before.signature) return;
      log("info", "the served kinds have changed", { kinds: catalog.kinds.resources.length });
      for (const view of [...views]) view.onChange(undefined);
    },
    onError: () => rediscovery.wake(AGAIN_MS),
    restMs: (tookMs) => tookMs * 2,
  });
  function rediscover(): void {
    looksAgain = true;
    rediscovery.wake(SOON_MS);
  }

  function hear(why: string | undefined): void {
    if (closed) return;
    silence = why;
    // What was asked in the silence may never be answered, so its end is a reason to start afresh too.
    for (const collection of collections.values())
      if (why !== undefined || collection.state === "stale") collection.reconnect(why ?? collection.reason);
    if (why === undefined) rediscover();
    onFreshness();
  }

  function onState({ state, scope }: Collection, trouble: Trouble | undefined): void {
    if (trouble?.code === 404) rediscovery.wake(SOON_MS);
    else if (state === "unreadable")
      log("warn", "a kind is not checked", { kind: kindKey(scope.resource), reason: trouble?.reason ?? "" });
    onFreshness();
  }

  const clusterView = { cluster, pace, onState, isServerHeard: () => silence === undefined };
  function collectionOf(resource: ApiResource, wanted: string | undefined, metadataOnly: boolean): Collection {
    const namespace = resource.namespaced ? wanted : undefined;
    const key = `${resource.apiVersion} ${resource.kind} ${resource.plural} ${namespace ?? ""} ${metadataOnly}`;
    const collection = collections.get(key) ?? new Collection({ resource, namespace, metadataOnly }, clusterView);
    if (closed) collection.close();
    else collections.set(key, collection);
    return collection;
  }

  function view(viewOptions: ViewOptions): View {
    views.add(viewOptions);
    return openView(catalog, { collectionOf, byNamespace: namespaces.length > 0 }, viewOptions, () => {
      views.delete(viewOptions);
      for (const [key, collection] of collections) {
        if (collection.interests.size > 0) continue;
        collection.close();
        collections.delete(key);
        if (collection.state === "stale") onFreshness();
      }
    });
  }

  const crds = view({ listsWhole: false, onChange: rediscover });
  await crds.source.stream(builtinResource(CRD_KIND) as ApiResource, undefined, () => {}, { metadataOnly: true });
  rediscovery.wake(AGAIN_MS);
  const heartbeat = startHeartbeat(cluster.client, pace.heartbeatMs, hear);

  return {
    view,
    catalog: () => catalog,
    collections: () => [...collections.values()],
    whyStale() {
      const [first, ...others] = [...collections.values()].filter(({ state }) => state === "stale");
      const more = others.length > 0 ? ` (and ${others.length} more ${others.length > 1 ? "watches" : "watch"})` : "";
      return silence ?? (first && first.reason + more);
    },
    close() {
      closed = true;
      void rediscovery.stop();
      void heartbeat.stop();
      for (const collection of collections.values()) collection.close();
    },
  };
}
