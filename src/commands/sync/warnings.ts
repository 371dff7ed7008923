import type { UnitFindings } from "../../engine/predict.js";
import { groupBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import { deployingManagerOf } from "../../tools/field-manager.js";
import { toolOfManager } from "../../tools/registry.js";

/** Where a sync does less than the input asks for, and no step shows it. */
export function syncWarningsOf(findings: UnitFindings): string[] {
  return [...warnOfPassedOver(findings), ...warnOfExcluded(findings)];
}

function warnOfPassedOver({ unit: { owner }, entries }: UnitFindings): string[] {
  if (owner.apply.fieldManager !== undefined || owner.apply.serverSide !== undefined) return [];
  const passedOver = [...entries.keys()].flatMap(({ ref, live, manifest }) => {
    const likely = live.state === "found" ? deployingManagerOf(live.value, manifest.object) : undefined;
    return likely && !toolOfManager(likely.manager) ? { ref, manager: likely.manager } : [];
  });
  return [...groupBy(passedOver, ({ manager }) => manager)].map(([manager, [first, ...rest]]) => {
    const objects = describeRef(first.ref) + (rest.length > 0 ? ` and ${rest.length} more` : "");
    return `${manager} has applied ${objects}. Sync writes as kubectl, so fields that only ${manager} set stay. If ${manager} is how this input is applied, give --field-manager ${manager}.`;
  });
}

function warnOfExcluded({ selected, removals }: UnitFindings): string[] {
  if (selected.hidden.size === 0 || !removals.some(({ fate }) => fate === "deleted")) return [];
  return ["The objects that --exclude leaves out are not applied, and one of them may replace or need what is pruned."];
}
