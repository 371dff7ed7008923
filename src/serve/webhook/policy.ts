import type { PolicyOptions } from "../../commands/upgrade/policy.js";
import { readApprovalsFile } from "../../config/approvals.js";
import { configuredVerdicts } from "../../config/verdicts.js";
import { messageOf } from "../../object/errors.js";
import type { CrdUpgrade } from "../../report/upgrade-report.js";
import { DEFAULT_APPROVALS, withApprovals } from "../../upgrade/policy/approvals.js";
import { withVerdicts } from "../../upgrade/policy/verdicts.js";

export type PolicyFiles = Pick<PolicyOptions, "config" | "approvals">;

export interface CurrentPolicy {
  apply(crd: CrdUpgrade): CrdUpgrade;
  /** Of the approvals that can match nothing. */
  readonly warnings: readonly string[];
  /** Why the files as they are now cannot be used. */
  readonly problem?: string;
}

/**
 * Gives a function that reads the verdicts and approvals anew. While a file is broken the last good ones stay in force,
 * so that a typo neither switches the guard off nor withdraws every approval.
 * @throws KubedeltaError when a file is broken from the start.
 */
export function followPolicy(files: PolicyFiles): () => CurrentPolicy {
  let policy = readPolicy(files);
  return () => {
    try {
      policy = readPolicy(files);
      return policy;
    } catch (error) {
      return { ...policy, problem: messageOf(error) };
    }
  };
}

function readPolicy({ config, approvals }: PolicyFiles): CurrentPolicy {
  const configured = configuredVerdicts(config);
  const verdicts = configured ? [configured] : [];
  const { approvals: entries, warnings } = readApprovalsFile(approvals ?? DEFAULT_APPROVALS, approvals !== undefined);
  const reasons = new Map(entries.map(({ fingerprint, reason }) => [fingerprint, reason]));
  return { apply: (crd) => withApprovals(withVerdicts(crd, verdicts), reasons), warnings };
}
