import type { Findings } from "../../diff/report.js";
import { CRD_KIND, sameKind } from "../../object/identity.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { Policy } from "../upgrade/policy.js";

/** A sentence for each CRD among the steps that would change in a breaking way that nobody has approved. */
export async function unapprovedBreaks(
  inputs: readonly Findings[],
  steps: readonly SyncStep[],
  readPolicy: () => Promise<Policy>,
): Promise<string[]> {
  const names = new Set(
    steps
      .filter((step) => sameKind(step, CRD_KIND) && step.action === "update" && step.outcome === "planned")
      .map(({ name }) => name),
  );
  if (names.size === 0) return [];
  const { upgradeOf } = await import("../../engine/crd-upgrades.js");
  const subjects = inputs
    .flatMap(({ entries }) => [...entries.keys()])
    .filter(({ ref }) => sameKind(ref, CRD_KIND) && names.has(ref.name));
  const upgrades = await Promise.all(subjects.map((subject) => upgradeOf(subject)));
  const policy = await readPolicy();
  const { crds } = await policy.apply(upgrades);
  return crds.flatMap(({ name, findings }) => {
    const breaks = findings.filter(({ verdict, approval }) => verdict === "breaking" && !approval);
    if (breaks.length === 0) return [];
    return `The change to ${name} is breaking. To accept that, run kubedelta upgrade with --approve ${breaks.map(({ fingerprint }) => fingerprint).join(",")} and a --reason.`;
  });
}
