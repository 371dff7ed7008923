import { slimmedForHealth } from "../commands/status/health.js";
import type { ConfiguredIgnoreRule } from "../diff/ignore.js";
import type { ClusterSource } from "../live/cluster/cluster-source.js";
import { messageOf } from "../object/errors.js";
import { describeLiveSource } from "../object/live-source.js";
import type { Commands } from "../status/rule.js";
import type { Unit } from "../tools/unit.js";
import { type Board, drawBoard, type Results } from "./board.js";
import { trackSource } from "./diff-tracker.js";
import type { DiscoverySettings } from "./discovery/find-owners.js";
import { OwnerTracker } from "./discovery/owner-tracker.js";
import type { Pace } from "./mirror/follow.js";
import { type Mirror, openMirror } from "./mirror/mirror.js";
import { logNews } from "./news.js";
import { Overdue } from "./overdue.js";
import type { State } from "./state/state.js";
import { trackStatus } from "./status-tracker.js";
import { Stopwatch } from "./stopwatch.js";
import type { Tracking } from "./tracking.js";
import { createWorker } from "./worker.js";

export interface WatcherOptions
  extends Pick<Tracking, "share" | "pollMs" | "remotePatienceMs" | "invocation" | "healthChecks" | "log" | "timed"> {
  readonly units: readonly Unit[];
  readonly discovery?: DiscoverySettings | undefined;
  readonly ignoreRules: readonly ConfiguredIgnoreRule[];
  readonly graceMs: number;
  readonly commands: Commands;
  readonly pace?: Partial<Pace> | undefined;
  readonly state: State | undefined;
  onBoard(board: Board): void;
}

export interface Watcher {
  readonly mirror: Mirror;
  whyWedged(): string | undefined;
  stop(): Promise<void>;
}

const LONGEST_REST_MS = 250;

/** Keeps every report current, and draws a new board whenever one of them, or their freshness, changes. */
export async function startWatcher(cluster: ClusterSource, options: WatcherOptions): Promise<Watcher> {
  const { share, log, ignoreRules, state } = options;
  let board: Board | undefined;
  let outage: Results["outage"];
  let onFreshness = (): void => {};
  const slim = options.healthChecks && slimmedForHealth;
  const mirror = await openMirror(cluster, { ...options, ...share, slim, onFreshness: () => onFreshness() });
  const overdue = new Overdue();
  const savedSources = new Map(state?.restored?.sources.map((source) => [source.name, source]));
  const tracking = { ...options, mirror, overdue, savedSources, onResult: () => drawing.wake() };
  const settings = { ignoreRules, includeCreated: true };
  const sources = options.units.map((unit) => ({ unit, tracker: trackSource(unit, settings, tracking) }));
  const owners = options.discovery && new OwnerTracker(options.discovery, cluster, settings, tracking);
  const stopwatch = new Stopwatch(options.graceMs, state?.restored?.timings);
  const status = trackStatus(stopwatch, options.commands, tracking);
  // A source that has left the configuration may come back. Discovered owners come and go, so theirs would pile up.
  const toSave = (): object => ({
    sources: [...sources.map(({ tracker }) => tracker.toSave()), ...(owners?.toSave() ?? savedSources.values())],
    timings: stopwatch.toSave(Date.now()),
  });

  onFreshness = () => {
    const reason = mirror.whyStale();
    if (reason === outage?.reason) return;
    if (reason === undefined) log("info", "the watches are current again");
    else if (!outage) log("warn", "the watches are out of date", { reason });
    outage = reason === undefined ? undefined : { since: outage?.since ?? Date.now(), reason };
    status.setStale(outage !== undefined);
    drawing.wake();
  };

  const drawing = createWorker({
    async run() {
      const results = sources.flatMap(({ unit, tracker }) => {
        const result = tracker.result();
        return result ? { ...result, unit } : [];
      });
      const statusResult = status.result();
      const discovered = owners ? owners.result() : [];
      if (!statusResult || !discovered || results.length < sources.length) return;
      results.push(...discovered);
      const before = board;
      const against = describeLiveSource(mirror.catalog().info);
      board = drawBoard({ sources: results, status: statusResult, ignoreRules, against, outage }, Date.now());
      options.onBoard(board);
      if (!before) log("info", "ready", { sources: results.length, watches: mirror.collections().length });
      logNews(before, board, log);
      state?.findings.save(toSave);
    },
    onError: (error) => log("error", "the reports could not be put together", { reason: messageOf(error) }),
    restMs: (tookMs) => Math.min(tookMs * 9, LONGEST_REST_MS),
  });

  return {
    mirror,
    whyWedged: () => overdue.reason(),
    async stop() {
      // First, since a recomputation that loses its watches finds nothing.
      if (board) state?.findings.save(toSave);
      await state?.findings.close();
      const stopped = [drawing, status, owners, ...sources.map(({ tracker }) => tracker)].map((one) => one?.stop());
      mirror.close();
      cluster.close();
      await Promise.all(stopped);
    },
  };
}
