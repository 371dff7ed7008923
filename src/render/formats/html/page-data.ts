import type { DiffReport, ResourceDiff } from "../../../report/diff-report.js";
import type { PlanReport } from "../../../report/plan-report.js";
import type { Report, Review } from "../../../report/report.js";

/** The element that carries `PageData` to the page's script, as JSON. */
export const DATA_ID = "kubedelta-data";
/** The element with `live` and `predicted`, one line for each of `diffResourcesOf`. They are most of a large report. */
export const OBJECTS_ID = "kubedelta-objects";

export interface PageData {
  readonly review: Review;
  readonly refreshFrom?: string | undefined;
}

export function hasResources(report: Report): report is DiffReport | PlanReport {
  return report.command === "diff" || report.command === "plan";
}

export function diffResourcesOf({ reports }: Review): ResourceDiff[] {
  return reports.flatMap((report): readonly ResourceDiff[] => (hasResources(report) ? report.resources : []));
}
