import { type ApprovalsFile, readApprovalsFile } from "../../config/approvals.js";
import { readCrdifyConfig } from "../../config/crdify.js";
import { configuredVerdicts } from "../../config/verdicts.js";
import { KubedeltaError } from "../../object/errors.js";
import type { JsonObject } from "../../object/json.js";
import { describeChange } from "../../render/upgrade/descriptions.js";
import type { CrdUpgrade, StaleApproval } from "../../report/upgrade-report.js";
import { writeWhole } from "../../system/output-file.js";
import {
  approvalEntry,
  chooseFindings,
  DEFAULT_APPROVALS,
  staleApprovals,
  withApprovals,
} from "../../upgrade/policy/approvals.js";
import { withVerdicts } from "../../upgrade/policy/verdicts.js";

export interface PolicyOptions {
  /** Without it, `kubedelta.yaml` in the working directory, if there is one. */
  readonly config?: string | undefined;
  /** A configuration of crdify. For a rule that both set, `config` wins. */
  readonly crdifyConfig?: string | undefined;
  /** Without it, `kubedelta-approvals.yaml` in the working directory, if there is one. */
  readonly approvals?: string | undefined;
  /** Fingerprints and rules whose present findings are added to the approvals file. It needs a `reason`. */
  readonly approve?: readonly string[] | undefined;
  readonly reason?: string | undefined;
}

export interface Policy {
  readonly warnings: readonly string[];
  /** Sets the verdicts, records the approvals that were asked for, and marks the approved findings. */
  apply(crds: readonly CrdUpgrade[]): Promise<{ crds: CrdUpgrade[]; staleApprovals: StaleApproval[] }>;
}

/** Reads every file first, so that a mistake in one ends the run before any long work. */
export function loadPolicy(options: PolicyOptions): Policy {
  const { approve = [], reason = "" } = options;
  if (approve.length > 0 && reason.trim() === "") throw new KubedeltaError("--approve needs a --reason");
  if (approve.length === 0 && options.reason !== undefined) throw new KubedeltaError("--reason needs an --approve");
  const configured = configuredVerdicts(options.config);
  const crdify = options.crdifyConfig === undefined ? undefined : readCrdifyConfig(options.crdifyConfig);
  const policies = [configured, crdify?.policy].filter((policy) => policy !== undefined);
  const path = options.approvals ?? DEFAULT_APPROVALS;
  const read = (): ApprovalsFile => readApprovalsFile(path, options.approvals !== undefined && approve.length === 0);
  read();

  return {
    warnings: crdify?.warnings ?? [],
    async apply(compared) {
      const crds = compared.map((crd) => withVerdicts(crd, policies));
      // Read again, so that an edit made during a long run is not overwritten.
      const { text, approvals } = read();
      const reasons = new Map(approvals.map((approval) => [approval.fingerprint, approval.reason]));
      const chosen = chooseFindings(crds, approve).filter(({ finding }) => !reasons.has(finding.fingerprint));
      const entries = chosen.map((choice) => approvalEntry(choice, describeChange(choice.finding), reason));
      if (entries.length > 0) await record(path, text, entries);
      for (const { finding } of chosen) reasons.set(finding.fingerprint, reason);
      return { crds: crds.map((crd) => withApprovals(crd, reasons)), staleApprovals: staleApprovals(crds, approvals) };
    },
  };
}

async function record(path: string, text: string, entries: readonly JsonObject[]): Promise<void> {
  const { appendToYamlList } = await import("../../yaml/append.js");
  await writeWhole(path, appendToYamlList(text, "approvals", entries));
}
