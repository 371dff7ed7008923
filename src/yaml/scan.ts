// Small scans that the YAML and JSON readers share. They are on the hot path, so they make no strings.

export const LINE_BREAK = 0x0a;
export const SPACE = 0x20;
const BACKSLASH = 0x5c;

export function afterSpaces(text: string, start: number): number {
  let at = start;
  while (text.charCodeAt(at) === SPACE) at++;
  return at;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The position of the quote that closes the one at `opening`, or -1. */
export function closingDoubleQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return -1;
}

/** The same between single quotes, where a quote is escaped by doubling it. */
export function closingSingleQuote(text: string, opening: number): number {
  let at = text.indexOf("'", opening + 1);
  while (at >= 0 && text[at + 1] === "'") at = text.indexOf("'", at + 2);
  return at;
}
