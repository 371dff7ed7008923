import { messageOf } from "../object/errors.js";
import { CRD_KIND, describeRef } from "../object/identity.js";
import { digString } from "../object/json.js";
import type { Unchecked } from "../report/status-report.js";
import { readyConditions } from "./conditions.js";
import { AUTOSCALER, type Inventory, type Item, WORKLOAD_KINDS } from "./inventory.js";
import { isPaused } from "./paused.js";
import type { Commands, Subject, Suspicion } from "./rule.js";
import { STATUS_RULES } from "./rules/index.js";
import { garbledCount, scalingOf } from "./scaling.js";

/** All that the rules say about one object, whatever its age. */
export interface Examination {
  readonly subject: Subject;
  readonly paused: boolean;
  readonly suspicions: readonly (Suspicion & { readonly rule: string })[];
  readonly unchecked: readonly Unchecked[];
}

/** Without the autoscalers, a scaling of a second ago would look like a fault of long standing. */
const NEED_AUTOSCALERS = ["scale-not-propagated"];
/** Without all the workloads, a true count would look wrong. */
const NEED_WORKLOADS = ["scale-not-propagated", "scale-status-stale", "scale-selector"];

const NONE = [] as const;

export function examine(item: Item, inventory: Inventory, commands: Commands): Examination {
  const subject = { item, inventory, commands, scaling: scalingOf(item, inventory) };
  const deleting = digString(item.object, "metadata", "deletionTimestamp") !== undefined;
  const paused = !deleting && isPaused(item);
  // Without these, as for most objects once they are cut down to their names, no rule has anything to hold.
  if (!deleting && !item.isCustom && !item.object.spec && !item.object.status)
    return { subject, paused, suspicions: NONE, unchecked: NONE };
  const state = deleting ? "deleting" : paused ? "paused" : undefined;
  const suspicions: Examination["suspicions"][number][] = [];
  const { unchecked, skipped } = state ? { unchecked: [], skipped: [] } : blindSpots(subject);
  for (const { id, check, alsoWhen } of STATUS_RULES) {
    if ((state && alsoWhen !== state) || skipped.includes(id)) continue;
    try {
      const result = check(subject);
      if (result && "reason" in result) unchecked.push(result);
      else if (result) suspicions.push({ ...result, rule: id });
    } catch (error) {
      unchecked.push({ what: `${id} on ${describeRef(item)}`, reason: `kubedelta failed on it: ${messageOf(error)}` });
    }
  }
  return { subject, paused, suspicions, unchecked };
}

function blindSpots({ item, inventory, scaling }: Subject): { unchecked: Unchecked[]; skipped: readonly string[] } {
  const blind = (reason: string, skipped: readonly string[], aspect = "scaling") => ({
    unchecked: [{ what: `the ${aspect} of ${item.kindKey}`, reason }],
    skipped,
  });
  if (
    item.isCustom &&
    !inventory.crdOf(item) &&
    inventory.workloadsOf(item).length + inventory.autoscalersOf(item).length > 0
  ) {
    return blind(
      inventory.gap(CRD_KIND, undefined) ?? "it has no CRD here, which would say where its replicas are",
      [],
    );
  }
  const garbled = scaling && garbledCount(item, scaling);
  if (garbled) return blind(garbled, [...NEED_WORKLOADS, "scale-value-missing", "ready-contradicted"]);
  const needsWorkloads = scaling || (item.isCustom && readyConditions(item).length > 0);
  const noWorkloads = needsWorkloads && WORKLOAD_KINDS.map((kind) => inventory.gap(kind, item.namespace)).find(Boolean);
  if (noWorkloads) return blind(noWorkloads, NEED_WORKLOADS, scaling ? "scaling" : "readiness");
  const noAutoscalers = inventory.scalePathsOf(item) && inventory.gap(AUTOSCALER, item.namespace);
  return noAutoscalers ? blind(noAutoscalers, NEED_AUTOSCALERS) : { unchecked: [], skipped: [] };
}
