import { KubedeltaError } from "../object/errors.js";
import type { JsonObject } from "../object/json.js";
import { Setting } from "../object/settings.js";
import { describeChange } from "../render/upgrade-descriptions.js";
import type { CrdUpgrade, StaleApproval } from "../report/upgrade-report.js";
import { writeWhole } from "../sources/output-file.js";
import { readSettingsFile } from "../sources/settings-file.js";
import {
  type Approval,
  approvalEntry,
  chooseFindings,
  DEFAULT_APPROVALS,
  NO_APPROVALS,
  readApprovals,
  staleApprovals,
  withApprovals,
} from "../upgrade/policy/approvals.js";
import { configuredVerdicts } from "../upgrade/policy/config.js";
import { crdifyVerdicts } from "../upgrade/policy/crdify-config.js";
import { withVerdicts } from "../upgrade/policy/verdicts.js";
import { readConfig } from "./config.js";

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

interface ApprovalsFile {
  readonly text: string;
  readonly approvals: readonly Approval[];
}

/** Reads every file first, so that a mistake in one ends the run before any long work. */
export function loadPolicy(options: PolicyOptions): Policy {
  const { approve = [], reason = "" } = options;
  if (approve.length > 0 && reason.trim() === "") throw new KubedeltaError("--approve needs a --reason");
  if (approve.length === 0 && options.reason !== undefined) throw new KubedeltaError("--reason needs an --approve");
  const config = readConfig(options.config, "upgrade");
  const crdifyFile = options.crdifyConfig === undefined ? undefined : readSettingsFile(options.crdifyConfig, true);
  const crdify = crdifyFile && crdifyVerdicts(new Setting(crdifyFile));
  const policies = [config && configuredVerdicts(config), crdify?.policy].filter((policy) => policy !== undefined);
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

export function readApprovalsFile(path: string, mustExist: boolean): ApprovalsFile {
  const file = readSettingsFile(path, mustExist);
  if (file && file.value !== null) return { text: file.text, approvals: readApprovals(new Setting(file)) };
  const comments = file?.text.trim();
  return { text: comments ? `${comments}\n${NO_APPROVALS}` : NO_APPROVALS, approvals: [] };
}

async function record(path: string, text: string, entries: readonly JsonObject[]): Promise<void> {
  const { appendToYamlList } = await import("../sources/append-yaml.js");
  await writeWhole(path, appendToYamlList(text, "approvals", entries));
}
