import { describeRef } from "../../object/identity.js";
import type { DiffReport, ResourceDiff } from "../../report/diff-report.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits, type RenderOptions, type Style, styleOf } from "../text/style.js";
import { appliersOf, basisLines, describeApplier, describeLocation, tally } from "../text/summary-text.js";
import { wrapWords } from "../text/wrap.js";
import { upgradeLines } from "../upgrade/summary.js";
import { changeLines, placeOf } from "./change-text.js";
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

interface Layout extends Style {
  readonly explain: boolean;
  readonly now: string;
  /** By `keyOf`. These are printed once, below the objects. */
  readonly common: ReadonlyMap<string, CommonRemark>;
  /** A heading names an object's applier only where it is another. */
  readonly usualApplier: string | undefined;
}

/** The report for a person to read, in pieces that each end a line. */
export function* renderDiffText(
  report: DiffReport,
  options: RenderOptions & { readonly explain?: boolean | undefined } = {},
): Generator<string> {
  const layout: Layout = {
    ...styleOf(options),
    explain: options.explain ?? false,
    now: report.generatedAt,
    common: commonRemarks(report.resources),
    usualApplier: appliersOf(report)[0]?.[0],
  };
  let isFirst = true;
  for (const { lines, startsParagraph } of blocksOf(report, layout)) {
    const gap = startsParagraph && !isFirst ? "\n" : "";
    yield `${gap}${lines.join("\n")}\n`;
    isFirst = false;
  }
}

interface Block {
  readonly lines: readonly string[];
  readonly startsParagraph?: boolean;
}

function* blocksOf(report: DiffReport, layout: Layout): Generator<Block> {
  for (const section of sectionsOf(report)) yield* sectionBlocks(section, layout);
  if (layout.explain) {
    for (const skipped of report.skipped) yield { lines: [skippedLine(skipped, layout)] };
  }
  for (const { remark, resources } of layout.common.values()) {
    yield { lines: commonRemarkLines(remark, resources, layout) };
  }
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
function resourceLines(resource: ResourceDiff, layout: Layout): string[] {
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

function skippedLine(skipped: DiffReport["skipped"][number], { colors }: Style): string {
  return colors.dim(inert(`= ${describeRef(skipped)} is skipped: ${skipped.reason}`));
}

function closingLines(report: DiffReport, { colors }: Style): string[] {
  const warnings = report.warnings.map((warning) => `${colors.yellow("Warning:")} ${inert(warning)}`);
  const breaking = report.resources.filter(({ upgrade }) => upgrade?.verdict === "breaking").length;
  if (breaking > 0)
    warnings.push(colors.red(`Breaking upgrade of ${countOf(breaking, "CRD")}: kubedelta upgrade has the details.`));
  return [...basisLines(report).map(colors.dim), ...warnings, tally(report, colors)];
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
  { colors }: Style,
): string {
  const notable =
    resource.action === "unchanged" && remarks.some((remark) => !["normalized", "ignored"].includes(remark.label));
  const [sign, color] = LOOKS[notable ? "ineffective" : resource.action];
  const name = inert(describeRef(resource));
  const details = [describeLocation(resource), applier && `(${applier})`].filter(Boolean).join("  ");
  const padding = " ".repeat(Math.max(LOCATION_COLUMN - 2 - name.length, 2));
  const title = colors[color](`${sign} ${colors.bold(name)}`);
  return details ? title + padding + colors.dim(details) : title;
}

function remarkLine(remark: Remark, { colors }: Style): string {
  const [, color] = LOOKS[remark.label];
  const label = colors[color](`${remark.label}:`);
  return `${INDENT}${label} ${inert(remark.message)}${colors.dim(placeOf(remark))}`;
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
