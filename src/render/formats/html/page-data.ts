import type { ResourceDiff } from "../../../report/diff-report.js";
import type { Review } from "../../../report/report.js";

/** The element that carries `PageData` to the page's script, as JSON. */
export const DATA_ID = "kubedelta-data";
/** The element with `live` and `predicted`, one line for each of `diffResourcesOf`. They are most of a large report. */
export const OBJECTS_ID = "kubedelta-objects";

export interface PageData {
  readonly review: Review;
  readonly refreshFrom?: string | undefined;
}

export function diffResourcesOf({ reports }: Review): ResourceDiff[] {
  return reports.flatMap((report) => (report.command === "diff" ? report.resources : []));
}
