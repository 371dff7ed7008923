// The five-field schedules of robfig/cron, which Argo CD uses for sync windows. Times are milliseconds, read as UTC.

interface Field {
  readonly values: ReadonlySet<number>;
  /** It holds a `*` or `?` without a step. */
  readonly isWildcard: boolean;
}

interface Bounds {
  readonly min: number;
  readonly max: number;
  /** From `min` on. */
  readonly names?: readonly string[];
}

export type Schedule = Readonly<Record<"minute" | "hour" | "day" | "month" | "weekday", Field>>;

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const BOUNDS: readonly Bounds[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: MONTHS },
  { min: 0, max: 6, names: WEEKDAYS },
];
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const YEARS_SEARCHED = 5;

export function parseSchedule(text: string): Schedule | undefined {
  const columns = text.trim().split(/\s+/);
  if (columns.length !== BOUNDS.length) return undefined;
  const [minute, hour, day, month, weekday] = BOUNDS.map((bounds, index) => parseField(columns[index] ?? "", bounds));
  if (!minute || !hour || !day || !month || !weekday) return undefined;
  return { minute, hour, day, month, weekday };
}

function parseField(text: string, bounds: Bounds): Field | undefined {
  const values = new Set<number>();
  let isWildcard = false;
  for (const term of text.split(",").filter(Boolean)) {
    const range = parseRange(term, bounds);
    if (!range) return undefined;
    for (let value = range.from; value <= range.to; value += range.step) values.add(value);
    isWildcard ||= /^[*?]/.test(term) && range.step === 1;
  }
  return { values, isWildcard };
}

function parseRange(term: string, bounds: Bounds): { from: number; to: number; step: number } | undefined {
  const [matched, first, last, stepText] = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(term) ?? [];
  const step = Number(stepText ?? 1);
  if (!matched || step === 0) return undefined;
  if (first === undefined) return { from: bounds.min, to: bounds.max, step };
  const from = numberOf(first, bounds);
  // `5/10` goes on to the end.
  const impliedEnd = stepText === undefined ? from : bounds.max;
  const to = last === undefined ? impliedEnd : numberOf(last, bounds);
  return bounds.min <= from && from <= to && to <= bounds.max ? { from, to, step } : undefined;
}

function numberOf(word: string, { min, names = [] }: Bounds): number {
  const index = names.indexOf(word.toLowerCase());
  if (index >= 0) return min + index;
  return /^\d+$/.test(word) ? Number(word) : Number.NaN;
}

/** `SpecSchedule.Next`: the first start after this time. Undefined where the next five years have none. */
export function nextStart(schedule: Schedule, after: number): number | undefined {
  const minutes = [...schedule.minute.values];
  const timesOfDay = [...schedule.hour.values]
    .flatMap((hour) => minutes.map((minute) => hour * HOUR + minute * MINUTE))
    .sort((a, b) => a - b);
  const end = Date.UTC(new Date(after).getUTCFullYear() + YEARS_SEARCHED + 1, 0);
  for (let midnight = Math.floor(after / DAY) * DAY; midnight < end; midnight += DAY) {
    if (!startsOn(schedule, new Date(midnight))) continue;
    const time = timesOfDay.find((offset) => midnight + offset > after);
    if (time !== undefined) return midnight + time;
  }
  return undefined;
}

/** Where both the day of the month and the weekday are stated, either is enough. */
function startsOn({ day, month, weekday }: Schedule, date: Date): boolean {
  if (!month.values.has(date.getUTCMonth() + 1)) return false;
  const fitsDay = day.values.has(date.getUTCDate());
  const fitsWeekday = weekday.values.has(date.getUTCDay());
  return day.isWildcard || weekday.isWildcard ? fitsDay && fitsWeekday : fitsDay || fitsWeekday;
}
