// Lets the command look at the heap in the middle of work that never returns to the event loop.
import { KubedeltaError } from "./errors.js";

/** It gets the text that is about to be parsed, or the length of one that is about to be made. */
export type Watcher = (next: string | number) => void;

/** A small run never gets this far, and so pays nothing. */
const WORK_BETWEEN_LOOKS = 1 << 17;

/** In one document. V8 ends the process when a list grows past about twice as many. */
const MAX_VALUES = 50_000_000;

export class TooManyValuesError extends KubedeltaError {}

let watcher: Watcher = () => {};
let workLeft = WORK_BETWEEN_LOOKS;

export function watchWorkload(next: Watcher): void {
  watcher = next;
}

/** Counts steps, or characters. The few functions that all work goes through call it. */
export function noteWork(amount: number): void {
  workLeft -= amount;
  if (workLeft < 0) look(amount);
}

/** Call it before JSON or YAML is parsed. @throws TooManyValuesError where a list could outgrow what V8 can hold. */
export function noteParse(text: string): void {
  workLeft -= text.length;
  if (workLeft >= 0) return;
  if (text.length > MAX_VALUES && mostValuesIn(text) > MAX_VALUES)
    throw new TooManyValuesError(`the document has more than ${MAX_VALUES / 1e6} million lines and values. Split it`);
  look(text);
}

function look(next: string | number): void {
  workLeft = WORK_BETWEEN_LOOKS;
  watcher(next);
}

/** Counts what a value can follow, whether or not it stands in a string. */
export function mostValuesIn(text: string): number {
  let count = 0;
  for (const mark of ["\n", "\r", ",", "[", "{", "- "]) {
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) count++;
  }
  return count;
}
