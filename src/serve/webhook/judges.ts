import { Worker } from "node:worker_threads";
import { messageOf } from "../../object/errors.js";
import type { Judgement } from "./judge-thread.js";

export interface Judges {
  /** Never fails. When `signal` fires, the work is ended and the reason of the signal is why it is unchecked. */
  judge(reviewText: string, signal: AbortSignal): Promise<Judgement>;
  close(): Promise<void>;
}

interface Job {
  readonly reviewText: string;
  readonly finish: (judgement: Judgement) => void;
}

/** With two, one CRD that takes for ever does not hold up the others. */
const THREADS = 2;
const HEAP_MB = 384;

/** Threads that judge CRDs. A search cannot be interrupted from inside, so an overdue thread is ended and replaced. */
export function startJudges(): Judges {
  const threads = new Map<Worker, Job | undefined>();
  const waiting = new Set<Job>();

  function spawn(): Worker {
    const thread = new Worker(new URL("./judge-thread.js", import.meta.url), {
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    threads.set(thread, undefined);
    thread.on("message", (judgement: Judgement) => {
      if (!threads.has(thread)) return;
      threads.get(thread)?.finish(judgement);
      threads.set(thread, undefined);
      dispatch();
    });
    thread.on("error", (error: NodeJS.ErrnoException) =>
      end(thread, error.code === "ERR_WORKER_OUT_OF_MEMORY" ? `it takes more than ${HEAP_MB} MB` : messageOf(error)),
    );
    thread.on("exit", () => end(thread, "the check ended without a verdict"));
    return thread;
  }

  function end(thread: Worker, unchecked: string): Promise<unknown> {
    threads.get(thread)?.finish({ unchecked });
    threads.delete(thread);
    dispatch();
    return thread.terminate();
  }

  function threadOf(job: Job | undefined): Worker | undefined {
    return [...threads].find(([, current]) => current === job)?.[0];
  }

  function freeThread(): Worker | undefined {
    const idle = threadOf(undefined);
    if (idle) return idle;
    return threads.size < THREADS ? spawn() : undefined;
  }

  function dispatch(): void {
    for (const job of waiting) {
      const thread = freeThread();
      if (!thread) return;
      waiting.delete(job);
      threads.set(thread, job);
      thread.postMessage(job.reviewText);
    }
  }

  spawn();
  return {
    judge: (reviewText, signal) =>
      new Promise((finish) => {
        const job = { reviewText, finish };
        const abandon = (): void => {
          const unchecked = String(signal.reason);
          const thread = threadOf(job);
          waiting.delete(job);
          if (thread) void end(thread, unchecked);
          else finish({ unchecked });
        };
        if (signal.aborted) return abandon();
        signal.addEventListener("abort", abandon, { once: true });
        waiting.add(job);
        dispatch();
      }),
    async close() {
      const unchecked = "the webhook is shutting down";
      for (const { finish } of waiting) finish({ unchecked });
      waiting.clear();
      await Promise.all([...threads.keys()].map((thread) => end(thread, unchecked)));
    },
  };
}
