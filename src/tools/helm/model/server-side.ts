// Matches Helm 4's server-side apply, with `upgradeClientSideFieldManager` of its kube package.
import { NO_FIELDS, union } from "../../../apiserver/merge/field-set.js";
import { type FieldOwner, isApplyOf } from "../../../apiserver/merge/owners.js";
import type { ApplyInput, Prediction } from "../../../apply/applier.js";
import { applyServerSide } from "../../../apply/server-side.js";

/** Helm 4's apply. When it `migrates`, it first makes the fields of its client-side applies its own. */
export function applyHelmServerSide(input: ApplyInput, migrates: boolean): Prediction {
  const owners = migrates ? afterMigration(input.owners, input.applier.manager) : input.owners;
  return applyServerSide({ ...input, owners, strict: true });
}

function afterMigration(owners: readonly FieldOwner[], manager: string): readonly FieldOwner[] {
  const own = owners.filter((owner) => owner.manager === manager && !owner.subresource);
  const target = own.find((owner) => isApplyOf(owner, manager)) ?? own[0];
  if (!target) return owners;
  const fields = own
    .filter(({ apiVersion }) => apiVersion === target.apiVersion)
    .reduce((all, owner) => union(all, owner.fields), NO_FIELDS);
  return [...owners.filter((owner) => !own.includes(owner)), { ...target, operation: "Apply", fields }];
}
