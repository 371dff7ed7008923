import type { CrdUpgrade, UpgradeFinding, UpgradeReport } from "./upgrade-report.js";

export const FAIL_ON = ["breaking", "caution", "undecided", "affected"] as const;

/** `caution` implies `undecided`, which implies `breaking`. */
export type FailOn = (typeof FAIL_ON)[number];

/**
 * 2 when input could not be read or something that `failOn` names could not be checked,
 * 1 for an unapproved finding that it names, else 0. An empty list is `--fail-on none`.
 */
export function upgradeExitCode({ crds, errors }: UpgradeReport, failOn: readonly FailOn[] = ["breaking"]): 0 | 1 | 2 {
  const byObjects = failOn.includes("affected");
  if (errors.length > 0) return 2;
  if (failOn.length > 0 && crds.some(({ change }) => change === "unchecked")) return 2;
  if (byObjects && crds.some(hasUncheckedObjects)) return 2;
  if (byObjects && crds.some(hasUnapprovedImpact)) return 1;
  return crds.some(({ findings }) => findings.some((finding) => fails(finding, failOn))) ? 1 : 0;
}

function fails({ verdict, proof, approval }: UpgradeFinding, failOn: readonly FailOn[]): boolean {
  if (approval || verdict === "safe") return false;
  if (failOn.includes("caution") || failOn.includes(verdict)) return true;
  return failOn.includes("undecided") && (verdict === "breaking" || proof === "undecided");
}

function hasUncheckedObjects({ change, impact }: CrdUpgrade): boolean {
  return (change === "changed" || change === "removed") && (impact === undefined || impact.unchecked.length > 0);
}

/** An object is not traced to one finding, so it is excused only when every finding that could hurt it is approved. */
function hasUnapprovedImpact({ impact, findings }: CrdUpgrade): boolean {
  if (!impact || impact.affectedCount + impact.lostVersions.length === 0) return false;
  const harmful = findings.filter(
    ({ verdict, ruleVerdict, proof }) => (ruleVerdict ?? verdict) === "breaking" || proof === "undecided",
  );
  return harmful.length === 0 || harmful.some(({ approval }) => !approval);
}
