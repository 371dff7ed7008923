import { KubedeltaError } from "./errors.js";
import { isList, type Json } from "./json.js";

/** Work that was not done because it passes a limit of docs/reference/limits.md. What it would have decided is not known. */
export class LimitError extends KubedeltaError {}

/** Most passes are recursive, and all fit the stack at this depth. */
export const MAX_DEPTH = 500;

export function isTooDeep(value: Json | undefined, room = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (room === 0) return true;
  if (isList(value)) {
    for (const item of value) if (typeof item === "object" && isTooDeep(item, room - 1)) return true;
    return false;
  }
  for (const key in value) {
    const child = value[key];
    if (typeof child === "object" && isTooDeep(child, room - 1)) return true;
  }
  return false;
}

export function tooDeep(what: string): string {
  return `${what} is nested more than ${MAX_DEPTH} levels deep`;
}
