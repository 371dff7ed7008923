import { describeRef } from "../../object/identity.js";
import { dig } from "../../object/json.js";
import { specTime } from "../ages.js";
import { type Item, WORKLOAD_KINDS } from "../inventory.js";
import { compareVersions, operatorOf, parseVersion, RBAC_KINDS, type Version } from "../operator.js";
import type { Rule } from "../rule.js";

/** The version in a custom resource's status, unless the spec asked for it: then it is the product's. */
export function recordedVersion({ object, isCustom }: Item): Version | undefined {
  const recorded = isCustom ? parseVersion(dig(object, "status", "version")) : undefined;
  if (!recorded) return undefined;
  const requested = parseVersion(dig(object, "spec", "version"));
  return requested && compareVersions(recorded, requested) === 0 ? undefined : recorded;
}

/** After a rollback, an operator may refuse in silence to touch what a newer release has written. */
export const versionSkew: Rule = ({ item, inventory, commands }) => {
  const recorded = recordedVersion(item);
  if (!recorded) return undefined;
  const operator = operatorOf(item, inventory);
  if (!operator) {
    const gaps = [
      ...RBAC_KINDS.map((kind) => inventory.gap(kind, item.namespace)),
      ...WORKLOAD_KINDS.map((kind) => inventory.gap(kind, undefined)),
    ];
    const reason = gaps.find(Boolean);
    return reason ? { what: `the version of the operator of ${item.kindKey}`, reason } : undefined;
  }
  const { workload, version, container = "" } = operator;
  // Another major number is most likely the version of the product that it manages.
  if (!version || version[0] !== recorded[0] || compareVersions(recorded, version) <= 0) return undefined;
  return {
    message: `status.version is ${recorded.join(".")}, but its operator, ${describeRef(workload)}, runs ${version.join(".")} and may leave it alone`,
    since: specTime(workload, inventory),
    evidence: [
      { item, path: ["status", "version"] },
      { item: workload, path: ["spec", "template", "spec", "containers", { name: container }, "image"] },
    ],
    cure: {
      text: `Upgrade the operator to ${recorded.join(".")} again. Or clear status.version, which may roll an unpinned image back to ${version.join(".")}.`,
      command: commands.repair(item),
    },
  };
};
