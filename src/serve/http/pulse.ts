import { type Ask, type Reply, text } from "./reply.js";

/** What is known of the computing side without waiting for it. */
export interface Pulse {
  /** The answer to `/healthz`. */
  health(): Reply;
  /** The answer to any request, once the computing side has been silent for too long. */
  silence(): Reply | undefined;
  stop(): void;
}

const BEAT_SECONDS = 5;
/** A step of a few seconds can take a minute in a Pod that is short of processor time, and a restart only repeats it. */
const SILENCE_SECONDS = 300;
const SILENT = text(503, `the thread that computes has not answered for ${SILENCE_SECONDS} s`);

/** It counts beats and reads no clock, so a process that was suspended does not wake up unhealthy. */
export function takePulse(ask: Ask): Pulse {
  let lastAnswer = text(200, "ok");
  let unansweredBeats = 0;

  async function beat(): Promise<void> {
    unansweredBeats++;
    if (unansweredBeats > 1) return;
    lastAnswer = await ask({ path: "/healthz" });
    unansweredBeats = 0;
  }
  const timer = setInterval(beat, BEAT_SECONDS * 1000);
  const silence = (): Reply | undefined => (unansweredBeats * BEAT_SECONDS > SILENCE_SECONDS ? SILENT : undefined);

  return { health: () => silence() ?? lastAnswer, silence, stop: () => clearInterval(timer) };
}
