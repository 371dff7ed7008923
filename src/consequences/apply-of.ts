import type { Comparison } from "../diff/comparison.js";
import { type Removal, removalEntry } from "../diff/deletions.js";
import type { Entry } from "../diff/entry.js";
import type { Subject } from "../diff/live-state.js";
import type { Findings } from "../diff/report.js";
import { withoutStandIns } from "../diff/unknown-entry.js";
import { maskedObject, sideOf } from "../diff/unknown-masks.js";
import { withoutServerFields } from "../object/bookkeeping.js";
import { inNamespace, sameKind } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { POD } from "../object/kinds.js";
import type { ObjectChange, Sides } from "./change.js";
import type { Apply } from "./cluster.js";

/** What the units of one cluster do to it together. */
export function applyOf(units: readonly Findings[]): Apply {
  const entries = units.flatMap(({ entries }) => [...entries]);
  const unpredicted = entries.filter(([, entry]) => isUnpredicted(entry)).map(([{ ref }]) => ref);
  // Deletions come first, as an object that one unit drops and another applies is there in the end.
  const deletions = units.flatMap((unit) => unit.removals.flatMap((removal) => deletionOf(removal, unit) ?? []));
  const writes = entries.flatMap(([subject, entry]) => failedForceOf(subject, entry) ?? writeOf(subject, entry) ?? []);
  const pods = entries.map(([{ ref }]) => ref).filter((ref) => sameKind(ref, POD));
  const serverVersion = units[0]?.state.info.serverVersion;
  const hasPolicies = units.some(({ state }) => state.policies !== undefined);
  return { changes: [...deletions, ...writes], unpredicted, pods, serverVersion, hasPolicies };
}

function isUnpredicted({ resource: { action, reasons, forcedDeletion }, skipped }: Entry): boolean {
  if (forcedDeletion) return false;
  // Where only a Secret's values could not be compared, all else is known to stay.
  const isUnchecked = action === "unchecked" && !reasons.every(({ withheld }) => withheld);
  return skipped !== undefined || action === "rejected" || isUnchecked;
}

/** Nothing of the manifest is stored, but the object that was there is deleted. */
function failedForceOf({ ref, live }: Subject, { resource }: Entry): ObjectChange | undefined {
  if (resource.action !== "rejected" || !resource.forcedDeletion || live.state !== "found") return undefined;
  const before = live.value;
  const entry = { ...resource, changes: [], ignored: [] };
  if (resource.forcedDeletion === "gone") return { ref, action: "delete", before, after: undefined, entry };
  return { ref, action: "recreate", before, after: withoutServerFields(before), entry };
}

function writeOf({ ref, live, manifest }: Subject, { resource: entry, comparison }: Entry): ObjectChange | undefined {
  const { action } = entry;
  if (action !== "create" && action !== "update" && action !== "recreate") return undefined;
  const before = live.state === "found" ? live.value : undefined;
  const predicted = comparison?.prediction.object ?? inNamespace(manifest.object, ref.namespace);
  return { ref, action, ...maskedSides(before, predicted, comparison), entry, manifest: manifest.object };
}

/** The live value behind a stand-in may be a Secret's, and would read as one that goes. So both sides get one mask. */
function maskedSides(
  before: JsonObject | undefined,
  after: JsonObject,
  comparison: Comparison | undefined,
): Sides<JsonObject | undefined> {
  if (!before || !comparison || comparison.imagined || comparison.unknown.length === 0) {
    return { before, after: withoutStandIns(after, comparison) };
  }
  const { manifest, unknown, mergeType } = comparison;
  const masked = (object: JsonObject): JsonObject =>
    maskedObject(sideOf(object, { object: manifest, unknown }, mergeType, true));
  return { before: masked(before), after: masked(after) };
}

function deletionOf(removal: Removal, { originOfRemoval }: Findings): ObjectChange | undefined {
  if (removal.fate !== "deleted") return undefined;
  const { ref, live, owner, contents } = removal;
  const origin = originOfRemoval?.(ref);
  const entry = { ...removalEntry(removal, {}), ...(origin && { origin }) };
  return { ref, action: "delete", before: live, after: undefined, entry, owner, contents };
}
