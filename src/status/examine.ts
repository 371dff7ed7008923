import { messageOf } from "../object/errors.js";
import { CRD_KIND, describeRef } from "../object/identity.js";
import { digString } from "../object/json.js";
import { AUTOSCALER } from "../object/kinds.js";
import type { Unchecked } from "../report/status-report.js";
import { readyConditions } from "./conditions.js";
import { type Inventory, type Item, WORKLOAD_KINDS } from "./inventory.js";
import { isPaused } from "./paused.js";
import type { Commands, Subject, Suspicion } from "./rule.js";
import { STATUS_RULES, type StatusRule } from "./rules/index.js";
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
  const state = stateOf(item);
  const paused = state === "paused";
  // Most objects have been cut down to their names, and leave the rules nothing to check.
  const isBare = !item.isCustom && !item.object.spec && !item.object.status;
  if (isBare && state !== "deleting") return { subject, paused, suspicions: NONE, unchecked: NONE };

  const gap = state ? undefined : missingInput(subject);
  const rules = STATUS_RULES.filter(({ id, alsoWhen }) => (state ? alsoWhen === state : !gap?.skipped.includes(id)));
  const suspicions: Examination["suspicions"][number][] = [];
  const unchecked = gap ? [gap.unchecked] : [];
  for (const rule of rules) {
    const result = runRule(rule, subject);
    if (!result) continue;
    if ("reason" in result) unchecked.push(result);
    else suspicions.push({ ...result, rule: rule.id });
  }
  return { subject, paused, suspicions, unchecked };
}

function stateOf(item: Item): StatusRule["alsoWhen"] {
  if (digString(item.object, "metadata", "deletionTimestamp") !== undefined) return "deleting";
  return isPaused(item) ? "paused" : undefined;
}

function runRule({ id, check }: StatusRule, subject: Subject): Suspicion | Unchecked | undefined {
  try {
    return check(subject);
  } catch (error) {
    return { what: `${id} on ${describeRef(subject.item)}`, reason: `kubedelta failed on it: ${messageOf(error)}` };
  }
}

/** Something that could not be read, and the rules that would give a false verdict without it. */
interface MissingInput {
  readonly unchecked: Unchecked;
  readonly skipped: readonly string[];
}

function missingInput({ item, inventory, scaling }: Subject): MissingInput | undefined {
  const missing = (reason: string, skipped: readonly string[], aspect = "scaling"): MissingInput => ({
    unchecked: { what: `the ${aspect} of ${item.kindKey}`, reason },
    skipped,
  });
  if (lacksNeededCrd(item, inventory)) {
    const reason = inventory.gap(CRD_KIND, undefined) ?? "it has no CRD here, which would say where its replicas are";
    return missing(reason, []);
  }
  const garbled = scaling && garbledCount(item, scaling);
  if (garbled) return missing(garbled, [...NEED_WORKLOADS, "scale-value-missing", "ready-contradicted"]);

  const needsWorkloads = scaling || (item.isCustom && readyConditions(item).length > 0);
  const workloadsGap =
    needsWorkloads && WORKLOAD_KINDS.map((kind) => inventory.gap(kind, item.namespace)).find(Boolean);
  if (workloadsGap) return missing(workloadsGap, NEED_WORKLOADS, scaling ? "scaling" : "readiness");

  const autoscalersGap = inventory.scalePathsOf(item) && inventory.gap(AUTOSCALER, item.namespace);
  return autoscalersGap ? missing(autoscalersGap, NEED_AUTOSCALERS) : undefined;
}

function lacksNeededCrd(item: Item, inventory: Inventory): boolean {
  if (!item.isCustom || inventory.crdOf(item)) return false;
  return inventory.workloadsOf(item).length > 0 || inventory.autoscalersOf(item).length > 0;
}
