import { groupBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import type { LintedObject, LintFinding, LintReport } from "../../report/lint-report.js";
import { inert } from "../text/inert.js";
import { type Colors, countOf, groupDigits, type RenderOptions, styleOf } from "../text/style.js";
import { describeLocation } from "../text/summary-text.js";

export function* renderLintText(report: LintReport, options: RenderOptions = {}): Generator<string> {
  const { colors } = styleOf(options);
  const lists = [
    { findings: report.fixed, fixed: true },
    { findings: report.findings, fixed: false },
  ];
  for (const { findings, fixed } of lists) {
    for (const group of groupBy(findings, (finding) => `${finding.file}\n${describeRef(finding)}`).values()) {
      yield `${colors.bold(inert(describeRef(group[0])))}\n`;
      for (const finding of group) yield describeFinding(finding, fixed, colors);
      yield "\n";
    }
  }
  if (report.unchecked.length > 0) yield `${describeUnchecked(report)}\n`;
  yield `${lintTally(report)}\n`;
}

function describeUnchecked({ unchecked }: LintReport): string {
  return [...groupBy(unchecked, ({ message }) => message)]
    .flatMap(([message, objects]) => [
      `Not checked, because ${inert(message)}:\n`,
      ...objects.map((object) => `  ${placeOf(object)}${inert(describeRef(object))}\n`),
    ])
    .join("");
}

function describeFinding(finding: LintFinding, fixed: boolean, colors: Colors): string {
  const { severity, message, rule, whyNotFixable } = finding;
  const paint = severity === "error" ? colors.red : colors.yellow;
  const label = fixed ? colors.green("fixed") : paint(severity);
  const remark = whyNotFixable ? `      ${colors.dim(`not fixable: ${inert(whyNotFixable)}`)}\n` : "";
  return `  ${placeOf(finding)}${label}: ${inert(message)} ${colors.dim(`[${rule}]`)}\n${remark}`;
}

function placeOf(object: LintedObject): string {
  return object.file === undefined ? "" : `${describeLocation(object)}: `;
}

export function lintTally({ checked, findings, fixed, unchecked, errors: problems }: LintReport): string {
  const fixable = findings.filter((finding) => finding.fixable).length;
  const found = findings.length > 0 ? countOf(findings.length, "finding") : "No findings";
  return [
    fixed.length > 0 && `Fixed ${groupDigits(fixed.length)}.`,
    `${found}${fixed.length > 0 ? " left" : ""} in ${countOf(checked, "checked object")}.`,
    fixable > 0 && `--fix can fix ${groupDigits(fixable)}.`,
    unchecked.length > 0 && `${countOf(unchecked.length, "object")} not checked.`,
    problems.length > 0 && `${countOf(problems.length, "problem")} with the input.`,
  ]
    .filter(Boolean)
    .join(" ");
}
