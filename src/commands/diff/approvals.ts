import { existsSync } from "node:fs";
import { KubedeltaError } from "../../object/errors.js";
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
  return (
    consequences.some(({ severity }) => severity !== "info") ||
    resources.some(({ upgrade }) => upgrade?.verdict === "breaking")
  );
}

async function readAndRecord(report: Reviewed, options: ApprovalOptions): Promise<Approved> {
  const { approvals: path = DEFAULT_APPROVALS, approve = [], reason = "" } = options;
  const { readApprovalsFile, recordApprovals } = await import("../../config/approvals.js");
  const file = readApprovalsFile(path, options.approvals !== undefined && approve.length === 0);
  const reasons = new Map(file.approvals.map((approval) => [approval.fingerprint, approval.reason]));
  const { chooseRisks } = await import("./risks.js");
  const chosen = chooseRisks(report, approve).filter(({ fingerprint }) => !reasons.has(fingerprint));
  const entries = chosen.map((risk) => risk.entry(reason));
  await recordApprovals(path, file, entries);
  for (const { fingerprint } of chosen) reasons.set(fingerprint, reason);
  return { reasons, warnings: file.warnings };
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
