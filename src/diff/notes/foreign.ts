import { below, type FieldSet, isEmpty } from "../../apiserver/merge/field-set.js";
import { fieldsOf, typeUnder } from "../../apiserver/merge/fields-of.js";
import { pathOfTokens } from "../../apiserver/merge/keyed-path.js";
import { FREE_FORM, type MergeType } from "../../apiserver/merge/merge-type.js";
import { LAST_APPLIED } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { isByHand } from "../../object/managers.js";
import { followPath } from "../../object/path.js";
import { isStringMap } from "../changes.js";
import type { Comparison, Remark } from "../comparison.js";

/** Fields that a person added by hand, that the manifest does not state, and that the apply leaves. */
export function foreignFields({ owners, manifest, mergeType, applier }: Comparison, predicted: JsonObject): Remark[] {
  const byHand = owners.filter(
    ({ manager, subresource }) => isByHand(manager) && manager !== applier.manager && subresource !== "status",
  );
  if (byHand.length === 0) return [];
  const stated = fieldsOf(manifest, mergeType);
  return byHand.flatMap(({ manager, fields }) =>
    unstated(fields, stated, mergeType, [])
      .map((tokens) => pathOfTokens(predicted, tokens, mergeType))
      .filter((path) => path.at(-1) !== LAST_APPLIED && followPath(predicted, path).value !== undefined)
      .filter(
        (path) => path[0] !== "data" || followPath(manifest, ["stringData", ...path.slice(1)]).value === undefined,
      )
      .map(
        (path): Remark => ({
          kind: "foreign",
          path,
          reason: `was set by ${manager}, is not in the manifest, and stays`,
        }),
      ),
  );
}

/** The topmost owned paths that the manifest says nothing of. Labels and the like are named one by one. */
function unstated(
  owned: FieldSet,
  stated: FieldSet,
  type: MergeType,
  tokens: readonly string[],
): (readonly string[])[] {
  const isCollection = owned.children.size > 0 && (isStringMap(type) || (type.list && !type.map));
  if (owned.member && isEmpty(stated) && !isCollection) return [tokens];
  return [...owned.children].flatMap(([token, child]) =>
    unstated(child, below(stated, token), typeUnder(type, token) ?? FREE_FORM, [...tokens, token]),
  );
}
