// Matches Go's `path.Match`, and the gitignore matcher of go-git, which Flux's sourceignore package uses.
import { RE2JS } from "re2js";
import { KubedeltaError } from "../../../object/errors.js";

export type Matcher = (text: string) => boolean;

const SHELL_TOKEN = /\\(.)|\[[^\]]+\]|./gs;
const PATH_TOKEN = /\\(.)|\[[^\]]+\]|(?<=^|\/)\*\*(?:\/|$)|./gs;
const SHELL_WILDCARDS = { "*": ".*", "?": "." };
const PATH_WILDCARDS = { "*": "[^/]*", "?": "[^/]", "**/": "(?:.*/)?", "**": ".*" };

/** A pattern in which a slash is an ordinary character. */
export function shellMatcher(pattern: string): Matcher {
  return compile(pattern, SHELL_TOKEN, SHELL_WILDCARDS);
}

/** Only `**` crosses folders. */
export function pathMatcher(pattern: string): Matcher {
  return compile(pattern, PATH_TOKEN, PATH_WILDCARDS);
}

/** RE2 takes linear time, whatever pattern a repository states. */
function compile(pattern: string, tokens: RegExp, wildcards: Readonly<Record<string, string>>): Matcher {
  const source = pattern.replace(tokens, (token: string, escaped: string | undefined) => {
    const isClass = token.length > 1 && token.startsWith("[");
    return isClass ? token : (wildcards[token] ?? RE2JS.quote(escaped ?? token));
  });
  try {
    const expression = RE2JS.compile(source, RE2JS.DOTALL);
    return (text) => expression.matches(text);
  } catch {
    throw new KubedeltaError(`${JSON.stringify(pattern)} is not a valid pattern`);
  }
}

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
export function withAncestors(path: string): string[] {
  const names = path.split("/");
  return names.map((_, index) => names.slice(0, index + 1).join("/"));
}

export interface IgnorePattern {
  readonly isNegated: boolean;
  /** Takes the path of a file. */
  readonly matches: Matcher;
}

/** The patterns of an ignore file that lies in `folder`. */
export function ignorePatterns(text: string, folder = "."): IgnorePattern[] {
  const lines = text.split("\n").map((line) => line.trimEnd());
  return lines.filter((line) => line !== "" && !line.startsWith("#")).map((line) => ignorePattern(line, folder));
}

function ignorePattern(line: string, folder: string): IgnorePattern {
  const prefix = folder === "." ? "" : `${folder}/`;
  const stated = line.replace(/^!/, "").replace(/\/$/, "");
  const matcher = pathMatcher(stated.includes("/") ? stated.replace(/^\//, "") : `**/${stated}`);
  return {
    isNegated: line.startsWith("!"),
    matches(file) {
      if (!file.startsWith(prefix)) return false;
      const paths = withAncestors(file.slice(prefix.length));
      return (line.endsWith("/") ? paths.slice(0, -1) : paths).some(matcher);
    },
  };
}

/** The last match decides. Unlike in git, a pattern can bring back a file whose folder is ignored. */
export function isIgnoredBy(patterns: readonly IgnorePattern[], file: string): boolean {
  return patterns.findLast(({ matches }) => matches(file))?.isNegated === false;
}
