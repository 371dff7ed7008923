import { groupBy } from "../../object/collections.js";
import type { InputProblem } from "../../object/manifest.js";
import { type ApplierReport, type DiffReport, isWithheld, type ResourceDiff } from "../../report/diff-report.js";
import { inert } from "./inert.js";
import { ageOf, type Colors, countOf, groupDigits } from "./style.js";

const CHOSEN_BY: Readonly<Record<ApplierReport["chosenBy"], string>> = {
  flags: "from the flags",
  object: "from the live object",
  majority: "like most of the input",
  default: "kubectl's default",
};

export function describeLocation({ file, line }: { file?: string | undefined; line?: number | undefined }): string {
  return inert([file, line].filter((part) => part !== undefined).join(":"));
}

export function describeProblem(problem: InputProblem): string {
  return `${describeLocation(problem)}: ${inert(problem.message)}`;
}

export function describeApplier({ mode, manager, forceConflicts, chosenBy }: ApplierReport): string {
  const name = manager === "kubectl-client-side-apply" && mode === "client-side" ? "kubectl" : inert(manager);
  return `${mode} apply by ${name}${forceConflicts && chosenBy === "flags" ? ", forcing conflicts" : ""}`;
}

/** Each distinct applier with the objects' reports of it, the commonest first. */
export function appliersOf({ resources }: DiffReport): [string, ApplierReport[]][] {
  const groups = groupBy(
    resources.flatMap(({ applier }) => applier ?? []),
    describeApplier,
  );
  return [...groups].sort(([, a], [, b]) => b.length - a.length);
}

/** What the manifests were compared with, and how they were taken to be applied. */
export function basisLines(report: DiffReport): string[] {
  const { type, name, serverVersion, capturedAt } = report.against;
  const age = capturedAt && ageOf(capturedAt, report.generatedAt);
  const details = [serverVersion, age && `taken ${age}`].filter(Boolean).join(", ");
  const source = { cluster: "cluster", snapshot: "snapshot", list: "the objects in", revision: "revision" }[type];
  const lines = [inert(`Compared with ${source} ${name}${details && ` (${details})`}.`)];
  if (type === "revision") return [`${lines[0]?.slice(0, -1)}, as if it alone had been applied. No cluster was read.`];
  const asked = report.resources.filter(({ dryRun }) => dryRun);
  if (asked.length > 0) {
    const differing = asked.filter(({ dryRun }) => dryRun?.disagreements.length).length;
    lines.push(
      `The server answered ${countOf(asked.length, "dry run")}, and ${differing === 0 ? "the model agreed on all" : `the model disagreed on ${differing}`}.`,
    );
  }
  const appliers = appliersOf(report);
  for (const [applier, uses] of appliers) {
    const reasons = [...new Set(uses.map((use) => use.chosenBy))].map((chosenBy, _, all) => {
      const count = uses.filter((use) => use.chosenBy === chosenBy).length;
      const reason = CHOSEN_BY[chosenBy] + (chosenBy === "object" && count > 1 ? "s" : "");
      return all.length > 1 ? `${groupDigits(count)} ${reason}` : reason;
    });
    const share = appliers.length > 1 ? ` for ${countOf(uses.length, "object")}` : "";
    lines.push(`Predicted ${applier}${share} (${reasons.join(", ")}).`);
  }
  return lines;
}

/** Unchanged only as far as can be known. */
export function isUncertain({ action, notes }: ResourceDiff): boolean {
  return action === "unchanged" && notes.some(({ kind }) => kind === "unknown");
}

/** `2 to update, 41 unchanged.` It says so wherever "unchanged" is not the whole truth. */
export function tally({ summary, resources, errors, skipped }: DiffReport, colors: Colors): string {
  const doubtful = resources.filter(isUncertain).length;
  const withheld = resources.filter(isWithheld).length;
  const counts = [
    [summary.create, "to create", colors.green],
    [summary.update, "to update", colors.yellow],
    [summary.recreate, "to recreate", colors.magenta],
    [summary.delete, "to delete", colors.red],
    [summary.rejected, "rejected", colors.red],
    [summary.unchecked - withheld, "unchecked", colors.red],
    [withheld, "unchecked for lack of Secret values", colors.yellow],
    [summary.unchanged - doubtful, "unchanged", String],
    [doubtful, "unchanged as far as can be known", colors.cyan],
    [skipped.length, "skipped", String],
    [summary.excluded, "excluded", String],
  ] as const;
  const parts = counts
    .filter(([count]) => count > 0)
    .map(([count, label, paint]) => paint(`${groupDigits(count)} ${label}`));
  const counted = parts.join(", ");
  const incomplete = colors.red(`Incomplete: ${countOf(errors.length, "part")} of the input could not be read.`);
  const sentences =
    errors.length > 0 ? [incomplete, counted && `Of the rest: ${counted}.`] : [`${counted || "No objects"}.`];
  const drifted = resources.filter(({ origin }) => origin === "drift").length;
  if (drifted > 0) sentences.push(`For ${countOf(drifted, "object")} that is drift, and not this change.`);
  if (summary.ignored > 0) sentences.push(`Rules ignore ${countOf(summary.ignored, "change")}.`);
  if (summary.normalized > 0 && !resources.some(({ notes }) => notes.some((note) => note.kind === "normalized"))) {
    const noun = resources.some(({ changes }) => changes.length > 0) ? "other difference" : "difference";
    const pronoun = summary.normalized === 1 ? "it" : "them";
    sentences.push(`The server erases ${countOf(summary.normalized, noun)}: --explain lists ${pronoun}.`);
  }
  return sentences.filter(Boolean).join(" ");
}
