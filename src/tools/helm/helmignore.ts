// Matches Rules.Ignore in helm.sh/helm/pkg/ignore.
import { posix } from "node:path";
import { KubedeltaError } from "../../object/errors.js";

interface Rule {
  readonly pattern: RegExp;
  readonly isNegated: boolean;
  readonly isForFolders: boolean;
  /** It is held against the whole path, and not only the last name. */
  readonly isRooted: boolean;
}

const HIDDEN_TEMPLATES = "templates/.?*";
const GLOB_PART = /\\(.)|\[(\^?)((?:\\.|[^\]\\])+)\]|./gs;

/** Tells the files that Helm leaves out of a chart whose .helmignore, at `file`, has this text. */
export function helmIgnores(text: string, file: string): (path: string) => boolean {
  const lines = text.split("\n").map((line) => line.trim());
  const written = lines.filter((line) => line !== "" && !line.startsWith("#"));
  const rules = [...written, HIDDEN_TEMPLATES].map((line) => ruleOf(line, file));
  return (path) => {
    for (let place = path; place !== "."; place = posix.dirname(place)) {
      if (rules.some((rule) => excludes(rule, place, place !== path))) return true;
    }
    return false;
  };
}

/** Unlike git's, a negated rule excludes all that it does not match. */
function excludes(rule: Rule, path: string, isFolder: boolean): boolean {
  const fitsType = isFolder || !rule.isForFolders;
  const matches = fitsType && rule.pattern.test(rule.isRooted ? path : posix.basename(path));
  return matches !== rule.isNegated;
}

function ruleOf(line: string, file: string): Rule {
  if (line.includes("**")) throw new KubedeltaError(`${file} has a pattern with **, which Helm refuses`);
  const glob = line.replace(/^!/, "").replace(/\/$/, "");
  const source = glob.replace(/^\//, "").replace(GLOB_PART, expressionOf);
  try {
    const pattern = new RegExp(`^${source}$`);
    return { pattern, isNegated: line.startsWith("!"), isForFolders: line.endsWith("/"), isRooted: glob.includes("/") };
  } catch {
    throw new KubedeltaError(`${file} has the malformed pattern ${line}`);
  }
}

function expressionOf(part: string, escaped?: string, negation?: string, range?: string): string {
  if (range !== undefined) return `[${negation}${range}]`;
  if (part === "*") return "[^/]*";
  if (part === "?") return "[^/]";
  return (escaped ?? part).replace(/\W/, "\\$&");
}
