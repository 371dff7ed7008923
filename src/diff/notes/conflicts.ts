import { membersOf } from "../../apiserver/merge/field-set.js";
import { pathOfTokens } from "../../apiserver/merge/keyed-path.js";
import { describeOwner } from "../../apiserver/merge/owners.js";
import type { JsonObject } from "../../object/json.js";
import type { Comparison, Remark } from "../comparison.js";

/** Fields that a forced server-side apply takes from other managers. Unforced, they are reasons for refusal instead. */
export function forcedConflicts({ prediction, applier, mergeType }: Comparison, predicted: JsonObject): Remark[] {
  if (!applier.forceConflicts) return [];
  return prediction.conflicts.flatMap(({ owner, fields }) =>
    [...membersOf(fields)].map(
      (tokens): Remark => ({
        kind: "conflict",
        path: pathOfTokens(predicted, tokens, mergeType),
        reason: `is owned by ${describeOwner(owner)}: the apply takes it if it forces conflicts, and fails if it does not`,
      }),
    ),
  );
}
