import { SECOND_LOOK_MS } from "../commands/status/reread.js";
import { digString } from "../object/json.js";
import type { Examination } from "../status/examine.js";

interface Lap {
  /** Since when the suspicion has held, as far as is known. */
  readonly since: number;
  /** When it has outlasted the grace, in time during which the cluster could be seen. */
  readonly dueAt: number;
}

/** Times each suspicion from one examination to the next, which is truer than what managedFields tell. */
export class Stopwatch {
  private laps = new Map<string, Lap>();
  private hasStarted = false;
  private blindSince: number | undefined;

  constructor(private readonly graceMs: number) {}

  /** Time in which nothing can be seen proves nothing, so it does not count towards the grace. */
  setBlind(isBlind: boolean, now: number): void {
    const { blindSince } = this;
    this.blindSince = isBlind ? (blindSince ?? now) : undefined;
    if (isBlind || blindSince === undefined) return;
    for (const [key, { since, dueAt }] of this.laps)
      if (dueAt >= blindSince) this.laps.set(key, { since, dueAt: dueAt + now - Math.max(blindSince, since) });
  }

  /** Gives the examinations with the times that were seen, and which of their suspicions are findings. */
  time(
    examinations: readonly Examination[],
    now: number,
  ): { timed: Examination[]; due: Set<unknown>; nextDueAt: number } {
    const laps = new Map<string, Lap>();
    const due = new Set<unknown>();
    let nextDueAt = Infinity;
    const timed = examinations.map((examination) => {
      if (examination.suspicions.length === 0) return examination;
      const { key: object, object: live } = examination.subject.item;
      const suspicions = examination.suspicions.map((suspicion) => {
        const key = `${suspicion.rule} ${object} ${digString(live, "metadata", "uid")}`;
        const lap = this.laps.get(key) ?? this.start(suspicion.since, now);
        const seen = { ...suspicion, since: lap.since };
        laps.set(key, lap);
        if (lap.dueAt < (this.blindSince ?? now)) due.add(seen);
        else if (this.blindSince === undefined) nextDueAt = Math.min(nextDueAt, lap.dueAt);
        return seen;
      });
      return { ...examination, suspicions };
    });
    this.laps = laps;
    this.hasStarted = true;
    return { timed, due, nextDueAt };
  }

  /** Only what was there from the start has an age that was not seen. As in `status`, it gets a second look. */
  private start(recorded: number, now: number): Lap {
    const since = !this.hasStarted && Number.isFinite(recorded) ? Math.min(recorded, now) : now;
    return { since, dueAt: Math.max(since + this.graceMs, now + Math.min(SECOND_LOOK_MS, this.graceMs)) };
  }
}
