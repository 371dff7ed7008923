import type { Report } from "../../report/report.js";
import { digestOfDiff } from "../diff/digest.js";
import { digestOfLint } from "../lint/digest.js";
import { digestOfPlan } from "../plan/digest.js";
import { digestOfStatus } from "../status/digest.js";
import type { Digest } from "../text/digest.js";
import { digestOfUpgrade } from "../upgrade/digest.js";

export function digestOf(report: Report): Digest {
  switch (report.command) {
    case "plan":
      return digestOfPlan(report);
    case "diff":
      return digestOfDiff(report);
    case "upgrade":
      return digestOfUpgrade(report);
    case "status":
      return digestOfStatus(report);
    case "lint":
      return digestOfLint(report);
  }
}

/** The path of a file in the repository, for an annotation. Undefined for a source that is no file there. */
export function repositoryPath(file: string | undefined): string | undefined {
  if (file === undefined || /^(?:<.*>$|[a-z]+:\/\/)/.test(file)) return undefined;
  return file.replaceAll("\\", "/").replace(/^(?:\.\/)+/, "");
}
