import { describeRef } from "../../object/identity.js";
import type { DiffReport, ResourceDiff } from "../../report/diff-report.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits, type RenderOptions, type Style, styleOf } from "../text/style.js";
import { appliersOf, basisLines, describeApplier, describeLocation, tally } from "../text/summary-text.js";
import { wrapWords } from "../text/wrap.js";
import { upgradeLines } from "../upgrade/summary.js";
import { changeLines, placeOf } from "./change-text.js";
import { ignoredRemarks, type Remark, remarksOf, sectionsOf } from "./outline.js";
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

/** The report for a person to read, in pieces that each end a line. */
export function* renderDiffText(
  report: DiffReport,
  options: RenderOptions & { readonly explain?: boolean | undefined } = {},
): Generator<string> {
  const style = styleOf(options);
  const { colors } = style;
  const common = commonRemarks(report.resources);
  const usualApplier = appliersOf(report)[0]?.[0];
  let separator = "";
  for (const { title, resources } of sectionsOf(report)) {
    let opening = title === undefined ? "" : `${separator}${colors.bold(inert(title))}\n`;
    for (const resource of resources) {
      const all = remarksOf(resource);
      const ignored = options.explain ? ignoredRemarks(resource) : [];
      const remarks = [...all.filter((remark) => !common.has(keyOf(remark))), ...ignored];
      const saidElsewhere = resource.action === "unchanged" || (resource.action === "unchecked" && all.length > 0);
      if (saidElsewhere && remarks.length + resource.changes.length === 0) continue;
      const applier = resource.applier && describeApplier(resource.applier);
      const lines = [heading(resource, remarks, applier === usualApplier ? undefined : applier, style)].concat(
        resource.upgrade ? upgradeLines(resource.upgrade, style) : [],
        changeLines(resource.changes, { ...style, file: resource.file, now: report.generatedAt }),
        remarks.map((remark) => remarkLine(remark, style)),
      );
      yield `${opening}${lines.join("\n")}\n`;
      [opening, separator] = ["", "\n"];
    }
  }
  for (const skipped of options.explain ? report.skipped : []) {
    yield `${colors.dim(inert(`= ${describeRef(skipped)} is skipped: ${skipped.reason}`))}\n`;
    separator = "\n";
  }
  for (const { remark, resources } of common.values()) {
    yield `${commonRemarkLines(remark, resources, style).join("\n")}\n`;
    separator = "\n";
  }
  for (const opinion of report.secondOpinions) {
    yield `${separator}${secondOpinionLines(opinion, style).join("\n")}\n`;
    separator = "\n";
  }
  const warnings = report.warnings.map((warning) => `${colors.yellow("Warning:")} ${inert(warning)}`);
  const breaking = report.resources.filter(({ upgrade }) => upgrade?.verdict === "breaking").length;
  if (breaking > 0)
    warnings.push(colors.red(`Breaking upgrade of ${countOf(breaking, "CRD")}: kubedelta upgrade has the details.`));
  yield `${separator}${[...basisLines(report).map(colors.dim), ...warnings, tally(report, colors)].join("\n")}\n`;
}

function keyOf({ label, message }: Remark): string {
  return `${label} ${message}`;
}

/** The remarks that many objects share. Why an object is rejected or recreated always stays beside it. */
function commonRemarks(all: readonly ResourceDiff[]): Map<string, { remark: Remark; resources: Set<ResourceDiff> }> {
  const groups = new Map<string, { remark: Remark; resources: Set<ResourceDiff> }>();
  for (const resource of all) {
    for (const remark of remarksOf(resource)) {
      if (["rejected", "recreate", "delete", "goes with it"].includes(remark.label)) continue;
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
  return colors[color](`${sign} ${colors.bold(name)}`) + (details && padding + colors.dim(details));
}

function remarkLine(remark: Remark, { colors }: Style): string {
  const label = colors[LOOKS[remark.label][1]](`${remark.label}:`);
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
