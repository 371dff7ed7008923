import { setTimeout as sleep } from "node:timers/promises";
import type { ApiClient } from "../../live/cluster/api-client.js";
import { listPages } from "../../live/cluster/list-pages.js";
import { whyUnread } from "../../live/cluster/read-failure.js";
import { RequestFailure } from "../../live/cluster/request-failure.js";
import { watchOnce } from "../../live/cluster/watch.js";
import type { JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";

/** What one watch covers. */
export interface WatchTarget {
  readonly resource: ApiResource;
  /** Undefined for all. */
  readonly namespace: string | undefined;
  readonly metadataOnly: boolean;
}

export interface WatchFailure {
  readonly reason: string;
  /** The server is there, and will not or cannot serve this kind. */
  readonly refused: boolean;
  readonly code: number | undefined;
  /** How many tries in a row were refused. */
  readonly refusals: number;
}

export interface WatchHandler {
  /** Starts a list. `finish` is called once the watch that follows it is open. */
  onList(): { add(object: JsonObject): void; finish(): void };
  onEvent(object: JsonObject, deleted: boolean): void;
  onFailure(failure: WatchFailure): void;
  isServerReachable(): boolean;
}

export interface Pace {
  /** A watch is renewed after between one and one and a half times this. */
  readonly watchSeconds: number;
  readonly heartbeatMs: number;
  /** The longest pause before a kind that was refused is asked for again. */
  readonly refusedMs: number;
}

interface Watch {
  readonly client: ApiClient;
  readonly target: WatchTarget;
  readonly handler: WatchHandler;
  readonly pace: Pace;
  readonly signal: AbortSignal;
}

/** One list, and the watch requests that go on from it. */
interface Attempt {
  readonly startedAt: number;
  verb: "list" | "watch";
  /** A watch stayed open for a while, so the failures before it no longer count. */
  wasStable: boolean;
}

/** Unauthorized, Gone and Too Many Requests say nothing about the kind. */
const PASSING_CODES = new Set([401, 410, 429]);
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const SHORTEST_WATCH_MS = 1000;

/** Lists and then watches until `signal` ends it. Any failure leads to a new list, which cannot miss a change. */
export async function follow(watch: Watch): Promise<void> {
  const { target, handler, pace, signal } = watch;
  let failures = 0;
  let refusals = 0;
  while (!signal.aborted) {
    const attempt: Attempt = { verb: "list", startedAt: performance.now(), wasStable: false };
    const error = await listAndWatch(watch, attempt).catch((thrown: unknown) => thrown);
    if (signal.aborted) return;
    if (attempt.wasStable) {
      failures = 0;
      refusals = 0;
    }
    const code = error instanceof RequestFailure ? error.code : undefined;
    const refused = isRefusal(code, attempt, watch);
    failures++;
    refusals = refused ? refusals + 1 : 0;
    const reason = whyUnread(error, attempt.verb, target.resource, target.namespace);
    handler.onFailure({ reason, refused, code, refusals });
    // A resourceVersion that has expired is routine.
    if (failures === 1 && code === 410) continue;
    await pause(backoffMs(failures, refused ? pace.refusedMs : LONGEST_PAUSE_MS), signal);
  }
}

/** Ends only by failing. It notes in `attempt` how far it came. */
async function listAndWatch({ client, target, handler, pace, signal }: Watch, attempt: Attempt): Promise<never> {
  const listing = handler.onList();
  let resourceVersion: string | undefined;
  for await (const page of listPages(client, target.resource, target)) {
    signal.throwIfAborted();
    resourceVersion ??= page.resourceVersion;
    for (const object of page.objects) listing.add(object);
  }

  attempt.verb = "watch";
  let hasOpened = false;
  function onOpen(): void {
    if (!hasOpened) listing.finish();
    hasOpened = true;
  }
  for (;;) {
    const began = performance.now();
    const hasLasted = (): boolean => performance.now() - began > SHORTEST_WATCH_MS;
    try {
      resourceVersion = await watchOnce(client, {
        ...target,
        resourceVersion: resourceVersion ?? "",
        seconds: Math.round(pace.watchSeconds * (1 + Math.random() / 2)),
        signal,
        onOpen,
        onEvent: handler.onEvent,
      });
    } finally {
      if (hasOpened && hasLasted()) attempt.wasStable = true;
    }
    // A server that ends each watch at once must not be asked in a tight loop.
    if (!hasLasted()) await pause(FIRST_PAUSE_MS, signal);
  }
}

function isRefusal(code: number | undefined, { verb, startedAt }: Attempt, { handler, pace }: Watch): boolean {
  if (code !== undefined) return !PASSING_CODES.has(code);
  // An aggregated API that hangs must not leave all else stale for ever. After three heartbeats, a dead server is known.
  const hasHung = verb === "list" && performance.now() - startedAt > 3 * pace.heartbeatMs;
  return hasHung && handler.isServerReachable();
}

function backoffMs(failures: number, longestMs: number): number {
  const jitter = 1 - Math.random() / 4;
  return Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), longestMs) * jitter;
}

/** Ends early, and without an error, when `signal` fires. */
function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}
