// Matches Argo CD's `glob.Match`, which is gobwas/glob. Libraries for file globs do not fit:
// they treat `/` specially, and match no empty text, which is the name of the core group.
import { compilePattern } from "../../../apiserver/validation/pattern.js";

/** `**`, an escaped character, a list or range of characters, or any one character. */
const TOKEN = /\*\*|\\.|\[(?:\\.|[^\\\]])+\]|./gsu;
/** Most globs are plain names, and compiling a pattern takes a millisecond. */
const NO_WILDCARD = /^[\w./-]*$/;
const WILDCARDS = new Map([
  ["**", ".*"],
  ["*", ".*"],
  ["?", "."],
]);

/** With a separator, only `**` reaches across it. */
export function fitsGlob(text: string, glob: string, separator?: "/"): boolean {
  if (glob === text || glob === "*") return true;
  if (NO_WILDCARD.test(glob)) return false;
  return compilePattern(`^(?:${patternOf(glob, separator)})$`)?.test(text) ?? false;
}

function patternOf(glob: string, separator: string | undefined): string {
  let pattern = "";
  let openBraces = 0;
  for (const [token] of glob.matchAll(TOKEN)) {
    if (token === "{") {
      openBraces++;
      pattern += "(?:";
    } else if (token === "}" && openBraces > 0) {
      openBraces--;
      pattern += ")";
    } else if (token === "," && openBraces > 0) {
      pattern += "|";
    } else {
      pattern += patternOfToken(token, separator);
    }
  }
  return pattern;
}

function patternOfToken(token: string, separator: string | undefined): string {
  if (separator && token === "*") return `[^${separator}]*`;
  if (separator && token === "?") return `[^${separator}]`;
  if (token.startsWith("[")) return token.replace(/^\[\^/, "[\\^").replace(/^\[!/, "[^");
  const character = token.replace(/^\\(?=.)/s, "");
  return WILDCARDS.get(token) ?? character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
}
