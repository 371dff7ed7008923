import { dig, type Json } from "../../object/json.js";
import type { Health } from "../../report/status-report.js";

export interface Verdict {
  readonly health: Health;
  readonly message: string;
}

export const healthy = (message: string): Verdict => ({ health: "healthy", message });
export const progressing = (message: string): Verdict => ({ health: "progressing", message });
export const degraded = (message: string): Verdict => ({ health: "degraded", message });
export const suspended = (message: string): Verdict => ({ health: "suspended", message });
export const unknown = (message: string): Verdict => ({ health: "unknown", message });

export const WORST_FIRST: readonly Health[] = ["degraded", "progressing", "unknown", "suspended", "healthy"];

export function worstFirst(a: Verdict, b: Verdict): number {
  return WORST_FIRST.indexOf(a.health) - WORST_FIRST.indexOf(b.health);
}

/** Of several that are as bad, the first. */
export function worstOf(verdicts: readonly (Verdict | undefined)[]): Verdict | undefined {
  const given = verdicts.filter((verdict) => verdict !== undefined);
  return given.sort(worstFirst)[0];
}

/** Some controllers write their numbers as text. */
export function numberAt(value: Json | undefined, ...keys: readonly string[]): number | undefined {
  const found = dig(value, ...keys);
  if (typeof found === "number" || typeof found === "bigint") return Number(found);
  return typeof found === "string" && /^\d+$/.test(found) ? Number(found) : undefined;
}
