import { bareRef, kindKey, type ObjectRef } from "../../object/identity.js";
import { JOB } from "../../object/kinds.js";
import type { AwaitedObject } from "../../report/status-report.js";
import { type OutlookContext, outlookOf } from "../../status/health/outlook.js";
import type { Inventory, Item } from "../../status/inventory.js";
import { servingBelow } from "../../status/lineage.js";

import { whyStuck } from "../../status/stuck/why-stuck.js";

/** An object as one look shows it. */
export interface Sighting extends AwaitedObject {
  /** It cannot recover by itself, but the cure may be on its way, such as an image that is being pushed. */
  readonly mayBeMended?: boolean;
}

export function sightingOf(item: Item, inventory: Inventory, context: OutlookContext): Sighting {
  const outlook = outlookOf(item, inventory, context);
  const check = context.checks.get(item.kindKey);
  // As in Flux, an expression that fails is tried again: its field may not have been written yet.
  if (check) return check(item.object).health === "unknown" ? { ...outlook, health: "progressing" } : outlook;
  if (!outlook.cannotRecover) return outlook;
  const serving = servingBelow(item, inventory);
  const hopeless = [item, ...serving]
    .flatMap((workload) => whyStuck(workload, inventory) ?? [])
    .filter(({ canRecover }) => !canRecover);
  return { ...outlook, mayBeMended: hopeless.length > 0 && !hopeless.some(({ isFinal }) => isFinal) };
}

/** An object that was there, and is not. `kubectl replace --force` creates it again. */
export function vanished(ref: ObjectRef): Sighting {
  // ttlSecondsAfterFinished removes a Job, however it ended.
  if (kindKey(ref) === kindKey(JOB))
    return { ...bareRef(ref), health: "unknown", message: "it was removed before its result was seen" };
  return {
    ...bareRef(ref),
    health: "degraded",
    message: "it no longer exists",
    cannotRecover: true,
    mayBeMended: true,
  };
}
