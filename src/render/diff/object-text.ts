import { describeRef } from "../../object/identity.js";
import {
  type Change,
  type HookDiff,
  isChangedHook,
  type ResourceDiff,
  type UpgradeSummary,
} from "../../report/diff-report.js";
import type { Placement } from "../../report/plan-report.js";
import { type CommonRemark, remarkKey } from "../review/common-remarks.js";
import { clusterNames, countKinds, distinctObjects, listOf, namesOf } from "../review/names.js";
import type { Entry } from "../review/objects.js";
import { compareRisks, type Risk } from "../review/risk.js";
import { describeExample, describeGroup, type Group, NAMES_IN_TITLE, sharedChanges } from "../review/same-change.js";
import { isVersionMark } from "../review/version-marks.js";
import { inert } from "../text/inert.js";
import { countOf, type Style } from "../text/style.js";
import { describeApplier, describeLocation } from "../text/summary-text.js";
import { wrapText } from "../text/wrap.js";
import { upgradeLines } from "../upgrade/summary.js";
import { changeLines, editedLines } from "./change-text.js";
import { type Gist, gistOf } from "./gist.js";
import { hookClause, hookName } from "./hook-text.js";
import { type Block, INDENT, type Layout, LOOKS, remarkLine, titleLine } from "./layout.js";
import { ignoredRemarks, type Remark, remarksOf, weightyRemarksOf } from "./outline.js";
import { isCountable } from "./shorten.js";

const MAX_NAMES = 8;
/** In the longest reports, an object with more lines of edited text than this gets one line with their count. */
const FEW_LINES = 3;
const GIST_COLORS = { "+": "green", "-": "red", "#": "dim" } as const;

/** Empty where the tally or a common remark says all that there is to say. */
export function entryLines({ members, risk }: Entry<ResourceDiff & Placement>, layout: Layout): string[] {
  if (distinctObjects(members).length > 1) return groupLines(members, risk, layoutFor(risk, layout));
  const [first] = members;
  const place = { file: sharedFile(members), line: sharedFile(members) === undefined ? undefined : first.line };
  return resourceLines({ ...first, ...place }, layoutFor(risk, layout));
}

/** A long report takes room from the ordinary objects, and none from the risky. */
function layoutFor(risk: Risk, layout: Layout): Layout {
  if (layout.detail === "whole" || layout.detail === "roomy") return layout;
  if (compareRisks(risk, "drift") <= 0 && risk !== "caution") return { ...layout, detail: "roomy" };
  return risk === "update" ? layout : { ...layout, detail: "tight" };
}

function sharedFile([first, ...others]: Group<ResourceDiff>): string | undefined {
  return others.every(({ file }) => file === first.file) ? first.file : undefined;
}

function resourceLines(resource: ResourceDiff, layout: Layout): string[] {
  const { action, upgrade, file } = resource;
  const all = remarksOf(resource);
  const own = all.filter((remark) => !layout.common.has(remarkKey(remark)));
  const remarks = layout.explain ? own.concat(ignoredRemarks(resource)) : own;
  const saidElsewhere = action === "unchanged" || (action === "unchecked" && all.length > 0);
  if (saidElsewhere && remarks.length + resource.changes.length === 0) return [];

  const gist = gistOf(resource);
  const changes = layout.detail === "whole" ? resource.changes : gist.changes;
  const body = [
    ...(upgrade ? crdLines(upgrade, gist, layout) : gistLines(gist, layout)),
    ...changeLines(changes, { ...layout, file }),
  ];
  const remarkLines = remarks.map((remark) => remarkLine(remark, layout));
  if (layout.detail === "counted" && body.length > FEW_LINES && resource.changes.every(isCountable)) {
    return [titleLine(action, describeRef(resource), countEdits(changes, layout), layout), ...remarkLines];
  }
  return [heading(resource, remarks, layout)].concat(body, remarkLines);
}

/** In a long report, the count of changes to the schema shares the verdict's line. */
function crdLines(upgrade: UpgradeSummary, gist: Gist, layout: Layout): string[] {
  const [verdict = "", ...breaks] = upgradeLines(upgrade, layout, layout.detail === "whole");
  if (!layout.isLong) return [verdict, ...breaks, ...gistLines(gist, layout)];
  const counts = gist.lines.map(({ text }) => layout.colors.dim(inert(text)));
  return [[verdict, ...counts].join("  "), ...breaks];
}

function countEdits(changes: readonly Change[], style: Style): string {
  const lines = changes.reduce((sum, change) => sum + editedLines(change, style), 0);
  const where = changes.length === 1 ? inert(changes[0]?.path ?? "") : countOf(changes.length, "text");
  return `${countOf(lines, "line")} of diff in ${where}`;
}

function gistLines({ lines }: Gist, { colors, detail }: Layout): string[] {
  // The whole report has the changes that these lines would count.
  const shown = lines.filter(({ sign }) => sign !== "#" || detail !== "whole");
  return shown.map(
    ({ sign, text }) => INDENT + colors[GIST_COLORS[sign]](inert(sign === "#" ? text : `${sign} ${text}`)),
  );
}

function heading(resource: ResourceDiff, remarks: readonly Remark[], layout: Layout): string {
  const notable =
    resource.action === "unchanged" && remarks.some((remark) => !["normalized", "ignored"].includes(remark.label));
  const look = remarks[0]?.label === "moved" ? "moved" : "ineffective";
  const details = [describeLocation(resource), unusualApplier(resource, layout)].filter(Boolean).join("  ");
  return titleLine(notable ? look : resource.action, describeRef(resource), details, layout);
}

function unusualApplier({ applier }: ResourceDiff, { usualApplier }: Layout): string | undefined {
  const description = applier && describeApplier(applier);
  return description === undefined || description === usualApplier ? undefined : `(${description})`;
}

function groupLines(group: Group<ResourceDiff & Placement>, risk: Risk, layout: Layout): string[] {
  const [first] = group;
  const file = sharedFile(group);
  const gist = gistOf(first);
  const { equal, differing } = sharedChanges(group);
  const linesOf = (changes: readonly Change[]): string[] => {
    const shown = changes.filter((change) => gist.changes.includes(change));
    // A line belongs to one object.
    return changeLines(
      shown.map((change) => ({ ...change, line: undefined })),
      { ...layout, file },
    );
  };
  const remarks = weightyRemarksOf(first).filter((remark) => !layout.common.has(remarkKey(remark)));
  const namesAll = compareRisks(risk, "drift") <= 0 && distinctObjects(group).length > NAMES_IN_TITLE;
  return [
    titleLine("update", describeGroup(group), describeLocation({ file }), layout),
    ...gistLines(gist, layout),
    ...linesOf(equal),
    ...(differing.length > 0 ? [INDENT + layout.colors.dim(inert(describeExample(group)))] : []),
    ...linesOf(differing),
    ...remarks.map(({ label, message }) => remarkLine({ label, message }, layout)),
    ...(namesAll ? nameLines(listOf(namesOf(group)), layout) : []),
  ];
}

function nameLines(names: string, { colors, width }: Style): string[] {
  return wrapText(inert(names), width, INDENT + INDENT).map(colors.dim);
}

/** Empty for a hook that is not known to change. */
export function hookLines(hook: HookDiff, layout: Layout): string[] {
  if (!isChangedHook(hook)) return [];
  const all = hook.action === "delete" ? [] : hook.changes;
  const changes = layout.detail === "whole" ? all : all.filter((change) => !isVersionMark(change));
  // A hook is a script that runs, so it is read in full or nearly so.
  const detail = layout.detail === "whole" ? "whole" : "roomy";
  return [
    titleLine(hook.action, hookName(hook), describeLocation(hook), layout),
    remarkLine({ label: "hook", message: hookClause(hook) }, layout),
    ...changeLines(changes, { ...layout, detail, file: hook.file }),
  ];
}

export function commonRemarkBlock(layout: Layout): Block {
  const lines = [...layout.common.values()].flatMap((common) => commonRemarkLines(common, layout));
  return { lines, startsParagraph: true };
}

function commonRemarkLines({ remark, resources }: CommonRemark, layout: Layout): string[] {
  const { colors } = layout;
  const [sign, color] = LOOKS[remark.label];
  const objects = [...resources];
  const clusters = clusterNames(objects);
  const where = clusters.length > 0 ? ` in ${listOf(clusters, NAMES_IN_TITLE)}` : "";
  return [
    colors[color](`${sign} ${colors.bold(inert(countKinds(objects) + where))}`),
    remarkLine(remark, layout),
    ...nameLines(listOf(namesOf(objects), remark.label === "unknown" ? NAMES_IN_TITLE : MAX_NAMES), layout),
  ];
}
