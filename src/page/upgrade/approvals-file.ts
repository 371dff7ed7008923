import { uniqueBy } from "../../object/collections.js";
import type { JsonObject } from "../../object/json.js";
import { inlineYaml } from "../../render/text/yaml-text.js";
import { describeChange } from "../../render/upgrade/descriptions.js";
import type { UpgradeReport } from "../../report/upgrade-report.js";
import { approvalEntry, NO_APPROVALS } from "../../upgrade/policy/approvals.js";

/** The approvals that the report has, stale ones included, and those that `reasonFor` adds by fingerprint. */
export function approvalsText(report: UpgradeReport, reasonFor: (fingerprint: string) => string | undefined): string {
  const stale = report.staleApprovals.map(
    ({ approves, crd, rule, reason }): JsonObject => ({
      fingerprint: approves,
      ...(crd && { crd }),
      ...(rule && { rule }),
      reason,
    }),
  );
  const present = report.crds.flatMap(({ name, findings }) =>
    findings.flatMap((finding): JsonObject[] => {
      const reason = finding.approval?.reason ?? reasonFor(finding.fingerprint);
      return reason === undefined ? [] : [approvalEntry({ crd: name, finding }, describeChange(finding), reason)];
    }),
  );
  const entries = uniqueBy([...stale, ...present], ({ fingerprint }) => fingerprint).flatMap((entry) =>
    Object.entries(entry).map(([key, value], index) => `  ${index === 0 ? "-" : " "} ${key}: ${inlineYaml(value)}`),
  );
  return NO_APPROVALS + ["approvals:", ...entries, ""].join("\n");
}
