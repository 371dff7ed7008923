import { InvalidArgumentError, Option } from "commander";
import { millisecondsOf } from "./flags.js";

const DAY_MS = 86_400_000;

/** For each command that has `--live`. */
export function maxAgeOption(): Option {
  const help = "refuse a --live snapshot older than this, such as 30m, 12h or 7d";
  return new Option("--max-age <TIME>", help).argParser(parseAge);
}

/** A Go duration, which may start with days. */
function parseAge(text: string): number {
  const [, days, rest = ""] = /^(?:(\d+)d)?(.*)$/s.exec(text) ?? [];
  const restMs = days !== undefined && rest === "" ? 0 : millisecondsOf(rest);
  if (restMs === undefined) throw new InvalidArgumentError("Use a time such as 30m, 12h or 7d.");
  return Number(days ?? 0) * DAY_MS + restMs;
}
