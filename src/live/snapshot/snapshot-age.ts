import { KubedeltaError } from "../../object/errors.js";
import type { LiveSourceInfo } from "../../object/live-source.js";

/** How far the clock of the machine that took a snapshot may be ahead of ours. */
const CLOCK_SKEW_MS = 300_000;
const SECONDS_IN = { d: 86_400, h: 3600, m: 60, s: 1 };

/** @throws KubedeltaError unless the file shows that it is at most `maxAgeMs` old. */
export function requireFresh({ name, capturedAt }: LiveSourceInfo, maxAgeMs: number, now: number): void {
  // A file's own time is that of its last copy or checkout, so it proves nothing.
  if (capturedAt === undefined) {
    throw new KubedeltaError(
      `--max-age cannot be checked: ${name} is a plain list, which does not say when it was taken. Use kubedelta snapshot`,
    );
  }
  const age = now - Date.parse(capturedAt);
  if (Number.isNaN(age)) throw new KubedeltaError(`--max-age cannot be checked: the capturedAt of ${name} is no time`);
  if (age < -CLOCK_SKEW_MS)
    throw new KubedeltaError(`--max-age cannot be checked: ${name} is dated ${capturedAt}, which is in the future`);
  if (age > maxAgeMs) {
    throw new KubedeltaError(
      `${name} is ${durationText(age)} old (taken ${capturedAt}), and --max-age is ${durationText(maxAgeMs)}: take a new snapshot`,
    );
  }
}

/** Such as `2d3h5s`, which `--max-age` takes too. */
function durationText(milliseconds: number): string {
  let rest = Math.ceil(milliseconds / 1000);
  let text = "";
  for (const [unit, seconds] of Object.entries(SECONDS_IN)) {
    if (rest >= seconds) text += `${Math.floor(rest / seconds)}${unit}`;
    rest %= seconds;
  }
  return text;
}
