import { RE2JS } from "re2js";
import { LimitError } from "../../object/limits.js";
import { memoized } from "../../object/memoized.js";

const MAX_STEPS = 250_000_000;

/** A pattern in Go's dialect, which JavaScript's own engine reads differently. Undefined when it is malformed. */
export const compilePattern: (pattern: string) => RE2JS | undefined = memoized((pattern) => {
  try {
    return RE2JS.compile(pattern);
  } catch {
    return undefined;
  }
});

/** The most steps that matching can take: one for each instruction of the pattern and each character of the text. */
export function matchingSteps(text: string, pattern: string): number {
  return (compilePattern(pattern)?.programSize() ?? 0) * text.length;
}

/** A pattern matches anywhere in the text unless it is anchored. @throws LimitError when finding out is too costly. */
export function fitsPattern(text: string, pattern: string): boolean {
  if (matchingSteps(text, pattern) > MAX_STEPS) {
    throw new LimitError(`a pattern of the schema takes too long on a text of ${text.length} characters`);
  }
  return compilePattern(pattern)?.test(text) ?? false;
}
