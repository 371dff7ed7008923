import { isForbidden } from "../../live/cluster/read-failure.js";
import { groupBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import type { LiveSourceInfo } from "../../object/live-source.js";
import type { StatusReport } from "../../report/status-report.js";
import type { Inventory, Item } from "../../status/inventory.js";
import { whyCauseUnknown } from "../../status/stuck/why-stuck.js";

const NAMED = 3;

/**
 * The workloads that lack pods, and whose pods or events could not be read. A role or a file that leaves those out
 * is good for every other rule, so it gives a warning. Only a read that failed leaves the workload unchecked.
 */
export function unreadCauses(
  items: readonly Item[],
  inventory: Inventory,
  { type }: LiveSourceInfo,
): Pick<StatusReport, "unchecked" | "warnings"> {
  const gaps = items.flatMap((item) => {
    const reason = whyCauseUnknown(item, inventory);
    return reason ? { workload: describeRef(item), reason } : [];
  });
  const hasFailed = (reason: string): boolean => type === "cluster" && !isForbidden(reason);
  const failed = gaps.filter(({ reason }) => hasFailed(reason));
  const leftOut = gaps.filter(({ reason }) => !hasFailed(reason));
  return {
    unchecked: failed.map(({ workload, reason }) => ({ what: `why ${workload} lacks pods`, reason })),
    warnings: [...groupBy(leftOut, ({ reason }) => reason)].map(([reason, all]) => {
      const names = all.slice(0, NAMED).map(({ workload }) => workload);
      const rest = all.length > NAMED ? ` and ${all.length - NAMED} more` : "";
      return `${names.join(", ")}${rest} may be stuck for a cause that was not checked: ${reason}.`;
    }),
  };
}
