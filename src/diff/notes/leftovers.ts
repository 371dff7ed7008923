import { below, difference, isEmpty, membersOf } from "../../apiserver/merge/field-set.js";
import { claimsAll, fieldsOf } from "../../apiserver/merge/fields-of.js";
import { pathOfTokens } from "../../apiserver/merge/keyed-path.js";
import { isApplyOf, ownersAtOrBelow } from "../../apiserver/merge/owners.js";
import { fieldToken } from "../../apiserver/merge/parts.js";
import { refOf, SECRET_KIND, sameKind } from "../../object/identity.js";
import { dig, digObject, type JsonObject } from "../../object/json.js";
import { followPath, startsWith } from "../../object/path.js";
import type { Comparison, Remark } from "../comparison.js";
import { isAppliers } from "../writers.js";

/** What has left the manifest, but will not leave the object. */
export function leftovers(comparison: Comparison, predicted: JsonObject): Remark[] {
  return [...heldByOthers(comparison, predicted), ...staleSecretKeys(comparison, predicted)];
}

function heldByOthers({ owners, applier, manifest, mergeType }: Comparison, predicted: JsonObject): Remark[] {
  const own = applier.mode === "server-side" ? owners.find((owner) => isApplyOf(owner, applier.manager)) : undefined;
  const others = owners.filter((owner) => owner !== own && owner.subresource !== "status");
  if (!own || others.length === 0 || claimsAll(own.fields, manifest, mergeType)) return [];
  const remarks: Remark[] = [];
  for (const tokens of membersOf(difference(own.fields, fieldsOf(manifest, mergeType)))) {
    const holder = ownersAtOrBelow(others, tokens).find(({ fields }) => below(fields, ...tokens).member);
    const path = pathOfTokens(predicted, tokens, mergeType);
    if (!holder || followPath(predicted, path).value === undefined || followPath(manifest, path).value !== undefined)
      continue;
    // Members come parents first, so only the latest remark can lie above this one.
    const latest = remarks.at(-1);
    if (latest && startsWith(path, latest.path)) continue;
    remarks.push({
      kind: "ineffective",
      path,
      reason: `has left the manifest, but stays because ${holder.manager} owns it too`,
    });
  }
  return remarks;
}

/** The server copies `stringData` into `data`, where an apply of `stringData` never removes a key. */
function staleSecretKeys(comparison: Comparison, predicted: JsonObject): Remark[] {
  const { manifest, owners } = comparison;
  if (!sameKind(refOf(manifest), SECRET_KIND)) return [];
  const others = owners.filter((owner) => !isAppliers(owner, comparison));
  return Object.keys(digObject(predicted, "data") ?? {})
    .filter((key) => dig(manifest, "data", key) === undefined && typeof dig(manifest, "stringData", key) !== "string")
    .filter((key) =>
      others.every(({ fields }) =>
        ["data", "stringData"].every((field) => isEmpty(below(fields, fieldToken(field), fieldToken(key)))),
      ),
    )
    .map((key) => ({
      kind: "ineffective",
      path: ["data", key],
      reason: "is not in the manifest, but stays: removing a key from stringData does not remove it from the Secret",
    }));
}
