import type { Overdue } from "./overdue.js";

/** Runs one job whenever it is woken, and never twice at once. */
export interface Worker {
  /** Has the job run within about this long. Wakes that come before it starts are merged. */
  wake(withinMs?: number): void;
  /** Waits for a run that is under way. */
  stop(): Promise<void>;
}

interface Job {
  run(): Promise<void>;
  onError(error: unknown): void;
  /** How long to rest after a run that took this long. */
  restMs?(tookMs: number): number;
  /** For a job whose every wait has a limit, so that a run without an end is a fault of the process. */
  readonly overdue?: Overdue;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function createWorker(job: Job): Worker {
  let dueAt = Infinity;
  let restsUntil = 0;
  let timer: NodeJS.Timeout | undefined;
  let running: Promise<void> | undefined;
  let stopped = false;

  function schedule(): void {
    clearTimeout(timer);
    if (running || stopped || dueAt === Infinity) return;
    const waitMs = Math.max(dueAt, restsUntil) - performance.now();
    timer = setTimeout(start, Math.min(Math.max(waitMs, 0), LONGEST_TIMER_MS));
  }

  function start(): void {
    const began = performance.now();
    const ended = job.overdue?.begin();
    dueAt = Infinity;
    running = Promise.resolve()
      .then(job.run)
      .catch((error) => {
        if (!stopped) job.onError(error);
      })
      .then(() => {
        const now = performance.now();
        const restMs = job.restMs?.(now - began) ?? 0;
        restsUntil = now + restMs;
        running = undefined;
        ended?.();
        schedule();
      });
  }

  return {
    wake(withinMs = 0) {
      const wanted = performance.now() + withinMs;
      if (wanted >= dueAt) return;
      dueAt = wanted;
      schedule();
    },
    async stop() {
      stopped = true;
      clearTimeout(timer);
      await running;
    },
  };
}
