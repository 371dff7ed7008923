import { SECOND_LOOK_MS } from "../commands/status/reread.js";
import { digString } from "../object/json.js";
import { timeText } from "../status/diagnose.js";
import type { Examination } from "../status/examine.js";
import type { SavedTiming } from "./state/format.js";

interface Timing {
  /** Since when the suspicion has held, as far as is known. */
  readonly since: number;
  /** When it has outlasted the grace, in time during which the cluster could be seen. */
  readonly dueAt: number;
}

/** Times each suspicion from one examination to the next, which is truer than what managedFields tell. */
export class Stopwatch {
  private timings = new Map<string, Timing>();
  private hasStarted = false;
  private staleSince: number | undefined;

  /** `saved` is from the last run, and counts for the first examination. */
  constructor(
    readonly graceMs: number,
    private readonly saved: Readonly<Record<string, SavedTiming>> = {},
  ) {}

  toSave(now: number): Readonly<Record<string, SavedTiming>> {
    if (!this.hasStarted) return this.saved;
    const timings: Record<string, SavedTiming> = {};
    for (const [key, { since, dueAt }] of this.timings) {
      if (!Number.isFinite(since)) continue;
      const graceLeftMs = Math.max(dueAt - Math.max(this.staleSince ?? now, since), 0);
      timings[key] = { since: timeText(since), graceSeenMs: this.graceMs - graceLeftMs };
    }
    return timings;
  }

  /** Time in which nothing can be seen proves nothing, so it does not count towards the grace. */
  setStale(isStale: boolean, now: number): void {
    const { staleSince } = this;
    this.staleSince = isStale ? (staleSince ?? now) : undefined;
    if (isStale || staleSince === undefined) return;
    for (const [key, { since, dueAt }] of this.timings) {
      if (dueAt < staleSince) continue;
      const unseenMs = now - Math.max(staleSince, since);
      this.timings.set(key, { since, dueAt: dueAt + unseenMs });
    }
  }

  /** Gives the examinations with the times that were seen, and which of their suspicions are findings. */
  time(
    examinations: readonly Examination[],
    now: number,
  ): { timed: Examination[]; due: Set<unknown>; nextDueAt: number } {
    const timings = new Map<string, Timing>();
    const due = new Set<unknown>();
    let nextDueAt = Infinity;
    const timed = examinations.map((examination) => {
      if (examination.suspicions.length === 0) return examination;
      const { key: object, object: live } = examination.subject.item;
      const suspicions = examination.suspicions.map((suspicion) => {
        const key = `${suspicion.rule} ${object} ${digString(live, "metadata", "uid")}`;
        const known = this.timings.get(key) ?? this.resume(key, now);
        const timing = suspicion.isDated
          ? this.dated(known, suspicion.since, now)
          : (known ?? this.start(suspicion.since, now));
        const seen = { ...suspicion, since: timing.since };
        timings.set(key, timing);
        if (timing.dueAt < (this.staleSince ?? now)) due.add(seen);
        else if (this.staleSince === undefined) nextDueAt = Math.min(nextDueAt, timing.dueAt);
        return seen;
      });
      return { ...examination, suspicions };
    });
    this.timings = timings;
    this.hasStarted = true;
    return { timed, due, nextDueAt };
  }

  /** The time between two runs was not seen either. */
  private resume(key: string, now: number): Timing | undefined {
    const saved = this.hasStarted ? undefined : this.saved[key];
    if (!saved) return undefined;
    const graceLeftMs = Math.max(this.graceMs - saved.graceSeenMs, Math.min(SECOND_LOOK_MS, this.graceMs));
    return { since: Math.min(Date.parse(saved.since), now), dueAt: now + graceLeftMs };
  }

  /** The recorded age counts, as the suspicion may have passed from one pod to the next. */
  private dated(known: Timing | undefined, since: number, now: number): Timing {
    if (known?.since === since) return known;
    const secondLook = Math.min(known?.dueAt ?? Infinity, now + Math.min(SECOND_LOOK_MS, this.graceMs));
    return { since, dueAt: Math.max(since + this.graceMs, secondLook) };
  }

  /** Only what was there from the start has an age that was not seen. As in `status`, it gets a second look. */
  private start(recorded: number, now: number): Timing {
    const since = !this.hasStarted && Number.isFinite(recorded) ? Math.min(recorded, now) : now;
    return { since, dueAt: Math.max(since + this.graceMs, now + Math.min(SECOND_LOOK_MS, this.graceMs)) };
  }
}
