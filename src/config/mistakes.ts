import type { core } from "zod/mini";
import type { Json } from "../object/json.js";
import { followPath, formatPath, type Path } from "../object/path.js";

type Issue = core.$ZodIssue;

export interface Mistake {
  readonly path: Path;
  readonly message: string;
}

const EXPECTED: Readonly<Record<string, string>> = {
  string: "must be a string. Quote it",
  boolean: "must be true or false",
  array: "must be a list",
  object: "must be a mapping",
};

/** Words one of zod's issues about the part of `root` at `base`. */
export function describeMistake(issues: readonly Issue[], root: Json, base: Path): Mistake {
  // A misspelt key is often the cause of a missing one.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  const path = [...base, ...(issue.path as Path)];
  if (issue.code === "unrecognized_keys") return { path: [...path, ...issue.keys.slice(0, 1)], message: issue.message };

  const inItems = issue.code === "invalid_union" ? issue.errors.flat().filter((inner) => inner.path.length > 0) : [];
  if (inItems.length > 0) return describeMistake(inItems, root, path);

  const { value } = followPath(root, path);
  return { path, message: `${formatPath(path) || "the file"} ${clauseOf(issue, value)}` };
}

function clauseOf(issue: Issue, value: Json | undefined): string {
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  if (value === undefined) return "is missing";
  if (value === null || (typeof value === "string" && value.trim() === "")) return "is blank";
  if (issue.code === "invalid_union") return "must be a string or a list of strings";
  return (issue.code === "invalid_type" && EXPECTED[issue.expected]) || issue.message;
}
