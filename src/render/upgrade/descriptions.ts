import type { Json } from "../../object/json.js";
import type { UpgradeFinding } from "../../report/upgrade-report.js";
import { isDescription } from "../../upgrade/descriptions/touches.js";
import { type Edit, editsBetween } from "../text/hunks.js";
import { inert } from "../text/inert.js";
import type { Colors } from "../text/style.js";

const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.) /i;
/** A brief view cuts a longer passage down to this many words, of which a few come before its first change. */
const BRIEF_WORDS = 60;
const LEADING_WORDS = 10;

/** Neighbouring sentences that an edit replaces. One side is empty where sentences are only added or removed. */
export interface SentenceEdit {
  readonly before: string;
  readonly after: string;
}

/** The sentences of a description that differ, whole, in their order. */
export function sentenceEdits({ before, after }: Pick<UpgradeFinding, "before" | "after">): SentenceEdit[] {
  const stretches: Edit[][] = [[]];
  for (const edit of editsBetween(sentencesOf(before), sentencesOf(after))) {
    if (edit.sign === " ") stretches.push([]);
    else stretches.at(-1)?.push(edit);
  }
  return stretches
    .filter((edits) => edits.length > 0)
    .map((edits) => ({ before: textWith("-", edits), after: textWith("+", edits) }));
}

function textWith(sign: Edit["sign"], edits: readonly Edit[]): string {
  const sentences = edits.filter((edit) => edit.sign === sign).map(({ text }) => text);
  return sentences.join(" ");
}

function sentencesOf(text: Json | undefined): string[] {
  return typeof text === "string" ? text.split(SENTENCE_END).filter(Boolean) : [];
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

/** What a finding changes, on one line without colour. */
export function describeChange(finding: UpgradeFinding): string {
  const edits = isDescription(finding) ? sentenceEdits(finding) : [];
  return edits.length > 0 ? inert(edits.map(describeEdit).join("; ")) : finding.message;
}

export function describeEdit({ before, after }: SentenceEdit): string {
  if (before === "") return `"${after}" is added`;
  if (after === "") return `"${before}" is removed`;
  return `"${before}" becomes "${after}"`;
}

/** Both sides start at the same word, so that they can still be compared. */
export function briefEdit({ before, after }: SentenceEdit): SentenceEdit {
  const was = wordsOf(before);
  const now = wordsOf(after);
  if (Math.max(was.length, now.length) <= BRIEF_WORDS) return { before, after };
  const firstChange = was.findIndex((word, index) => word !== now[index]);
  const shared = firstChange < 0 ? was.length : firstChange;
  const start = Math.max(shared - LEADING_WORDS, 0);
  return { before: excerpt(was, start), after: excerpt(now, start) };
}

function excerpt(words: readonly string[], start: number): string {
  const kept = words.slice(start, start + BRIEF_WORDS);
  if (start > 0) kept.unshift("…");
  if (words.length > start + BRIEF_WORDS) kept.push("…");
  return kept.join(" ");
}

/** Escaped, with the words that differ in colour. Each has its own codes, since a line may break after any. */
export function paintedEdit({ before, after }: SentenceEdit, colors: Colors): SentenceEdit {
  const was: string[] = [];
  const now: string[] = [];
  for (const { sign, text } of editsBetween(wordsOf(before), wordsOf(after))) {
    const word = inert(text);
    if (sign !== "+") was.push(sign === "-" ? colors.red(word) : word);
    if (sign !== "-") now.push(sign === "+" ? colors.green(word) : word);
  }
  return { before: was.join(" "), after: now.join(" ") };
}
