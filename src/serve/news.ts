import { bareRef } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { findingKey } from "../report/report.js";
import type { Board } from "./board.js";
import type { Log } from "./log.js";

const MOST_LINES = 100;

/** Logs each finding that has come, changed or gone. A line names the object, and holds none of its values. */
export function logNews(before: Board | undefined, after: Board, log: Log): void {
  const old = findingsOf(before);
  const now = findingsOf(after);
  const lines: Parameters<Log>[] = [];
  for (const [key, fields] of now) {
    const earlier = old.get(key);
    if (!earlier || earlier.action !== fields.action) lines.push(["warn", "found", fields]);
  }
  for (const [key, fields] of old) {
    if (!now.has(key)) lines.push(["info", "resolved", fields]);
  }
  for (const [level, message, fields] of lines.slice(0, MOST_LINES)) log(level, message, fields);
  if (lines.length > MOST_LINES) log("warn", "more findings came or went", { count: lines.length - MOST_LINES });
}

function findingsOf(board: Board | undefined): Map<string, JsonObject> {
  const found = new Map<string, JsonObject>();
  for (const resource of board?.diff?.resources ?? []) {
    const { source = "", action } = resource;
    if (action === "unchanged") continue;
    const fields = { source, action, ...bareRef(resource) };
    found.set(`${findingKey(resource)} ${source}`, fields);
  }
  for (const finding of board?.status?.findings ?? []) {
    const { rule, severity } = finding;
    found.set(findingKey(finding), { rule, severity, ...bareRef(finding) });
  }
  return found;
}
