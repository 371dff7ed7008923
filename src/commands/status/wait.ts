import { dig, digList, digString } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import type { WaitResult } from "../../report/status-report.js";
import type { HealthChecks } from "../../status/health/health.js";
import type { Item } from "../../status/inventory.js";
import { sightingOf, vanished } from "../wait/sighting.js";
import { type Sightings, waitForHealth } from "../wait/wait.js";
import { gatherInventory, itemsInScope, unreadKinds } from "./gather.js";
import type { StatusOptions } from "./options.js";
import { resolveScope } from "./target.js";

/** By kind: the controllers whose health speaks for it. An evicted Pod or last week's failed run holds nothing up. */
const SPOKEN_FOR_BY = new Map([
  ["Pod", ["ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"]],
  ["ReplicaSet.apps", ["Deployment"]],
  ["Job.batch", ["CronJob"]],
]);

/** Waits for the objects that `status` would check. */
export async function waitForScope(
  source: LiveSource,
  options: StatusOptions,
  checks: HealthChecks,
  grace: number,
): Promise<WaitResult> {
  const served = await source.kinds();
  const { scope, name } = resolveScope(options, served, source.info);
  const isWanted = (item: Item): boolean =>
    options.target === undefined ? !isSpokenFor(item) : name === undefined || item.name === name;
  let named: Item | undefined;

  async function lookAt(started: number): Promise<Sightings> {
    const inventory = await gatherInventory(source, served, { ...scope, withHealth: true });
    const items = itemsInScope(inventory, scope).filter(isWanted);
    const unchecked = unreadKinds(inventory, scope.resources, scope.namespace, undefined);
    if (named && items.length === 0 && unchecked.length === 0) return { objects: [vanished(named)], unchecked };
    if (name !== undefined) named = items[0] ?? named;
    const context = { checks, clock: { now: Date.now(), grace }, started };
    return { objects: items.map((item) => sightingOf(item, inventory, context)), unchecked };
  }
  return waitForHealth(lookAt, options.wait ?? {}, options.signal);
}

function isSpokenFor({ kindKey, object }: Item): boolean {
  const controller = digList(object, "metadata", "ownerReferences").find((owner) => dig(owner, "controller") === true);
  return SPOKEN_FOR_BY.get(kindKey)?.includes(digString(controller, "kind") ?? "") ?? false;
}
