import { groupBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import type { PlanOwner, PlanReport, PlanResource } from "../../report/plan-report.js";
import { changeLines } from "../diff/change-text.js";
import { remarksOf, sectionsOf } from "../diff/outline.js";
import { secondOpinionLines } from "../diff/second-opinion.js";
import {
  type Block,
  commonRemarkBlocks,
  hookLines,
  joinBlocks,
  type Layout,
  layoutOf,
  remarkLine,
  resourceLines,
  titleLine,
  warningLines,
} from "../diff/text.js";
import { inert } from "../text/inert.js";
import { type RenderOptions, type Style, styleOf } from "../text/style.js";
import { describeLocation } from "../text/summary-text.js";
import { type ClusterPlan, clustersOf, describeOwner, hasFailed, remarkOnOwner } from "./clusters.js";
import { describeExample, describeGroup, foldSameChanges, type Group, sharedChanges } from "./same-change.js";
import { planBasisLines, planHeadline, verdictLines } from "./verdict.js";

export interface PlanTextOptions extends RenderOptions {
  /** Lists each object, even where many get the same change. */
  readonly verbose?: boolean | undefined;
  readonly explain?: boolean | undefined;
}

const INDENT = "    ";

/** The plan for a person to read, in pieces that each end a line. */
export function renderPlanText(report: PlanReport, options: PlanTextOptions = {}): Generator<string> {
  return joinBlocks(blocksOf(report, options));
}

function* blocksOf(report: PlanReport, options: PlanTextOptions): Generator<Block> {
  const style = styleOf(options);
  const { colors } = style;
  const verdicts = verdictLines(report, colors);
  yield { lines: verdicts.length > 0 ? verdicts : [planHeadline(report, colors)] };
  for (const owner of report.owners.filter(hasFailed)) {
    yield { lines: failureLines(owner, style), startsParagraph: true };
  }
  for (const cluster of clustersOf(report)) {
    const blocks = [...clusterBlocks(cluster, options)];
    if (blocks.length === 0) continue;
    yield { lines: [colors.bold(`== ${inert(cluster.name)} ==`)], startsParagraph: true };
    yield* blocks;
  }
  for (const opinion of report.secondOpinions) {
    yield { lines: secondOpinionLines(opinion, style), startsParagraph: true };
  }
  yield { lines: [...planBasisLines(report).map(colors.dim), ...warningLines(report, style)], startsParagraph: true };
}

function failureLines(owner: PlanOwner, style: Style): string[] {
  const title = titleLine("rejected", `${describeOwner(owner)} failed`, describeLocation(owner), style);
  const cause = owner.message.split("\n").map((line) => INDENT + inert(line));
  return [title, ...cause];
}

function* clusterBlocks(cluster: ClusterPlan, options: PlanTextOptions): Generator<Block> {
  for (const [index, { title, resources }] of sectionsOf(cluster).entries()) {
    const { groups, rest } = options.verbose ? { groups: [], rest: resources } : foldSameChanges(resources);
    // Hooks and the remarks on owners belong to this change, which is the first section.
    const part = index === 0 ? { ...cluster, resources: rest } : { ...cluster, resources: rest, owners: [], hooks: [] };
    const layout = layoutOf(part, options);
    const blocks = [
      ...groups.map((group) => ({ lines: groupLines(group, layout), startsParagraph: true })),
      ...ownerBlocks(part, layout),
      ...commonRemarkBlocks(layout).map((block) => ({ ...block, startsParagraph: true })),
    ];
    if (title !== undefined && blocks.length > 0) {
      yield { lines: [layout.colors.bold(inert(title))], startsParagraph: true };
    }
    yield* blocks;
  }
}

function groupLines(group: Group<PlanResource>, layout: Layout): string[] {
  const [first] = group;
  const file = group.every((resource) => resource.file === first.file) ? first.file : undefined;
  const { equal, differing } = sharedChanges(group);
  const context = { ...layout, file };
  const example = `${describeExample(group)} (--verbose lists each)`;
  return [
    titleLine("update", describeGroup(group), describeLocation({ file }), layout),
    ...changeLines(equal, context),
    ...(differing.length > 0 ? [INDENT + layout.colors.dim(example)] : []),
    ...changeLines(differing, context),
    ...remarksOf(first).map((remark) => remarkLine(remark, layout)),
  ];
}

function* ownerBlocks({ owners, resources, hooks }: ClusterPlan, layout: Layout): Generator<Block> {
  const remarks = new Map(owners.map((owner) => [describeRef(owner), remarkOnOwner(owner)]));
  const resourcesOf = groupBy(resources, ({ owner }) => owner);
  const hooksOf = groupBy(hooks, ({ owner }) => owner);
  for (const owner of new Set([...remarks.keys(), ...resourcesOf.keys(), ...hooksOf.keys()])) {
    const remark = remarks.get(owner);
    const lines = [
      ...(resourcesOf.get(owner) ?? []).flatMap((resource) => resourceLines(resource, layout)),
      ...(hooksOf.get(owner) ?? []).flatMap((hook) => hookLines(hook, layout)),
    ];
    if (lines.length === 0 && !remark) continue;
    const name = layout.colors.cyan(inert(owner));
    const heading = remark ? `${name} (${inert(remark)})` : name;
    yield { lines: [heading].concat(lines), startsParagraph: true };
  }
}
