import { fitsFormat } from "../../apiserver/validation/formats.js";
import { fitsPattern } from "../../apiserver/validation/pattern.js";
import { FORMAT_LANGUAGES } from "./format-languages.js";
import { type Case, type Literal, sizesOf } from "./formula.js";
import type { Languages, PatternTest } from "./language.js";
import type { Doubt } from "./lazy.js";
import { SIZE_LIMIT } from "./nodes.js";
import { wordsOf } from "./words.js";

/** They read better than the shortest string, and spare most patterns their automaton. */
const EVERYDAY = ["example", "other", "Example", "example.com", "1", "1s", "https://example.com", "/example", "a"];
/** How many strings in a row may lack a format that no pattern captures. */
const FORMAT_MISSES = 40;

/** The strings of a case. */
export function* stringsOf(literals: Case, languages: Languages, doubt: Doubt): Generator<string> {
  const { least, most } = sizesOf(literals);
  const formats = literals.flatMap((literal) => {
    const language = literal.is === "format" ? FORMAT_LANGUAGES[literal.text] : undefined;
    return literal.is === "format" && language ? [{ ...language, name: literal.text, holds: literal.holds }] : [];
  });
  const wanted = formats.filter(({ holds }) => holds);
  const unwanted = formats.filter(({ holds }) => !holds);
  if (least > most || unwanted.some(({ name }) => wanted.some(({ implies }) => implies?.includes(name)))) return;

  const padded = least > 1 && least <= SIZE_LIMIT ? ["a".repeat(least)] : [];
  const samples = [...wanted.flatMap((format) => format.samples), ...EVERYDAY, ...padded];
  let offered = 0;
  for (const text of samples) {
    const length = text.length;
    if (length < least || length > most || !literals.every((literal) => agrees(text, literal))) continue;
    yield text;
    // The empty string is often a case of its own to a rule, and would otherwise come last.
    if (++offered === 2 && least === 0 && literals.every((literal) => agrees("", literal))) yield "";
  }

  const patterns: PatternTest[] = [
    ...literals.flatMap((literal) => (literal.is === "pattern" ? [literal] : [])),
    ...unwanted.map(({ inner }) => ({ text: inner, holds: false })),
  ];
  const search = function* (side: "inner" | "outer", onDoubt: Doubt): Generator<string> {
    const language = languages.of([...wanted.map((format) => ({ text: format[side], holds: true })), ...patterns]);
    let misses = 0;
    for (const text of wordsOf(language, least, most, onDoubt)) {
      if (literals.some((literal) => literal.is === "enum" && !agrees(text, literal))) continue;
      if (formats.every(({ name, holds }) => fitsFormat(text, name) === holds)) {
        misses = 0;
        yield text;
      } else if (++misses > FORMAT_MISSES) return onDoubt();
    }
  };
  // The outer search covers the inner one, so only its doubts count.
  if (wanted.some(({ inner, outer }) => inner !== outer)) yield* search("inner", () => {});
  yield* search("outer", doubt);
}

function agrees(text: string, literal: Literal): boolean {
  if (literal.is === "enum") return literal.values.includes(text) === literal.holds;
  if (literal.is === "pattern") return fitsPattern(text, literal.text) === literal.holds;
  return literal.is !== "format" || fitsFormat(text, literal.text) === literal.holds;
}
