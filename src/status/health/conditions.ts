import { dig, digString, entriesOf, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { instantOf } from "../ages.js";
import { numberAt } from "./verdict.js";

export interface Condition {
  readonly type: string;
  readonly status: "True" | "False" | "Unknown";
  /** What stands for the status where that is none of the three: a word such as `Degraded`, or nothing at all. */
  readonly word?: string | undefined;
  readonly reason: string;
  readonly message: string;
  readonly severity?: string | undefined;
  readonly observedGeneration?: number | undefined;
  readonly changed?: number | undefined;
}

/** The types that sum up all the others, the most telling first. */
const SUMMARIES = ["ready", "available", "healthy", "succeeded"];

export function conditionsIn(status: Json | undefined): Condition[] {
  return entriesIn(status).map((condition) => {
    const stated = condition.status ?? condition.state ?? condition.phase ?? "";
    const isWord = typeof stated === "string" && !/^(?:true|false|unknown)$/i.test(stated);
    return {
      type: digString(condition, "type") ?? "",
      status: truthOf(stated),
      word: isWord ? stated : undefined,
      reason: digString(condition, "reason") ?? "",
      message: digString(condition, "message") ?? "",
      severity: digString(condition, "severity"),
      observedGeneration: numberAt(condition, "observedGeneration"),
      changed: instantOf(condition.lastTransitionTime),
    };
  });
}

/** Conditions are mostly a list, and sometimes a map by type or a single one. */
function entriesIn(status: Json | undefined): JsonObject[] {
  const found = dig(status, "conditions") ?? dig(status, "condition");
  if (isList(found)) return found.filter(isObject);
  if (!isObject(found)) return [];
  if (typeof found.type === "string") return [found];
  return entriesOf(found).flatMap(([type, entry]) => (isObject(entry) ? { type, ...entry } : []));
}

export function truthOf(status: Json | undefined): Condition["status"] {
  const text = typeof status === "object" ? "" : String(status).toLowerCase();
  if (text === "true") return "True";
  return text === "false" ? "False" : "Unknown";
}

export function describeCondition({ type, status, word, reason, message }: Condition): string {
  const stated = word === "" ? `it has the condition ${type}` : `${type || "its condition"} is ${word ?? status}`;
  const because = reason && reason !== type ? ` (${reason})` : "";
  return `${stated}${because}${message ? `: ${message}` : ""}`;
}

/** One of each type. Some controllers keep the earlier entries as a history, at either end of the list. */
export function latestOf(conditions: readonly Condition[]): Condition[] {
  const latest = new Map<string, Condition>();
  for (const condition of conditions) {
    const isOlder = (condition.changed ?? Infinity) < (latest.get(condition.type)?.changed ?? 0);
    if (!isOlder) latest.set(condition.type, condition);
  }
  return [...latest.values()];
}

export function summaryOf(conditions: readonly Condition[]): Condition | undefined {
  const latest = latestOf(conditions);
  return SUMMARIES.map((summary) => latest.find(({ type }) => type.toLowerCase() === summary)).find(Boolean);
}
