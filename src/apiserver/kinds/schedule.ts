// Matches validateScheduleFormat in k8s.io/kubernetes/pkg/apis/batch/validation, which calls ParseStandard in
// github.com/robfig/cron/v3.

const DESCRIPTOR = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly|every .+)$/;
const COLUMNS = [
  { name: "minute", min: 0, max: 59 },
  { name: "hour", min: 0, max: 23 },
  { name: "day of the month", min: 1, max: 31 },
  { name: "month", min: 1, max: 12 },
  { name: "day of the week", min: 0, max: 6 },
];
const NAMES = /^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)$/i;

/** Why the server refuses a cron schedule, for the common slips. */
export function scheduleProblem(schedule: string): string | undefined {
  if (schedule.includes("TZ")) return "may not name a time zone: use timeZone";
  if (schedule.startsWith("@")) {
    return DESCRIPTOR.test(schedule) ? undefined : "is not a known descriptor, such as @daily";
  }
  const columns = schedule.trim().split(/\s+/);
  if (columns.length !== COLUMNS.length) return `must have 5 fields, not ${columns.length}`;
  const wrong = COLUMNS.find(({ min, max }, index) => {
    const ranges = (columns[index] ?? "").split(",").filter((range) => /^[^*?]/.test(range));
    const bounds = ranges.flatMap((range) => range.replace(/\/.*/, "").split("-"));
    return bounds.some((bound) => !NAMES.test(bound) && !(Number(bound) >= min && Number(bound) <= max));
  });
  return wrong && `must have a ${wrong.name} between ${wrong.min} and ${wrong.max}`;
}
