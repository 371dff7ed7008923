import { type ApprovalsFile, readApprovalsFile, recordApprovals } from "../../config/approvals.js";
import { readCrdifyConfig } from "../../config/crdify.js";
import { configuredVerdicts } from "../../config/verdicts.js";
import { CONSEQUENCE_RULES } from "../../consequences/rules/index.js";
import { describeChange } from "../../render/upgrade/descriptions.js";
import type { CrdUpgrade, UpgradeReport } from "../../report/upgrade-report.js";
import {
  approvalEntry,
  chooseFindings,
  DEFAULT_APPROVALS,
  staleApprovals,
  withApprovals,
} from "../../upgrade/policy/approvals.js";
import { withVerdicts } from "../../upgrade/policy/verdicts.js";
import { type ApprovalOptions, checkApprovalOptions } from "../options/approvals.js";

export interface PolicyOptions extends ApprovalOptions {
  /** Without it, `kubedelta.yaml` in the working directory, if there is one. */
  readonly config?: string | undefined;
  /** A configuration of crdify. For a rule that both set, `config` wins. */
  readonly crdifyConfig?: string | undefined;
}

type Judged = Required<Pick<UpgradeReport, "crds" | "staleApprovals" | "approvalsFile">>;

export interface Policy {
  readonly warnings: readonly string[];
  /** Sets the verdicts, records the approvals that were asked for, and marks the approved findings. */
  apply(crds: readonly CrdUpgrade[]): Promise<Judged>;
}

/** Reads every file first, so that a mistake in one ends the run before any long work. */
export function loadPolicy(options: PolicyOptions): Policy {
  const { approve = [], reason = "" } = options;
  checkApprovalOptions(options);
  const configured = configuredVerdicts(options.config);
  const crdify = options.crdifyConfig === undefined ? undefined : readCrdifyConfig(options.crdifyConfig);
  const policies = [configured, crdify?.policy].filter((policy) => policy !== undefined);
  const path = options.approvals ?? DEFAULT_APPROVALS;
  const read = (): ApprovalsFile => readApprovalsFile(path, options.approvals !== undefined && approve.length === 0);
  const { warnings } = read();

  return {
    warnings: [...(crdify?.warnings ?? []), ...warnings],
    async apply(compared) {
      const crds = compared.map((crd) => withVerdicts(crd, policies));
      // Read again, so that an edit made during a long run is not overwritten.
      const file = read();
      const approvals = file.approvals.filter(({ rule }) => !CONSEQUENCE_RULES.some(({ id }) => id === rule));
      const reasons = new Map(approvals.map((approval) => [approval.fingerprint, approval.reason]));
      const chosen = chooseFindings(crds, approve).filter(({ finding }) => !reasons.has(finding.fingerprint));
      const entries = chosen.map((choice) => approvalEntry(choice, describeChange(choice.finding), reason));
      await recordApprovals(path, file, entries);
      for (const { finding } of chosen) reasons.set(finding.fingerprint, reason);
      return {
        crds: crds.map((crd) => withApprovals(crd, reasons)),
        staleApprovals: staleApprovals(crds, approvals),
        approvalsFile: { file: path, entries: [...file.entries, ...entries] },
      };
    },
  };
}
