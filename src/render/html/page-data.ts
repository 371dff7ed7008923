import type { Review } from "../../report/report.js";

/** The element that carries `PageData` to the page's script, as JSON. */
export const DATA_ID = "kubedelta-data";

export interface PageData {
  readonly review: Review;
  readonly refreshFrom?: string | undefined;
}
