import { getKey, isList, isObject, type Json, withValue } from "./json.js";

/** Keys and indexes only, so that it names one place in one text. */
export type Position = readonly (string | number)[];

/** Replaces the value at a position or, without a value, removes its key. */
export interface Edit {
  readonly at: Position;
  readonly value?: Json | undefined;
}

export function withEdits<T extends Json>(root: T, edits: readonly Edit[]): T {
  return edits.reduce<Json>((value, edit) => edited(value, edit, 0) ?? null, root) as T;
}

function edited(node: Json | undefined, edit: Edit, depth: number): Json | undefined {
  const step = edit.at[depth];
  if (step === undefined) return edit.value;
  if (typeof step === "number")
    return isList(node) ? node.with(step, edited(node[step], edit, depth + 1) ?? null) : node;
  return isObject(node) ? withValue(node, [step], edited(getKey(node, step), edit, depth + 1)) : node;
}

/** The edits that pass `holds` together. One call settles the usual case, and halving finds the exceptions. */
export function passingEdits<T>(edits: readonly T[], holds: (edits: readonly T[]) => boolean, given: T[] = []): T[] {
  if (edits.length === 0) return given;
  const all = [...given, ...edits];
  if (holds(all)) return all;
  if (edits.length === 1) return given;
  const half = edits.length >> 1;
  return passingEdits(edits.slice(half), holds, passingEdits(edits.slice(0, half), holds, given));
}
