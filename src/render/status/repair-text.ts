import { describeRef } from "../../object/identity.js";
import type { Repair, StatusReport } from "../../report/status-report.js";
import { inert } from "../text/inert.js";
import { type RenderOptions, styleOf } from "../text/style.js";
import { wrapText } from "../text/wrap.js";
import { valueText } from "./text.js";

const OUTCOMES: Readonly<Record<Repair["outcome"], string>> = {
  planned: "not written",
  resumed: "written, and the controller has resumed: the status and the workloads agree",
  "still-wrong": "written, and the controller has acted, but something still disagrees",
  silent: "written, but the controller has not acted since. It may still be frozen: read its log, or restart it",
  failed: "failed",
};

export function renderRepairPlan(repairs: readonly Repair[], options: RenderOptions = {}): string {
  const { colors, width } = styleOf(options);
  const lines = repairs.flatMap((repair) => [
    `${colors.yellow("~")} ${colors.bold(inert(describeRef(repair)))}`,
    ...repair.changes.map((change) => `    ${inert(changeText(change))}`),
    ...repair.notes.flatMap((note) => wrapText(inert(note), width, "    ")),
  ]);
  return `\nPlan, through the status subresource:\n${lines.join("\n")}\n\n`;
}

function changeText({ path, before, after }: Repair["changes"][number]): string {
  if (after === undefined) return `- ${path}   ${valueText(before)}`;
  return `~ ${path}   ${valueText(before)} → ${valueText(after)}`;
}

export function describeOutcome({ outcome, error }: Repair): string {
  return error ? `${OUTCOMES[outcome]}: ${error}` : OUTCOMES[outcome];
}

export function renderRepairOutcomes({ repairs = [], backupFile }: StatusReport, options: RenderOptions = {}): string {
  const { colors } = styleOf(options);
  if (backupFile === undefined) return repairs.length > 0 ? "Nothing was written.\n" : "There is nothing to repair.\n";
  const lines = repairs.map((repair) => {
    const sign = repair.outcome === "resumed" ? colors.green("✓") : colors.red("✗");
    const text = inert(`${describeRef(repair)}: ${describeOutcome(repair)}`);
    return `${sign} ${text}`;
  });
  return `${lines.join("\n")}\nThe previous status is saved in ${inert(backupFile)}.\n`;
}
