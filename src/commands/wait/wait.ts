import { setTimeout as sleep } from "node:timers/promises";
import { isForbidden } from "../../live/cluster/read-failure.js";
import { refuseIf } from "../../object/errors.js";
import { objectKey } from "../../object/identity.js";
import { type AwaitedObject, isAwaited, type Unchecked, type WaitResult } from "../../report/status-report.js";
import { WORST_FIRST } from "../../status/health/verdict.js";
import type { Sighting } from "./sighting.js";

const DEFAULT_TIMEOUT_MS = 300_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 2000;
/** How long a cause that may be mended must last to end the wait. A kubelet tries again after about 10 seconds. */
const PERSISTENCE_MS = 15_000;

export interface WaitOptions {
  /** Five minutes by default. With 0, it looks once. */
  readonly timeoutMs?: number | undefined;
  /** Called after each look that does not end the wait. */
  readonly onWaiting?: ((look: Look) => void) | undefined;
}

/** What one reading of the cluster shows. */
export type Look = Pick<WaitResult, "objects" | "unchecked">;

export interface Sightings extends Look {
  readonly objects: readonly Sighting[];
}

export function checkWaitOptions({ timeoutMs = 0 }: WaitOptions = {}): void {
  refuseIf(!(timeoutMs >= 0), "the timeout must not be negative");
}

/** Looks again and again, until nothing is left to wait for, something cannot recover, or the time is up. */
export async function waitForHealth(
  lookAt: (started: number) => Promise<Sightings>,
  { timeoutMs = DEFAULT_TIMEOUT_MS, onWaiting }: WaitOptions,
  signal?: AbortSignal,
): Promise<WaitResult> {
  const started = Date.now();
  let hopelessSince = new Map<string, number>();
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const { objects, unchecked } = await lookAt(started);
    const now = Date.now();
    const elapsed = now - started;
    const isTimeUp = elapsed >= timeoutMs;
    const hopeless = objects.filter(({ cannotRecover }) => cannotRecover).map(objectKey);
    hopelessSince = new Map(hopeless.map((key) => [key, hopelessSince.get(key) ?? now]));
    const hasPersisted = (object: Sighting): boolean =>
      isTimeUp || now - (hopelessSince.get(objectKey(object)) ?? now) >= PERSISTENCE_MS;
    const judged = objects.map((object) => awaitedOf(object, hasPersisted));
    const look = { objects: judged.sort((a, b) => rankOf(a) - rankOf(b)), unchecked };
    const end = (outcome: WaitResult["outcome"]): WaitResult => ({
      outcome,
      waitedSeconds: Math.round((Date.now() - started) / 1000),
      ...look,
    });
    const outcome = outcomeOf(look);
    if (outcome) return end(outcome);
    if (isTimeUp) return end("timed-out");
    onWaiting?.(look);
    // It rejects only when the signal aborts.
    await sleep(Math.min(pause, timeoutMs - elapsed), undefined, { signal }).catch(() => {});
    if (signal?.aborted) return end("interrupted");
  }
}

function awaitedOf(sighting: Sighting, hasPersisted: (sighting: Sighting) => boolean): AwaitedObject {
  const { cannotRecover, mayBeMended, ...object } = sighting;
  const isFailure = cannotRecover && (!mayBeMended || hasPersisted(sighting));
  return isFailure ? { ...object, cannotRecover } : object;
}

function outcomeOf({ objects, unchecked }: Look): WaitResult["outcome"] | undefined {
  if (objects.some(({ cannotRecover }) => cannotRecover)) return "failed";
  if (objects.some(isAwaited) || unchecked.some(mayBecomeReadable)) return undefined;
  const isAllJudged = objects.length > 0 && unchecked.length === 0;
  return isAllJudged && objects.every(({ health }) => health === "healthy") ? "healthy" : "settled";
}

function mayBecomeReadable({ reason }: Unchecked): boolean {
  return !isForbidden(reason);
}

function rankOf({ health, cannotRecover }: AwaitedObject): number {
  return cannotRecover ? -1 : WORST_FIRST.indexOf(health);
}
