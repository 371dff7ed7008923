import { KubedeltaError } from "../object/errors.js";
import { type Run, runForBytes, withoutLogins } from "./programs.js";

export interface GitRun extends Omit<Run, "describe"> {
  /** Settings for this run alone, as `NAME=VALUE`. */
  readonly config?: readonly string[];
  /** By default, git's own words without the logins of its URLs. */
  readonly describe?: Run["describe"];
}

/** @throws KubedeltaError when git is missing or fails. */
export function gitBytes(args: readonly string[], run: GitRun): Promise<Buffer> {
  const { config = [], describe = withoutLogins } = run;
  const settings = config.flatMap((setting) => ["-c", setting]);
  return runForBytes("git", [...settings, ...args], { ...run, describe });
}

/** What git prints, without the last line break. @throws KubedeltaError when git is missing or fails. */
export async function git(args: readonly string[], run: GitRun): Promise<string> {
  const output = await gitBytes(args, run);
  return output.toString().replace(/\n$/, "");
}

/** The id of a local revision's root tree. @throws KubedeltaError when there is no such revision. */
export async function treeOf(ref: string, run: GitRun): Promise<string> {
  if (ref === "" || ref.startsWith("-")) throw new KubedeltaError("a revision cannot start with - or be empty");
  const silentFailure = `the repository has no revision ${ref}. A shallow clone may need to fetch it first`;
  return git(["rev-parse", "--verify", "--quiet", `${ref}^{tree}`], { ...run, silentFailure });
}
