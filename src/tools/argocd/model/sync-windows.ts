// Matches `SyncWindows.CanSync` and `SyncWindows.Matches` of Argo CD.
import { parseGoDuration } from "../../../object/duration.js";
import { dig, digList, digString, type Json, type JsonObject } from "../../../object/json.js";
import { nextStart, parseSchedule } from "./cron.js";
import { fitsGlob } from "./glob.js";

export interface SyncAttempt {
  /** In milliseconds since the epoch. */
  readonly now: number;
  /** A person's sync, which a window with `manualSync` lets through. */
  readonly isManual: boolean;
}

/** Why the windows of its projects keep an Application from syncing, as a clause. */
export function whyWindowsForbid(
  windows: readonly Json[],
  application: JsonObject,
  { now, isManual }: SyncAttempt,
): string | undefined {
  const matching = windows.filter((window) => appliesTo(window, application));
  const states = matching.map((window) => ({ window, isActive: isActiveAt(window, now) }));
  const broken = states.find(({ isActive }) => isActive === undefined);
  if (broken) return `the sync window ${describeWindow(broken.window)} cannot be understood`;

  const holdsBack = ({ window }: { window: Json }): boolean => !isManual || dig(window, "manualSync") !== true;
  const denying = states.filter(({ window, isActive }) => isActive && dig(window, "kind") === "deny");
  if (denying.length > 0) {
    const denial = denying.find(holdsBack);
    return denial && `the sync window ${describeWindow(denial.window)} denies syncs now`;
  }
  const allowing = states.filter(({ window }) => dig(window, "kind") === "allow");
  if (allowing.some(({ isActive }) => isActive)) return undefined;
  const closed = allowing.find(holdsBack);
  return closed && `the sync window ${describeWindow(closed.window)}, which allows syncs, is not open now`;
}

function describeWindow(window: Json): string {
  return `"${digString(window, "schedule") ?? ""}" for ${digString(window, "duration") || "no duration"}`;
}

function appliesTo(window: Json, application: JsonObject): boolean {
  const destination = (field: string): string => digString(application, "spec", "destination", field) ?? "";
  const names = {
    applications: [digString(application, "metadata", "name") ?? ""],
    clusters: [destination("name"), destination("server")].filter(Boolean),
    namespaces: [destination("namespace")],
  };
  const matches = Object.entries(names).flatMap(([field, texts]) => {
    const globs = digList(window, field).map(String);
    return globs.length === 0 ? [] : globs.some((glob) => texts.some((text) => fitsGlob(text, glob)));
  });
  const needsAll = dig(window, "andOperator") === true;
  if (needsAll && matches.includes(false)) return false;
  return matches.includes(true);
}

/** Undefined for a window that cannot be understood. */
function isActiveAt(window: Json, now: number): boolean | undefined {
  const schedule = parseSchedule(digString(window, "schedule") ?? "");
  const duration = parseGoDuration(digString(window, "duration") ?? "");
  const clock = wallClock(now, digString(window, "timeZone") || "UTC");
  if (!schedule || duration === undefined || clock === undefined) return undefined;
  const start = nextStart(schedule, clock - Number(duration) / 1e6);
  // Go gives the zero time for a schedule that never starts, so Argo CD takes such a window to be open.
  return start === undefined || start <= clock;
}

/** What a clock in that zone shows, read as UTC. Undefined for an unknown zone. */
function wallClock(now: number, timeZone: string): number | undefined {
  let text: string;
  try {
    text = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }).format(now);
  } catch {
    return undefined;
  }
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(text) ?? [];
  const offset = (Number(hours) * 60 + Number(minutes)) * 60_000;
  return sign === "-" ? now - offset : now + offset;
}
