import { versionExists } from "../../apiserver/merge/apply.js";
import { isApplyOf } from "../../apiserver/merge/owners.js";
import type { Effect } from "../../apiserver/outcome.js";
import { lastAppliedOf } from "../../apply/last-applied.js";
import { dig } from "../../object/json.js";
import { followPath, type Path } from "../../object/path.js";
import type { Comparison, Remark } from "../comparison.js";

/** What the prediction cannot vouch for. */
export function unknowns(comparison: Comparison, changed: boolean): Remark[] {
  const { type, manifest, baseline, applier, prediction } = comparison;
  // What only the live object holds has been through the server already, however new the field is.
  const isSettled = ({ step, path }: Effect): boolean =>
    step === "decode" &&
    followPath(manifest, path).value === undefined &&
    followPath(baseline?.before ?? {}, path).value !== undefined;
  const remarks = prediction.effects
    .filter((effect) => effect.kind === "unknown" && !isSettled(effect))
    .map(({ path, reason }): Remark => ({ kind: "unknown", path, reason }));
  const add = (path: Path, reason: string): void => {
    remarks.push({ kind: "unknown", path, reason });
  };
  if (dig(baseline?.before, "metadata", "deletionTimestamp"))
    add([], "is being deleted, and may be gone before the apply");
  if (keepsManifestElsewhere(comparison)) {
    add(
      [],
      `may also lose fields that left the manifest: ${applier.manager} keeps its last manifest outside the object`,
    );
  }
  if (changed && type.versioning?.conversion === "Webhook" && type.versioning.storageSchema) {
    add([], "is stored at another version, and its conversion webhook may change it");
  }
  const converted = ownersAtOtherVersions(comparison).find((owner) => changed || isApplyOf(owner, applier.manager));
  if (converted) {
    add(
      [],
      `has fields that ${converted.manager} owns at ${converted.apiVersion}: conflicts and removals assume the same paths here`,
    );
  }
  return remarks;
}

/** The server converts the object to each owner's version, which the model can do only when no field moves. */
function ownersAtOtherVersions({ type, owners, applier }: Comparison): Comparison["owners"] {
  if (applier.mode === "client-side" || type.versioning?.conversion === "None") return [];
  return owners.filter(
    ({ apiVersion, subresource }) =>
      apiVersion !== type.apiVersion && subresource !== "status" && versionExists(type, apiVersion),
  );
}

/** A tool that is modelled reads its last manifest, or says that it cannot. */
function keepsManifestElsewhere({ baseline, applier, tool }: Comparison): boolean {
  const hasOwnClient = tool === "kubectl" && applier.mode === "client-side" && !applier.migrates;
  return hasOwnClient && baseline !== undefined && !lastAppliedOf(baseline.before);
}
