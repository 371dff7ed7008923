// Reads and writes durations and times as Go's time package does, and as ParseDuration in
// k8s.io/kube-openapi/pkg/validation/strfmt does.

import { HOUR, MILLISECOND, parseGoDuration, SECOND } from "../../../object/duration.js";
import { fitsFormat } from "../../validation/formats.js";
import { fail, int, type Types, unsupported } from "../value.js";

const WORDY_UNITS: readonly (readonly [RegExp, bigint])[] = [
  [/^(?:ns$|nano)/, 1n],
  [/^(?:[uµ]s$|micro)/, 1000n],
  [/^(?:ms$|milli)/, MILLISECOND],
  [/^(?:s$|sec)/, SECOND],
  [/^(?:m$|min)/, 60n * SECOND],
  [/^(?:hr?$|hour)/, HOUR],
  [/^(?:d$|day)/, 24n * HOUR],
  [/^(?:wk?$|week)/, 168n * HOUR],
];
const FIRST_SECOND = -62135596800n;
const LAST_SECOND = 253402300799n;

export function duration(nanos: bigint): Types["duration"] {
  return { type: "duration", nanos: int(nanos) };
}

export function timestamp(nanos: bigint, offsetMinutes = 0): Types["timestamp"] {
  const seconds = floorDivide(nanos, SECOND);
  if (seconds < FIRST_SECOND || seconds > LAST_SECOND) return fail("timestamp overflow");
  return { type: "timestamp", nanos, offsetMinutes };
}

export function floorDivide(amount: bigint, unit: bigint): bigint {
  return amount / unit - (amount % unit < 0n ? 1n : 0n);
}

/** Go's notation, such as `1h30m`. */
export function parseDuration(text: string): Types["duration"] | undefined {
  const nanos = parseGoDuration(text);
  return nanos === undefined ? undefined : duration(nanos);
}

/** A field of the format `duration` may also say `3 days`. */
export function parseSchemaDuration(text: string): Types["duration"] {
  const exact = parseDuration(text);
  if (exact) return exact;
  const terms = [...text.matchAll(/(?<!\d)(\d+)\s*([A-Za-zµ]+)/g)].flatMap(([, amount = "", word = ""]) =>
    WORDY_UNITS.filter(([unit]) => unit.test(word.toLowerCase())).map(([, nanos]) => BigInt(amount) * nanos),
  );
  if (terms.length === 0) return fail("invalid duration");
  const nanos = terms.reduce((sum, term) => sum + term);
  return nanos < 2n ** 63n ? duration(nanos) : unsupported("it reads a duration that overflows");
}

export function parseTimestamp(text: string): Types["timestamp"] | undefined {
  const syntax =
    /^(\d{4}-\d\d-\d\d)T((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d))$/;
  const [, date, time, fraction = "", sign, hours = 0, minutes = 0] = syntax.exec(text) ?? [];
  if (date === undefined || !fitsFormat(date, "date")) return undefined;
  const offsetMinutes = (Number(hours) * 60 + Number(minutes)) * (sign === "-" ? -1 : 1);
  const millis = Date.parse(`${date}T${time}Z`) - offsetMinutes * 60_000;
  const nanos = BigInt(millis) * MILLISECOND + BigInt(fraction.slice(0, 9).padEnd(9, "0"));
  return { type: "timestamp", nanos, offsetMinutes };
}

export function formatTimestamp({ nanos, offsetMinutes = 0 }: Types["timestamp"]): string {
  const seconds = floorDivide(nanos, SECOND);
  const clock = (millis: number): string => new Date(millis).toISOString();
  const fraction = `.${String(nanos - seconds * SECOND).padStart(9, "0")}`.replace(/\.?0+$/, "");
  const zone = (offsetMinutes < 0 ? "-" : "+") + clock(Math.abs(offsetMinutes) * 60_000).slice(11, 16);
  return clock((Number(seconds) + offsetMinutes * 60) * 1000).slice(0, 19) + fraction + (offsetMinutes ? zone : "Z");
}
