import type { Report } from "../../report/report.js";
import type { Digest } from "./digest.js";
import { digestOfDiff } from "./of-diff.js";
import { digestOfLint } from "./of-lint.js";
import { digestOfStatus } from "./of-status.js";
import { digestOfUpgrade } from "./of-upgrade.js";

export function digestOf(report: Report): Digest {
  if (report.command === "diff") return digestOfDiff(report);
  if (report.command === "upgrade") return digestOfUpgrade(report);
  return report.command === "status" ? digestOfStatus(report) : digestOfLint(report);
}

/** The path of a file in the repository, for an annotation. Undefined for a source that is no file there. */
export function repositoryPath(file: string | undefined): string | undefined {
  if (file === undefined || /^(?:<.*>$|[a-z]+:\/\/)/.test(file)) return undefined;
  return file.replaceAll("\\", "/").replace(/^(?:\.\/)+/, "");
}
