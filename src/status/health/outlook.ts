import { bareRef, describeRef } from "../../object/identity.js";
import { dig, digList, digString } from "../../object/json.js";
import type { AwaitedObject } from "../../report/status-report.js";
import { instantOf, latest, specTime } from "../ages.js";
import type { Clock } from "../diagnose.js";
import type { Inventory, Item } from "../inventory.js";
import { servingBelow } from "../lineage.js";
import { brief } from "../stuck/obstacle.js";

import { whyStuck } from "../stuck/why-stuck.js";
import { conditionsIn, describeCondition } from "./conditions.js";
import { observedGenerationOf, outdatedStatus } from "./generation.js";
import { type HealthChecks, healthOf } from "./health.js";
import { degraded, numberAt, progressing, unknown, type Verdict } from "./verdict.js";

/** How long a controller that records no generation gets to answer an edit. It need not answer at all. */
const ANSWER_MS = 10_000;

export interface OutlookContext {
  readonly checks: HealthChecks;
  readonly clock: Clock;
  /** When the wait began, in milliseconds. */
  readonly started: number;
}

/** An object's health as a wait takes it: only a status of the present spec can end the wait, for better or worse. */
export function outlookOf(item: Item, inventory: Inventory, context: OutlookContext): AwaitedObject {
  const own = healthOf(item, inventory, context);
  if (own.health === "suspended") return own;
  const outdated = outdatedStatus(item.object);
  if (outdated) return awaited(item, outdated);

  const edited = unansweredEdit(item, inventory);
  const mayYetAnswer = edited !== undefined && context.clock.now - Math.min(edited, context.started) < ANSWER_MS;
  if (mayYetAnswer && own.health !== "unknown")
    return awaited(item, progressing("its status has not changed since its spec did"));
  if (edited !== undefined && own.health === "healthy")
    return awaited(item, unknown("its status names no generation, and is no newer than its spec"));

  if (own.health !== "degraded") return own;
  if (context.checks.has(item.kindKey)) return { ...own, cannotRecover: true };
  const cause = finalCause(item, inventory, own.message);
  return cause === undefined ? own : { ...awaited(item, degraded(cause)), cannotRecover: true };
}

function awaited(item: Item, { health, message }: Verdict): AwaitedObject {
  return { ...bareRef(item), health, message: brief(message) };
}

/** When the spec of a custom resource was edited, if nothing shows that its status came later. */
function unansweredEdit(item: Item, inventory: Inventory): number | undefined {
  const { metadata, status } = item.object;
  if (!item.isCustom || (numberAt(metadata, "generation") ?? 1) === 1) return undefined;
  if (observedGenerationOf(status) !== undefined) return undefined;
  const writes = digList(metadata, "managedFields").filter((entry) => dig(entry, "fieldsV1", "f:status"));
  const written = latest(writes.map((entry) => instantOf(dig(entry, "time"))));
  const edited = specTime(item, inventory);
  return written > edited ? undefined : edited;
}

/** Why a degraded object stays so until somebody changes something. */
function finalCause(item: Item, inventory: Inventory, message: string): string | undefined {
  const serving = servingBelow(item, inventory);
  for (const workload of [item, ...serving]) {
    const obstacle = whyStuck(workload, inventory);
    if (!obstacle || obstacle.canRecover) continue;
    return workload === item ? obstacle.message : `${describeRef(workload)} is stuck: ${obstacle.message}`;
  }
  if (item.kindKey === "Pod" && digString(item.object, "status", "phase") === "Failed") return message;
  const stalled = conditionsIn(item.object.status).find(({ type, status }) => type === "Stalled" && status === "True");
  if (!stalled) return undefined;
  const isOutdated = (stalled.observedGeneration ?? Infinity) < (numberAt(item.object, "metadata", "generation") ?? 0);
  return isOutdated ? undefined : describeCondition(stalled);
}
