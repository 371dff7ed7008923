import type { Verdict } from "./verdict.js";

/** What one field or condition says. */
export interface Signal extends Verdict {
  /** It says that the object does not work, and names no failure, so work that is under way would explain it. */
  readonly isVague?: boolean;
}

const STRONGEST_FIRST = ["suspended", "degraded", "progressing", "vague", "unknown", "healthy"];

function rankOf({ health, isVague }: Signal): number {
  return STRONGEST_FIRST.indexOf(isVague ? "vague" : health);
}

/** Of several that are as strong, the first. */
export function strongestOf(signals: readonly (Signal | undefined)[]): Signal | undefined {
  const given = signals.filter((signal) => signal !== undefined);
  return given.sort((a, b) => rankOf(a) - rankOf(b))[0];
}

/** Whether it names a failure, and does not merely say that something is not so. */
export function isFailure(signal: Signal | undefined): boolean {
  return signal?.health === "degraded" && !signal.isVague;
}

export function isObjection(signal: Signal | undefined): boolean {
  return signal?.health === "degraded" || signal?.health === "progressing";
}
