import type { Registry } from "prom-client";
import { isFoundation } from "../../diff/select.js";
import { groupBy } from "../../object/collections.js";
import { messageOf } from "../../object/errors.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import type { ResourceDiff } from "../../report/diff-report.js";
import type { Healing } from "../../report/healing.js";
import type { Log } from "../log.js";
import { attempt, type Result, type SourceForSync } from "./attempt.js";
import { History, type Outcome } from "./history.js";
import { heldOf, Journal, type JournalFile } from "./journal.js";
import type { Lease } from "./lease.js";
import { healMetrics } from "./metrics.js";
import { rateLimit } from "./rate-limit.js";

export interface HealSource {
  readonly name: string;
  /** Its latest revision cannot be read, or a watch behind it is down. */
  readonly stale: boolean;
  /** The entries of the objects that it holds. */
  readonly resources: readonly ResourceDiff[];
  readonly options: SourceForSync;
}

export interface HealerSetting {
  readonly sources: () => readonly HealSource[];
  readonly perMinute: number;
  readonly compete: (onAcquired: () => void) => Lease;
  readonly file?: JournalFile | undefined;
  readonly registry: Registry;
  readonly log: Log;
}

export interface Healer {
  /** To be called when the diff, or its staleness, may have changed. */
  wake(): void;
  report(): Healing;
  /** Lets the write that is under way end, and releases the lease. */
  close(): Promise<void>;
}

interface Drift {
  readonly source: HealSource;
  readonly entry: ResourceDiff;
  /** Another source holds the object too, and would undo a write. */
  readonly shared: boolean;
}

/** Each run reads its whole source, so drift that comes in a burst is gathered. */
const BETWEEN_RUNS_MS = 1000;
const LOGGED_PATHS = 10;
const SUCCESS_MESSAGES: Partial<Record<Outcome, string>> = { done: "healed", requested: "asked the owner to heal" };

export function startHealer({ sources, perMinute, compete, file, registry, log }: HealerSetting): Healer {
  const history = new History();
  const limit = rateLimit(perMinute);
  const journal = new Journal(file, log);
  const lease = compete(() => {
    journal.catchUp();
    wakeAt(0);
  });
  const metrics = healMetrics(registry, {
    leads: () => lease.term() !== undefined,
    pauses: () => ({
      lease: !lease.term() && lease.problem() !== undefined,
      stale: sources().some(({ stale }) => stale),
    }),
    held: () => report().held,
  });
  let timer: NodeJS.Timeout | undefined;
  let running: Promise<void> | undefined;
  let restUntil = 0;

  function wakeAt(time: number): void {
    clearTimeout(timer);
    if (running || time === Number.POSITIVE_INFINITY) return;
    const waitMs = Math.max(time, restUntil) - performance.now();
    timer = setTimeout(look, Math.max(waitMs, 0)).unref();
  }

  function look(): void {
    const term = lease.term();
    if (!term) return;
    const now = performance.now();
    const all = sources();
    for (const { entry, writes, pauseMs } of history.observe(all.flatMap(driftOf), now)) {
      const fields = { ...describe(entry), writes, pauseSeconds: pauseMs / 1000 };
      log("warn", "healing backs off, because its writes keep being undone", fields);
    }
    const drift = freshDrift(all);
    for (const { source, entry } of drift.filter(({ shared, entry }) => shared && !history.holdOf(entry)))
      record({ entry, outcome: "blocked", reason: "it belongs to more than one source" }, source.name);
    const waiting = drift
      .filter(({ shared }) => !shared)
      .sort((a, b) => history.dueAt(a.entry) - history.dueAt(b.entry));
    const [first] = waiting;
    const dueAt = first ? Math.max(history.dueAt(first.entry), limit.opensAt(now)) : Number.POSITIVE_INFINITY;
    if (first && dueAt <= now) startRun(first.source, batchWith(first, waiting, now), term);
    else wakeAt(dueAt);
  }

  /** What may be healed in one run with `first`: the due objects of its source, Namespaces and CRDs leading. */
  function batchWith(first: Drift, waiting: readonly Drift[], now: number): ResourceDiff[] {
    if (goesAlone(first.entry)) return [first.entry];
    return waiting
      .filter(({ source }) => source === first.source)
      .map(({ entry }) => entry)
      .filter((entry) => history.dueAt(entry) <= now && !goesAlone(entry))
      .sort((a, b) => Number(isFoundation(b)) - Number(isFoundation(a)))
      .slice(0, limit.room(now));
  }

  /** A blocker stops a whole run, and so does a Namespace or CRD that fails. Neither may starve the others. */
  function goesAlone(entry: ResourceDiff): boolean {
    const hold = history.holdOf(entry);
    return hold === "blocked" || (hold === "failed" && isFoundation(entry));
  }

  function startRun(source: HealSource, entries: ResourceDiff[], term: AbortSignal): void {
    running = heal(source, entries, term)
      .catch((error) => log("error", "healing failed", { reason: messageOf(error) }))
      .then(() => {
        running = undefined;
        restUntil = performance.now() + BETWEEN_RUNS_MS;
        wakeAt(0);
      });
  }

  async function heal({ name, options }: HealSource, entries: ResourceDiff[], term: AbortSignal): Promise<void> {
    const mayWrite = (): boolean => lease.term() === term && sources().some((one) => one.name === name && !one.stale);
    for (const result of await attempt(options, entries, term, mayWrite)) record(result, name);
  }

  function record({ entry, outcome, reason }: Result, source: string): void {
    const now = performance.now();
    history.record(entry, outcome, now, reason);
    journal.add({ entry, outcome }, source);
    if (!outcome) return;
    if (outcome !== "left" && outcome !== "blocked") limit.spend(now);
    metrics.attempts.inc({ outcome });
    const message = SUCCESS_MESSAGES[outcome] ?? "not healed";
    log(reason ? "warn" : "info", message, { source, ...describe(entry), outcome, ...(reason && { reason }) });
  }

  function report(): Healing {
    if (!lease.term()) return { paused: [whyNotLeading(lease)], held: [], history: journal.writes };
    const all = sources();
    const isLimited = limit.room(performance.now()) <= 0;
    const paused = all
      .filter(({ stale }) => stale)
      .map(({ name }) => `What is known of the source ${name} is out of date, so its objects are not healed.`);
    const held = all.flatMap((source) =>
      source.stale ? [] : driftOf(source).flatMap((entry) => heldOf(entry, source.name, history, isLimited) ?? []),
    );
    return { paused, held, history: journal.writes };
  }

  return {
    report,
    wake: () => wakeAt(0),
    close: () => lease.release(Promise.resolve(running).then(() => journal.close())),
  };
}

function whyNotLeading(lease: Lease): string {
  const problem = lease.problem();
  if (problem !== undefined) return `The Lease cannot be used: ${problem.replace(/\.$/, "")}.`;
  return "This replica does not hold the Lease. The one that does heals, and has the history.";
}

/** Never what would delete something. */
function driftOf({ resources }: HealSource): ResourceDiff[] {
  return resources.filter(({ action }) => action === "create" || action === "update");
}

/** The drift of the sources that are not stale. */
function freshDrift(sources: readonly HealSource[]): Drift[] {
  const drifted = sources.flatMap((source) =>
    source.stale ? [] : driftOf(source).map((entry) => ({ source, entry })),
  );
  if (drifted.length === 0) return [];
  const claims = groupBy(
    sources.flatMap(({ resources }) => resources),
    objectKey,
  );
  return drifted.map((drift) => ({ ...drift, shared: claims.get(objectKey(drift.entry))?.length !== 1 }));
}

/** Paths and managers, and never a value. */
function describe(entry: ResourceDiff): JsonObject {
  return {
    object: describeRef(entry),
    action: entry.action,
    paths: entry.changes.slice(0, LOGGED_PATHS).map(({ path }) => path),
    writers: [...new Set(entry.changes.flatMap(({ drift }) => drift?.manager ?? []))],
  };
}
