import { setTimeout as sleep } from "node:timers/promises";
import type { ApiClient } from "../../live/cluster/api-client.js";
import { listPages } from "../../live/cluster/list-pages.js";
import { whyUnread } from "../../live/cluster/read-failure.js";
import { failedWith, RequestFailure } from "../../live/cluster/request-failure.js";
import { watchOnce } from "../../live/cluster/watch.js";
import type { JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";

/** What one watch covers. */
export interface Scope {
  readonly resource: ApiResource;
  /** Undefined for all. */
  readonly namespace: string | undefined;
  readonly metadataOnly: boolean;
}

export interface Trouble {
  readonly reason: string;
  /** The server is there, and will not or cannot serve this kind. */
  readonly refused: boolean;
  readonly code: number | undefined;
  /** How many tries in a row were refused. */
  readonly refusals: number;
}

export interface Follower {
  /** Starts a list. `finish` is called once the watch that follows it is open. */
  onList(): { add(object: JsonObject): void; finish(): void };
  onEvent(object: JsonObject, deleted: boolean): void;
  onTrouble(trouble: Trouble): void;
  isServerHeard(): boolean;
}

export interface Pace {
  /** A watch is renewed after between one and one and a half times this. */
  readonly watchSeconds: number;
  readonly heartbeatMs: number;
  /** The longest pause before a kind that was refused is asked for again. */
  readonly refusedMs: number;
}

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const SHORTEST_WATCH_MS = 1000;

/** Lists and then watches until `signal` ends it. Any failure leads to a new list, which cannot miss a change. */
export async function follow(
  client: ApiClient,
  scope: Scope,
  follower: Follower,
  pace: Pace,
  signal: AbortSignal,
): Promise<void> {
  const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});
  let [failures, refusals] = [0, 0];
  while (!signal.aborted) {
    let verb: "list" | "watch" = "list";
    const askedAt = performance.now();
    try {
      let listing: ReturnType<Follower["onList"]> | undefined = follower.onList();
      let resourceVersion: string | undefined;
      for await (const page of listPages(client, scope.resource, scope)) {
        signal.throwIfAborted();
        resourceVersion ??= page.resourceVersion;
        for (const object of page.objects) listing.add(object);
      }
      verb = "watch";
      for (;;) {
        const began = performance.now();
        try {
          resourceVersion = await watchOnce(client, {
            ...scope,
            resourceVersion: resourceVersion ?? "",
            seconds: Math.round(pace.watchSeconds * (1 + Math.random() / 2)),
            signal,
            onOpen() {
              listing?.finish();
              listing = undefined;
            },
            onEvent: follower.onEvent,
          });
        } finally {
          if (!listing && performance.now() - began > SHORTEST_WATCH_MS) [failures, refusals] = [0, 0];
        }
        // A server that ends each watch at once must not be asked in a tight loop.
        if (performance.now() - began < SHORTEST_WATCH_MS) await pause(FIRST_PAUSE_MS);
      }
    } catch (error) {
      if (signal.aborted) return;
      const code = error instanceof RequestFailure ? error.code : undefined;
      // An aggregated API that hangs must not leave all else stale for ever. The heartbeat has had time to tell.
      const hangs = verb === "list" && performance.now() - askedAt > 3 * pace.heartbeatMs && follower.isServerHeard();
      const refused = code === undefined ? hangs : ![401, 410, 429].includes(code);
      refusals = refused ? refusals + 1 : 0;
      follower.onTrouble({ reason: whyUnread(error, verb, scope.resource, scope.namespace), refused, code, refusals });
      if (failures++ === 0 && failedWith(error, 410)) continue;
      const longest = refused ? pace.refusedMs : LONGEST_PAUSE_MS;
      await pause(Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), longest) * (1 - Math.random() / 4));
    }
  }
}
