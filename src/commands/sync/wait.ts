import { openLiveSource } from "../../live/open.js";
import { groupBy, uniqueBy } from "../../object/collections.js";
import { bareRef, describeRef, kindKey } from "../../object/identity.js";
import { digString } from "../../object/json.js";
import { ABSENT, type LiveSource } from "../../object/live-source.js";
import type { AwaitedObject, Unchecked, WaitResult } from "../../report/status-report.js";
import type { SyncStep } from "../../report/sync-report.js";
import { hasNoStatus } from "../../status/health/builtin.js";
import type { HealthChecks } from "../../status/health/health.js";
import type { OutlookContext } from "../../status/health/outlook.js";
import { healthy, progressing, unknown, type Verdict } from "../../status/health/verdict.js";
import type { Inventory } from "../../status/inventory.js";
import { gatherInventory } from "../status/gather.js";
import { DEFAULT_GRACE_MS } from "../status/status.js";
import { type Sighting, sightingOf, vanished } from "../wait/sighting.js";
import { type Sightings, waitForHealth } from "../wait/wait.js";
import { byOwner } from "./ask-owner.js";
import type { SyncOptions } from "./options.js";
import { watchOwner } from "./owner-watch.js";
import { hasOwnerWritten } from "./owner-write.js";
import type { SyncTask } from "./task.js";

/** Waits until what the steps wrote, or asked an owner to write, is healthy, deletions are done, and owners have finished. */
export async function waitForSteps(
  steps: readonly SyncStep[],
  requested: readonly SyncTask[],
  options: SyncOptions,
  checks: HealthChecks,
): Promise<WaitResult> {
  const written = steps.filter(({ outcome }) => outcome === "done");
  const unwritten = new Set(requested);
  const { kubeconfig, context, as, asGroups, requestTimeoutMs, wait = {}, signal } = options;
  // A connection of its own also knows the kinds that the sync has added.
  const source = await openLiveSource({ kubeconfig, context, as, asGroups, requestTimeoutMs });
  const owners = byOwner(requested).flatMap(({ sync, tasks }) => {
    const owner = tasks[0]?.step.owner;
    return owner ? [watchOwner(owner, sync, source)] : [];
  });

  /** Until the owner has written an object, its health is that of what was there before. */
  async function lookAtRequests(tasks: readonly [SyncTask, ...SyncTask[]]): Promise<Sightings> {
    const refs = tasks.map(({ step }) => step);
    const answers = await source.get(tasks[0].resource, refs);
    const objects: AwaitedObject[] = [];
    const unchecked: Unchecked[] = [];
    for (const [index, task] of tasks.entries()) {
      const answer = answers[index] ?? ABSENT;
      if (answer.state === "unreadable") {
        unchecked.push({ what: describeRef(task.step), reason: answer.reason });
      } else if (hasOwnerWritten(task, answer.state === "found" ? answer.value : undefined)) {
        unwritten.delete(task);
        written.push(task.step);
      } else {
        objects.push(leftToOwner(task.step));
      }
    }
    return { objects, unchecked };
  }

  async function lookAt(started: number): Promise<Sightings> {
    // First, so that an owner's result is never newer than what is seen of its objects.
    const ofOwners = await Promise.all(owners.map((look) => look()));
    const byKind = groupBy([...unwritten], ({ resource }) => `${resource.apiVersion}/${resource.kind}`);
    const ofRequests = await Promise.all([...byKind.values()].map(lookAtRequests));
    const outlook = { checks, clock: { now: Date.now(), grace: DEFAULT_GRACE_MS }, started };
    const watched = written.filter((step) => !isSettled(step));
    const groups = [...groupBy(watched, ({ namespace }) => namespace ?? "").values()];
    const ofWritten = await Promise.all(groups.map((group) => lookAtNamespace(group, source, outlook)));
    // The progress line shows the first. An owner can tell why an object is not written yet.
    const looks = [...ofWritten, ...ofOwners, ...ofRequests];
    const readBack = healthy("it was read back, and its kind has no status");
    const settled = written.filter(isSettled).map((step) => awaited(step, readBack));
    return {
      objects: [...settled, ...looks.flatMap(({ objects }) => objects)],
      unchecked: looks.flatMap(({ unchecked }) => unchecked),
    };
  }
  try {
    return await waitForHealth(lookAt, wait, signal);
  } finally {
    source.close();
  }
}

function isSettled(step: SyncStep): boolean {
  return step.action !== "delete" && hasNoStatus(step);
}

async function lookAtNamespace(
  steps: readonly SyncStep[],
  source: LiveSource,
  context: OutlookContext,
): Promise<Sightings> {
  const namespace = steps[0]?.namespace;
  const served = await source.kinds();
  const keys = new Set(steps.map(kindKey));
  const resources = uniqueBy(served.resources, kindKey).filter((resource) => keys.has(kindKey(resource)));
  const inventory = await gatherInventory(source, served, { resources, namespace, withHealth: true });
  const objects: Sighting[] = [];
  const unchecked: Unchecked[] = [];
  for (const step of steps) {
    const reason = inventory.gap(step, namespace);
    if (reason) unchecked.push({ what: describeRef(step), reason });
    else objects.push(outlookOfStep(step, inventory, context));
  }
  return { objects, unchecked };
}

function outlookOfStep(step: SyncStep, inventory: Inventory, context: OutlookContext): Sighting {
  const item = inventory.find(step);
  if (step.action === "delete") {
    if (!item) return awaited(step, healthy("it is gone"));
    if (!digString(item.object, "metadata", "deletionTimestamp"))
      return awaited(step, unknown("it was deleted, and something has created it again"));
    return { ...bareRef(step), health: "progressing", message: "it is being deleted" };
  }
  return item ? sightingOf(item, inventory, context) : vanished(step);
}

function leftToOwner(step: SyncStep): AwaitedObject {
  const owner = step.owner ? describeRef(step.owner) : "its owner";
  return awaited(step, progressing(`${owner} was asked to ${step.action} it, and has not done so as planned`));
}

function awaited(step: SyncStep, verdict: Verdict): AwaitedObject {
  return { ...bareRef(step), ...verdict };
}
