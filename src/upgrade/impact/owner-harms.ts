import { misfitsAtOwnerVersions, ownersAtDroppedVersions } from "../../apiserver/merge/owner-versions.js";
import { ownersOf } from "../../apiserver/merge/owners.js";
import type { Refusal } from "../../apiserver/outcome.js";
import { withKeyedPaths } from "../../apiserver/write.js";
import { withoutManagedFields } from "../../object/bookkeeping.js";
import type { JsonObject } from "../../object/json.js";
import type { ResourceType } from "../../schema/schema.js";
import type { Pair } from "../claim.js";
import type { Harm } from "./harm.js";
import { read } from "./judge-version.js";

/** An entry of managedFields outlives its version, served or not. `after` is at any version that stays. */
export function droppedOwnerHarms(object: JsonObject, listedBefore: readonly string[], after: ResourceType): Harm[] {
  const owners = ownersOf(object);
  const listed = after.versioning?.apiVersions ?? [];
  const dropped = owners.find(({ apiVersion }) => listedBefore.includes(apiVersion) && !listed.includes(apiVersion));
  if (!dropped) return [];
  return ownersAtDroppedVersions(object, owners, after).map((refusal) => harmOf(refusal, dropped.apiVersion));
}

/** An apply at one manager's version newly fails, because the object no longer fits that of another manager. */
export function misfitHarms(object: JsonObject, { before, after }: Pair<ResourceType>): Harm[] {
  const owners = ownersOf(object);
  const versions = new Set(owners.map(({ apiVersion }) => apiVersion));
  if (versions.size < 2 || !versions.has(after.apiVersion) || before.apiVersion !== after.apiVersion) return [];
  const misfits = (live: JsonObject, type: ResourceType): readonly Refusal[] => {
    const refusals = misfitsAtOwnerVersions(live, () => live, owners, type, undefined);
    return withKeyedPaths({ object: live, effects: [], refusals }, live, type).refusals;
  };
  const was = read(withoutManagedFields(object), before);
  if (misfits(was, before).length > 0) return [];
  return misfits(read(was, after), after).map((refusal) => harmOf(refusal, after.apiVersion));
}

function harmOf({ path, reason }: Refusal, apiVersion: string): Harm {
  return { effect: "not-applicable", path, reason, apiVersion };
}
