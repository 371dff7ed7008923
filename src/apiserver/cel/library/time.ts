// Matches duration.go and timestamp.go in github.com/google/cel-go/common/types.

import { MILLISECOND, SECOND } from "../../../object/duration.js";
import { fail, type Types, unsupported } from "../value.js";
import { type Overload, overload } from "./overload.js";
import { duration, floorDivide, formatTimestamp, parseDuration, parseTimestamp, timestamp } from "./time-text.js";

const DAY_MILLIS = 86_400_000;
const CALENDAR: Record<string, (date: Date) => number> = {
  ".getFullYear": (date) => date.getUTCFullYear(),
  ".getMonth": (date) => date.getUTCMonth(),
  ".getDate": (date) => date.getUTCDate(),
  ".getDayOfMonth": (date) => date.getUTCDate() - 1,
  ".getDayOfWeek": (date) => date.getUTCDay(),
  ".getDayOfYear": (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MILLIS,
  ".getHours": (date) => date.getUTCHours(),
  ".getMinutes": (date) => date.getUTCMinutes(),
  ".getSeconds": (date) => date.getUTCSeconds(),
  ".getMilliseconds": (date) => date.getUTCMilliseconds(),
};
const SPANS = {
  ".getHours": 3600n * SECOND,
  ".getMinutes": 60n * SECOND,
  ".getSeconds": SECOND,
  ".getMilliseconds": MILLISECOND,
};

export const TIME: readonly Overload[] = [
  overload("duration", ["string"], (text) => parseDuration(text) ?? fail("type conversion error to duration")),
  overload("timestamp", ["string"], (text) => {
    const { nanos, offsetMinutes } = parseTimestamp(text) ?? fail("type conversion error to timestamp");
    return timestamp(nanos, offsetMinutes);
  }),
  overload("timestamp", ["int"], (seconds) => timestamp(seconds * SECOND)),
  overload("int", ["timestamp"], ({ nanos }) => floorDivide(nanos, SECOND)),
  overload("int", ["duration"], ({ nanos }) => nanos),
  overload("string", ["timestamp"], formatTimestamp),
  overload("string", ["duration"], ({ nanos }) => {
    const seconds = Number(nanos / SECOND) + Number(nanos % SECOND) / 1e9;
    return `${Math.abs(seconds) < 1e-6 ? seconds.toFixed(9).replace(/\.?0+$/, "") : seconds}s`;
  }),
  overload("_+_", ["duration", "duration"], (a, b) => duration(a.nanos + b.nanos)),
  overload("_-_", ["duration", "duration"], (a, b) => duration(a.nanos - b.nanos)),
  overload("_+_", ["timestamp", "duration"], (a, b) => timestamp(a.nanos + b.nanos, a.offsetMinutes)),
  overload("_+_", ["duration", "timestamp"], (a, b) => timestamp(a.nanos + b.nanos, b.offsetMinutes)),
  overload("_-_", ["timestamp", "duration"], (a, b) => timestamp(a.nanos - b.nanos, a.offsetMinutes)),
  overload("_-_", ["timestamp", "timestamp"], (a, b) => duration(a.nanos - b.nanos)),
  ...Object.entries(SPANS).map(([name, unit]) => overload(name, ["duration"], ({ nanos }) => nanos / unit)),
  ...Object.entries(CALENDAR).flatMap(([name, read]) => [
    overload(name, ["timestamp"], (time) => BigInt(read(wallClock(time, "UTC")))),
    overload(name, ["timestamp", "string"], (time, zone) => BigInt(read(wallClock(time, zone)))),
  ]),
];

function wallClock({ nanos }: Types["timestamp"], zone: string): Date {
  const [whole, sign, hours = 0, minutes = 0] = /^(?:UTC|([+-]?)(\d\d?):(\d\d))$/.exec(zone) ?? [];
  if (whole === undefined) return unsupported("it names a time zone, which the server looks up on its own machine");
  const offset = (Number(hours) * 60 + Number(minutes)) * (sign === "-" ? -60_000 : 60_000);
  return new Date(Number(floorDivide(nanos, MILLISECOND)) + offset);
}
