export interface RateLimit {
  /** How many writes may be made now. */
  room(now: number): number;
  /** When there is room for one. */
  opensAt(now: number): number;
  spend(now: number): void;
}

const MINUTE_MS = 60_000;

/** At most `perMinute` writes in any minute. Times are milliseconds on a monotonic clock. */
export function rateLimit(perMinute: number): RateLimit {
  let spent: number[] = [];
  function room(now: number): number {
    spent = spent.filter((at) => at > now - MINUTE_MS);
    return perMinute - spent.length;
  }
  return {
    room,
    opensAt: (now) => (room(now) > 0 ? now : (spent[0] ?? now) + MINUTE_MS),
    spend: (now) => void spent.push(now),
  };
}
