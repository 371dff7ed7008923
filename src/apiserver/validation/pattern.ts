import { RE2JS } from "re2js";

const compiled = new Map<string, RE2JS | undefined>();

/** A pattern in Go's dialect, which JavaScript's own engine reads differently. Undefined when it is malformed. */
export function compilePattern(pattern: string): RE2JS | undefined {
  if (!compiled.has(pattern)) {
    try {
      compiled.set(pattern, RE2JS.compile(pattern));
    } catch {
      compiled.set(pattern, undefined);
    }
  }
  return compiled.get(pattern);
}

/** A pattern matches anywhere in the text unless it is anchored. */
export function fitsPattern(text: string, pattern: string): boolean {
  return compilePattern(pattern)?.test(text) ?? false;
}
