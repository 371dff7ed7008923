import {
  type CrdUpgrade,
  type UpgradeFinding,
  VERDICTS,
  type Verdict,
  worstVerdict,
} from "../../report/upgrade-report.js";

/** The verdict that a configuration gives a finding. Undefined where it has no opinion. */
export type VerdictPolicy = (finding: UpgradeFinding) => Verdict | undefined;

/** The first policy with an opinion wins. */
export function withVerdicts(crd: CrdUpgrade, policies: readonly VerdictPolicy[]): CrdUpgrade {
  if (policies.length === 0 || crd.findings.length === 0) return crd;
  const findings = crd.findings
    .map((finding) => {
      const verdict = policies.map((policy) => policy(finding)).find(Boolean) ?? finding.verdict;
      return verdict === finding.verdict ? finding : { ...finding, verdict, ruleVerdict: finding.verdict };
    })
    .sort((a, b) => VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict));
  return { ...crd, verdict: worstVerdict(findings), findings };
}
