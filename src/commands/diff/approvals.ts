import { existsSync } from "node:fs";
import { CONSEQUENCE_RULES } from "../../consequences/rules/index.js";
import { uniqueBy } from "../../object/collections.js";
import { KubedeltaError } from "../../object/errors.js";
import { describeRef } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { chooseBy } from "../../report/choose-approvals.js";
import type { Consequence } from "../../report/consequence.js";
import type { DiffReport, ResourceDiff } from "../../report/diff-report.js";
import { DEFAULT_APPROVALS } from "../../upgrade/policy/approvals.js";
import type { ApprovalOptions } from "../options/approvals.js";

type Reviewed = Pick<DiffReport, "consequences" | "resources" | "warnings">;
/** By fingerprint. */
type Reasons = ReadonlyMap<string, string>;

interface Approved {
  readonly reasons: Reasons;
  readonly warnings: readonly string[];
}

/** Records the approvals that were asked for, and marks the approved consequences and breaks of CRDs. */
export async function withApprovalsOf<Report extends Reviewed>(
  report: Report,
  options: ApprovalOptions,
): Promise<Report> {
  const isAskedFor = options.approvals !== undefined || Boolean(options.approve?.length);
  if (isAskedFor) return marked(report, await readAndRecord(report, options));
  if (!hasApprovable(report) || !existsSync(DEFAULT_APPROVALS)) return report;
  try {
    return marked(report, await readAndRecord(report, options));
  } catch (error) {
    // A file that nobody named must not end a diff. Without it, every danger stays open.
    if (!(error instanceof KubedeltaError)) throw error;
    return { ...report, warnings: [...report.warnings, `No approval counts: ${error.message}.`] };
  }
}

function hasApprovable({ consequences = [], resources }: Reviewed): boolean {
  return consequences.some(needsApproval) || resources.some(({ upgrade }) => upgrade?.verdict === "breaking");
}

function needsApproval({ severity }: Consequence): boolean {
  return severity !== "info";
}

async function readAndRecord({ consequences = [] }: Reviewed, options: ApprovalOptions): Promise<Approved> {
  const { approvals: path = DEFAULT_APPROVALS, approve = [], reason = "" } = options;
  const { readApprovalsFile, recordApprovals } = await import("../../config/approvals.js");
  const file = readApprovalsFile(path, options.approvals !== undefined && approve.length === 0);
  const reasons = new Map(file.approvals.map((approval) => [approval.fingerprint, approval.reason]));
  const chosen = choose(consequences, approve).filter(({ fingerprint }) => !reasons.has(fingerprint));
  const entries = chosen.map((consequence) => entryOf(consequence, reason));
  await recordApprovals(path, file, entries);
  for (const { fingerprint } of chosen) reasons.set(fingerprint, reason);
  return { reasons, warnings: file.warnings };
}

function choose(all: readonly Consequence[], words: readonly string[]): Consequence[] {
  const rules = CONSEQUENCE_RULES.map(({ id }) => id);
  const approvable = {
    all,
    rules,
    noun: "consequence of this change",
    idsOf: (one: Consequence) => one,
    needsApproval,
  };
  const named = words.flatMap((word) => chooseBy(word, approvable));
  return uniqueBy(named, ({ fingerprint }) => fingerprint);
}

function entryOf(consequence: Consequence, reason: string): JsonObject {
  const { fingerprint, rule, cluster, message } = consequence;
  const at = cluster === undefined ? describeRef(consequence) : `${describeRef(consequence)} in ${cluster}`;
  return { fingerprint, rule, at, change: message, reason };
}

function marked<Report extends Reviewed>(report: Report, { reasons, warnings }: Approved): Report {
  const { consequences = [], resources } = report;
  return {
    ...report,
    consequences: consequences.map((consequence) => withApproval(consequence, reasons)),
    resources: resources.map((resource) => withApprovedBreaks(resource, reasons)),
    warnings: [...report.warnings, ...warnings],
  };
}

function withApprovedBreaks(resource: ResourceDiff, reasons: Reasons): ResourceDiff {
  const { upgrade } = resource;
  if (!upgrade) return resource;
  const breaking = upgrade.breaking.map((finding) => withApproval(finding, reasons));
  return { ...resource, upgrade: { ...upgrade, breaking } };
}

function withApproval<T extends { readonly fingerprint: string }>(finding: T, reasons: Reasons): T {
  const reason = reasons.get(finding.fingerprint);
  return reason === undefined ? finding : { ...finding, approval: { reason } };
}
