import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 250;

/** Repeats an attempt for as long as it fails with an error that `mayPass`, up to a time limit. */
export async function retrying<T>(
  limitMs: number,
  attempt: () => Promise<T>,
  mayPass: (error: unknown) => boolean = () => true,
): Promise<T> {
  const deadline = Date.now() + limitMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error) || Date.now() > deadline) throw error;
    }
    await sleep(POLL_MS);
  }
}
