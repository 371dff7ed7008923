import { withoutBookkeeping } from "../../../object/bookkeeping.js";
import { stringifyJson } from "../../../object/json-text.js";
import type { ResourceDiff } from "../../../report/diff-report.js";
import { DATA_ID, diffResourcesOf, hasResources, OBJECTS_ID, type PageData } from "./page-data.js";

/** The two elements that carry the reports. */
export function* embedData({ review, refreshFrom }: PageData): Iterable<string> {
  const reports = review.reports.map((report) =>
    hasResources(report)
      ? { ...report, resources: report.resources.map(({ live: _live, predicted: _predicted, ...rest }) => rest) }
      : report,
  );
  const data = { review: { ...review, reports }, refreshFrom };
  yield `<script type="application/json" id="${DATA_ID}">${embedded(data)}</script>\n`;
  yield `<script type="application/jsonl" id="${OBJECTS_ID}">`;
  for (const resource of diffResourcesOf(review)) yield `${embedded(drawnObjectsOf(resource))}\n`;
  yield "</script>\n";
}

/** Without `<`, no text can end the element or start a comment. */
function embedded(value: unknown): string {
  return stringifyJson(value).replaceAll("<", "\\u003c");
}

function drawnObjectsOf({ action, live, predicted }: ResourceDiff): object {
  if (action === "unchanged" || action === "rejected" || action === "unchecked") return {};
  return { live: live && withoutBookkeeping(live), predicted: predicted && withoutBookkeeping(predicted) };
}
