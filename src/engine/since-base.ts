import type { Removal } from "../diff/deletions.js";
import { skippedManifests } from "../diff/hooks.js";
import type { Subject } from "../diff/live-state.js";
import { withOrigins } from "../diff/origin.js";
import { hasInventory } from "../diff/report.js";
import { objectKey } from "../object/identity.js";
import type { Manifest, ManifestInput } from "../object/manifest.js";
import type { Predicted, UnitFindings } from "./predict.js";

const UNKNOWN_FATE =
  "kubectl apply leaves it. To learn whether it is deleted, name its owner with --release, --argocd-app, --flux, --applyset or --prune";

/** The diff against live state, in which whatever the base revision would do too is marked as drift. */
export function withDriftMarked(
  findings: UnitFindings,
  before: Predicted,
  { base, head }: Readonly<Record<"base" | "head", ManifestInput>>,
): UnitFindings {
  const lasting = [...before.entries].filter(([, { skipped }]) => skipped === undefined);
  const baseEntries = new Map(lasting.map(([{ ref }, entry]) => [objectKey(ref), entry]));
  const entries = new Map(findings.entries);
  for (const [subject, entry] of entries) {
    const resource = withOrigins(entry, baseEntries.get(objectKey(subject.ref)));
    entries.set(subject, { ...entry, resource });
  }
  const needsOwner = !hasInventory(findings) && head.problems.length === 0;
  const baseSubjects = needsOwner ? lasting.map(([subject]) => subject) : [];
  return {
    ...findings,
    entries,
    removals: [...findings.removals, ...droppedSince(baseSubjects, findings)],
    baseHooks: hooksAtBase(before),
    originOfRemoval: (ref) => (before.inputKeys().has(objectKey(ref)) ? "change" : "drift"),
    problems: [...findings.problems, ...base.problems],
  };
}

/** Undefined where part of the base could not be read, as any hook may have been in that part. */
export function hooksAtBase({ entries, selected, problems }: Predicted): Manifest[] | undefined {
  if (problems.length > 0) return undefined;
  return skippedManifests(new Map([...entries].filter(([{ manifest }]) => !selected.hidden.has(manifest))));
}

function droppedSince(baseSubjects: readonly Subject[], { inputKeys }: UnitFindings): Removal[] {
  return baseSubjects
    .filter(({ ref, live }) => live.state === "found" && !inputKeys().has(objectKey(ref)))
    .map(({ ref }) => ({ ref, owner: "", fate: "unknown", reason: UNKNOWN_FATE }));
}
