import { describeRef } from "../../object/identity.js";
import { type DiffReport, type HookDiff, isChangedHook, type ResourceDiff } from "../../report/diff-report.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits, type RenderOptions, type Style, styleOf } from "../text/style.js";
import { appliersOf, basisLines, describeApplier, describeLocation, tally } from "../text/summary-text.js";
import { wrapWords } from "../text/wrap.js";
import { upgradeLines } from "../upgrade/summary.js";
import { changeLines, placeOf } from "./change-text.js";
import { hookClause, hookName } from "./hook-text.js";
import { ignoredRemarks, type Remark, remarksOf, type Section, sectionsOf } from "./outline.js";
import { secondOpinionLines } from "./second-opinion.js";

type Color = "green" | "yellow" | "magenta" | "red" | "cyan" | "dim";

const LOOKS: Readonly<Record<Remark["label"], readonly [sign: string, color: Color]>> = {
  create: ["+", "green"],
  update: ["~", "yellow"],
  recreate: ["±", "magenta"],
  delete: ["-", "red"],
  rejected: ["✗", "red"],
  unchecked: ["?", "red"],
  unchanged: ["=", "dim"],
  normalized: ["=", "dim"],
  ineffective: ["!", "yellow"],
  foreign: ["!", "cyan"],
  conflict: ["!", "magenta"],
  unknown: ["!", "cyan"],
  ignored: ["=", "dim"],
  "goes with it": ["-", "red"],
  "dry run": ["!", "magenta"],
  moved: ["→", "cyan"],
  hook: ["!", "cyan"],
};
const INDENT = "    ";
const LOCATION_COLUMN = 56;
/** A remark on more objects than this is printed once, with their names. */
const MAX_REPEATS = 3;
const MAX_NAMES = 8;
/** Why an object is rejected, recreated or deleted always stays beside it. */
const NEVER_SHARED: readonly Remark["label"][] = ["rejected", "recreate", "delete", "goes with it"];

interface CommonRemark {
  readonly remark: Remark;
  readonly resources: Set<ResourceDiff>;
}

export interface Layout extends Style {
  readonly explain: boolean;
  readonly now: string;
  /** By `keyOf`. These are printed once, below the objects. */
  readonly common: ReadonlyMap<string, CommonRemark>;
  /** A heading names an object's applier only where it is another. */
  readonly usualApplier: string | undefined;
}

type TextOptions = RenderOptions & { readonly explain?: boolean | undefined };

/** The report for a person to read, in pieces that each end a line. */
export function renderDiffText(report: DiffReport, options: TextOptions = {}): Generator<string> {
  return joinBlocks(blocksOf(report, layoutOf(report, options)));
}

export function layoutOf(report: DiffReport, options: TextOptions): Layout {
  return {
    ...styleOf(options),
    explain: options.explain ?? false,
    now: report.generatedAt,
    common: commonRemarks(report.resources),
    usualApplier: appliersOf(report)[0]?.[0],
  };
}

export function* joinBlocks(blocks: Iterable<Block>): Generator<string> {
  let isFirst = true;
  for (const { lines, startsParagraph } of blocks) {
    const gap = startsParagraph && !isFirst ? "\n" : "";
    yield `${gap}${lines.join("\n")}\n`;
    isFirst = false;
  }
}

export interface Block {
  readonly lines: readonly string[];
  readonly startsParagraph?: boolean;
}

function* blocksOf(report: DiffReport, layout: Layout): Generator<Block> {
  for (const section of sectionsOf(report)) yield* sectionBlocks(section, layout);
  const hooks = (report.hooks ?? []).flatMap((hook) => hookLines(hook, layout));
  if (hooks.length > 0) yield { lines: hooks, startsParagraph: true };
  if (layout.explain) {
    for (const skipped of report.skipped) yield { lines: [skippedLine(skipped, layout)] };
  }
  yield* commonRemarkBlocks(layout);
  for (const opinion of report.secondOpinions) {
    yield { lines: secondOpinionLines(opinion, layout), startsParagraph: true };
  }
  yield { lines: closingLines(report, layout), startsParagraph: true };
}

/** A section that has no object to show has no title either. */
function* sectionBlocks({ title, resources }: Section, layout: Layout): Generator<Block> {
  let pendingTitle = title;
  for (const resource of resources) {
    const lines = resourceLines(resource, layout);
    if (lines.length === 0) continue;
    if (pendingTitle !== undefined) yield { lines: [layout.colors.bold(inert(pendingTitle))], startsParagraph: true };
    pendingTitle = undefined;
    yield { lines };
  }
}

/** Empty where the tally or a common remark says all that there is to say. */
export function resourceLines(resource: ResourceDiff, layout: Layout): string[] {
  const { action, changes, upgrade, file } = resource;
  const all = remarksOf(resource);
  const own = all.filter((remark) => !layout.common.has(keyOf(remark)));
  const remarks = layout.explain ? own.concat(ignoredRemarks(resource)) : own;
  const saidElsewhere = action === "unchanged" || (action === "unchecked" && all.length > 0);
  if (saidElsewhere && remarks.length + changes.length === 0) return [];

  const applier = resource.applier && describeApplier(resource.applier);
  const unusualApplier = applier === layout.usualApplier ? undefined : applier;
  return [heading(resource, remarks, unusualApplier, layout)].concat(
    upgrade ? upgradeLines(upgrade, layout) : [],
    changeLines(changes, { ...layout, file }),
    remarks.map((remark) => remarkLine(remark, layout)),
  );
}

/** Empty for a hook that is not known to change. */
export function hookLines(hook: HookDiff, layout: Layout): string[] {
  if (!isChangedHook(hook)) return [];
  const changes = hook.action === "delete" ? [] : hook.changes;
  return [
    titleLine(hook.action, hookName(hook), describeLocation(hook), layout),
    remarkLine({ label: "hook", message: hookClause(hook) }, layout),
    ...changeLines(changes, { ...layout, file: hook.file }),
  ];
}

function skippedLine(skipped: DiffReport["skipped"][number], { colors }: Style): string {
  return colors.dim(inert(`= ${describeRef(skipped)} is skipped: ${skipped.reason}`));
}

function closingLines(report: DiffReport, style: Style): string[] {
  const { colors } = style;
  return [...basisLines(report).map(colors.dim), ...warningLines(report, style), tally(report, colors)];
}

export function warningLines(report: Pick<DiffReport, "warnings" | "resources">, { colors }: Style): string[] {
  const warnings = report.warnings.map((warning) => `${colors.yellow("Warning:")} ${inert(warning)}`);
  const breaking = report.resources.filter(({ upgrade }) => upgrade?.verdict === "breaking").length;
  if (breaking > 0)
    warnings.push(colors.red(`Breaking upgrade of ${countOf(breaking, "CRD")}: kubedelta upgrade has the details.`));
  return warnings;
}

function keyOf({ label, message }: Remark): string {
  return `${label} ${message}`;
}

/** The remarks that many objects share. */
function commonRemarks(all: readonly ResourceDiff[]): Map<string, CommonRemark> {
  const groups = new Map<string, CommonRemark>();
  for (const resource of all) {
    for (const remark of remarksOf(resource)) {
      if (NEVER_SHARED.includes(remark.label)) continue;
      const group = groups.get(keyOf(remark)) ?? { remark, resources: new Set() };
      group.resources.add(resource);
      groups.set(keyOf(remark), group);
    }
  }
  return new Map([...groups].filter(([, { resources }]) => resources.size > MAX_REPEATS));
}

function heading(
  resource: ResourceDiff,
  remarks: readonly Remark[],
  applier: string | undefined,
  style: Style,
): string {
  const notable =
    resource.action === "unchanged" && remarks.some((remark) => !["normalized", "ignored"].includes(remark.label));
  const details = [describeLocation(resource), applier && `(${applier})`].filter(Boolean).join("  ");
  const look = remarks[0]?.label === "moved" ? "moved" : "ineffective";
  return titleLine(notable ? look : resource.action, describeRef(resource), details, style);
}

/** `details` are escaped already. */
export function titleLine(look: Remark["label"], text: string, details: string, { colors }: Style): string {
  const [sign, color] = LOOKS[look];
  const name = inert(text);
  const padding = " ".repeat(Math.max(LOCATION_COLUMN - 2 - name.length, 2));
  const title = colors[color](`${sign} ${colors.bold(name)}`);
  return details ? title + padding + colors.dim(details) : title;
}

export function remarkLine(remark: Remark, { colors }: Style): string {
  const [, color] = LOOKS[remark.label];
  const label = colors[color](`${remark.label}:`);
  return `${INDENT}${label} ${inert(remark.message)}${colors.dim(placeOf(remark))}`;
}

export function commonRemarkBlocks(layout: Layout): Block[] {
  return [...layout.common.values()].map(({ remark, resources }) => ({
    lines: commonRemarkLines(remark, resources, layout),
  }));
}

function commonRemarkLines({ label, message }: Remark, resources: ReadonlySet<ResourceDiff>, style: Style): string[] {
  const { colors } = style;
  const [sign, color] = LOOKS[label];
  const names = [...resources].slice(0, MAX_NAMES).map((resource) => inert(describeRef(resource)));
  const unnamed = resources.size - names.length;
  if (unnamed > 0) names.push(`and ${groupDigits(unnamed)} more, which -o json lists`);
  const listed = names.map((name, index) => (index < names.length - 1 ? `${name},` : name));
  const margin = INDENT + INDENT;
  return [
    colors[color](`${sign} ${colors.bold(countOf(resources.size, "object"))}`),
    remarkLine({ label, message }, style),
    ...wrapWords(listed, style.width - margin.length, "").map((line) => margin + colors.dim(line)),
  ];
}
