import type { Removal } from "../diff/deletions.js";
import type { Entry } from "../diff/entry.js";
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
export function withDriftMarked(findings: UnitFindings, before: Predicted, base: ManifestInput): UnitFindings {
  const baseEntries = new Map(lastingEntries(before).map(([{ ref }, entry]) => [objectKey(ref), entry]));
  const entries = new Map(findings.entries);
  for (const [subject, entry] of entries) {
    const resource = withOrigins(entry, baseEntries.get(objectKey(subject.ref)));
    entries.set(subject, { ...entry, resource });
  }
  return {
    ...findings,
    entries,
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

/** Where no owner says what is pruned, adds each object that has left the source as a removal of unknown fate. */
export function withDroppedObjects(findings: UnitFindings, before: Predicted, head: ManifestInput): UnitFindings {
  if (hasInventory(findings) || head.problems.length > 0) return findings;
  const dropped = lastingEntries(before)
    .filter(([{ ref, live }]) => live.state === "found" && !findings.inputKeys().has(objectKey(ref)))
    .map(([{ ref }]): Removal => ({ ref, owner: "", fate: "unknown", reason: UNKNOWN_FATE }));
  return { ...findings, removals: [...findings.removals, ...dropped] };
}

function lastingEntries({ entries }: Predicted): [Subject, Entry][] {
  return [...entries].filter(([, { skipped }]) => skipped === undefined);
}
