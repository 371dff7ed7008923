import { diffArrays } from "diff";

export interface Edit {
  readonly sign: " " | "-" | "+";
  readonly text: string;
}

export interface Hunk {
  /** The number of lines above the hunk, on each side. */
  readonly beforeOffset: number;
  readonly afterOffset: number;
  readonly edits: readonly Edit[];
}

/** The search is quadratic in the number of edits. Beyond this, the differing middle is shown as replaced whole. */
const MAX_EDITS = 3000;

/** Edits that turn one sequence into another. */
export function editsBetween(before: readonly string[], after: readonly string[]): Edit[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);
  const start = signed(" ", before.slice(0, head));
  const end = signed(" ", before.slice(before.length - tail));
  return start.concat(shortestEdits(removed, added), end);
}

function shortestEdits(before: string[], after: string[]): Edit[] {
  // The ends differ, so one item for another is no case for a search.
  const mayShareItems = before.length * after.length > 1;
  const parts = mayShareItems ? diffArrays(before, after, { maxEditLength: MAX_EDITS }) : undefined;
  if (!parts) return signed("-", before).concat(signed("+", after));
  return parts.flatMap(({ added, removed, value }) => {
    if (added) return signed("+", value);
    return signed(removed ? "-" : " ", value);
  });
}

/** The edits between two texts that are split into tokens, with neighbours of one sign joined. */
export function runsBetween(before: readonly string[], after: readonly string[]): Edit[] {
  const runs: Edit[] = [];
  for (const edit of editsBetween(before, after)) {
    const last = runs.at(-1);
    if (last?.sign === edit.sign) runs[runs.length - 1] = { sign: last.sign, text: last.text + edit.text };
    else runs.push(edit);
  }
  return runs;
}

function signed(sign: Edit["sign"], texts: readonly string[]): Edit[] {
  return texts.map((text) => ({ sign, text }));
}

/** The changed lines, each run with `context` lines around it. */
export function hunksBetween(before: readonly string[], after: readonly string[], context: number): Hunk[] {
  const edits = editsBetween(before, after);
  const ranges: { start: number; end: number; beforeOffset: number; afterOffset: number }[] = [];
  let added = 0;
  let removed = 0;
  for (const [index, { sign }] of edits.entries()) {
    if (sign === " ") continue;
    const start = Math.max(index - context, 0);
    const end = index + context + 1;
    const last = ranges.at(-1);
    if (last && start <= last.end) last.end = end;
    else ranges.push({ start, end, beforeOffset: start - added, afterOffset: start - removed });
    if (sign === "+") added++;
    else removed++;
  }
  return ranges.map(({ start, end, ...offsets }) => ({ ...offsets, edits: edits.slice(start, end) }));
}
