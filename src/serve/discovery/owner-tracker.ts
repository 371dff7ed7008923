import { plainOwner } from "../../engine/plan/node.js";
import type { DiffSettings } from "../../engine/predict.js";
import { NO_CLUSTER } from "../../live/open.js";
import { messageOf } from "../../object/errors.js";
import type { LiveSource } from "../../object/live-source.js";
import type { Unit } from "../../tools/unit.js";
import type { Results } from "../board.js";
import { PATIENCE_MINUTES, type SourceTracker, trackSource } from "../diff-tracker.js";
import { tellingIfSlow } from "../slow-remote.js";
import type { Edition } from "../source-reader.js";
import type { SavedSource } from "../state/format.js";
import type { Tracker, Tracking } from "../tracking.js";
import { createWorker } from "../worker.js";
import { type DiscoverySettings, findOwners } from "./find-owners.js";
import { type OwnerReading, type OwnerReadings, readingsOf } from "./owner-readings.js";
import { openRevision, stampOfRevision } from "./revision.js";

/** Charts in a version range, other repositories and cluster Secrets change without a commit. */
const REFRESH_MS = 10 * 60_000;
const RETRY_MS = 60_000;

/** It stands for all owners while they cannot be found. */
const REPOSITORY: Unit = {
  name: "(repository)",
  cluster: NO_CLUSTER,
  namespace: undefined,
  sources: [],
  owner: plainOwner(),
  selection: { selector: "", exclude: [] },
  dependsOn: [],
};

interface TrackedOwner {
  reading: OwnerReading;
  readonly tracker: SourceTracker;
}

/** Keeps the owners of a repository current, and tracks each as a source. */
export class OwnerTracker implements Tracker<Results["sources"]> {
  private readonly ending = new AbortController();
  private readonly owners = new Map<string, TrackedOwner>();
  /** The last fetched commit that gave each edition. */
  private readonly commits = new WeakMap<Edition, string>();
  /** Undefined until the first discovery has ended. */
  private readings: OwnerReadings | undefined;
  private fault: string | undefined;
  /** The last discovery that succeeded, and when the next is due whatever the repository does. */
  private last: { readonly stamp: string; readonly dueAt: number } | undefined;
  private readonly polling = createWorker({
    run: () => this.poll(),
    onError: (error) => this.fail(messageOf(error)),
  });

  constructor(
    private readonly discovery: DiscoverySettings,
    private readonly live: LiveSource,
    private readonly settings: DiffSettings,
    private readonly tracking: Tracking,
  ) {
    this.polling.wake();
  }

  result(): Results["sources"] | undefined {
    const results = [...this.owners.values()].flatMap(({ reading, tracker }) => {
      const result = tracker.result();
      return result
        ? { ...result, unit: reading.unit, commit: result.edition && this.commits.get(result.edition) }
        : [];
    });
    if (!this.readings || results.length < this.owners.size) return undefined;
    if (this.fault === undefined) return results;
    return [{ unit: REPOSITORY, edition: undefined, findings: undefined, fault: this.fault }, ...results];
  }

  /** Until the owners have been found, any of the last run's may still be one. */
  toSave(): SavedSource[] {
    const unclaimed = this.owners.size === 0 ? this.tracking.savedSources.values() : [];
    return [...unclaimed, ...[...this.owners.values()].map(({ tracker }) => tracker.toSave())];
  }

  async stop(): Promise<void> {
    const stopped = [this.polling.stop(), ...[...this.owners.values()].map(({ tracker }) => tracker.stop())];
    this.ending.abort();
    await Promise.all(stopped);
  }

  private async poll(): Promise<void> {
    const slow = `finding its owners has taken more than ${PATIENCE_MINUTES} minutes`;
    const timer = setTimeout(() => this.fail(slow), PATIENCE_MINUTES * 60_000);
    try {
      const stamp = await this.waitForRemote(stampOfRevision(this.discovery.repository, this.ending.signal));
      if (stamp !== this.last?.stamp || Date.now() >= this.last.dueAt) await this.discover(stamp);
    } finally {
      clearTimeout(timer);
      this.polling.wake(this.tracking.pollMs);
    }
  }

  private async discover(stamp: string): Promise<void> {
    const { log } = this.tracking;
    const change = await this.waitForRemote(openRevision(this.discovery.repository, this.ending.signal));
    const { owners, warnings } = await findOwners(change, this.discovery, this.live).finally(change.close);
    const failed = owners.filter(({ failure }) => failure !== undefined).length;
    log("info", "found the owners", { owners: owners.length, failed, commit: change.commits.headCommit ?? "" });
    for (const warning of warnings) log("warn", "the owners may not be all", { reason: warning });
    this.last = { stamp, dueAt: Date.now() + (failed > 0 ? RETRY_MS : REFRESH_MS) };
    const readings = readingsOf(owners, this.readings ?? new Map());
    // A working directory may hold more than its commit.
    const commit = this.discovery.repository && change.commits.headCommit;
    for (const { edition, fault } of readings.values())
      if (commit && edition && fault === undefined) this.commits.set(edition, commit);
    this.publish(readings, undefined);
  }

  private waitForRemote<T>(exchange: Promise<T>): Promise<T> {
    if (!this.discovery.repository) return exchange;
    return tellingIfSlow(this.tracking.remotePatienceMs, (fault) => this.fail(fault))(exchange);
  }

  private fail(fault: string): void {
    if (fault !== this.fault) this.tracking.log("error", "the owners could not be found", { reason: fault });
    this.last = undefined;
    const stale = [...(this.readings ?? [])].map(
      ([key, reading]) => [key, { ...reading, fault: "its repository cannot be used" }] as const,
    );
    this.publish(new Map(stale), fault);
  }

  private publish(readings: OwnerReadings, fault: string | undefined): void {
    if (this.ending.signal.aborted) return;
    this.readings = readings;
    this.fault = fault;
    for (const [key, { tracker }] of this.owners) {
      if (readings.has(key)) continue;
      this.owners.delete(key);
      void tracker.stop();
    }
    for (const [key, reading] of readings) this.track(key, reading);
    this.tracking.onResult();
  }

  private track(key: string, reading: OwnerReading): void {
    const known = this.owners.get(key);
    if (known) {
      known.reading = reading;
      known.tracker.poll();
      return;
    }
    const reader = { read: async () => owner.reading, close() {} };
    const owner: TrackedOwner = { reading, tracker: trackSource(reading.unit, this.settings, this.tracking, reader) };
    this.owners.set(key, owner);
  }
}
