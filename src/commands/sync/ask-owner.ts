import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { failedWith } from "../../live/cluster/request-failure.js";
import { withoutBookkeeping } from "../../object/bookkeeping.js";
import { groupBy } from "../../object/collections.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { describeRef, objectKey, refOf } from "../../object/identity.js";
import { dig, type Json, type JsonObject, jsonEqual, withValue } from "../../object/json.js";
import { ABSENT } from "../../object/live-source.js";
import type { SyncStep } from "../../report/sync-report.js";
import { type Consultation, type OwnerRequest, refusal, type SyncRun } from "../../tools/controller.js";
import type { SyncByController } from "../../tools/tool.js";
import { byController } from "./managed-by.js";
import { isPlanned, leave, type SyncTask } from "./task.js";

type Answer = Pick<SyncStep, "outcome" | "reason" | "command">;

/** All tasks of one owner that can be asked, those that are left too. */
export interface OwnerTasks {
  readonly sync: SyncByController;
  readonly name: string;
  readonly tasks: readonly SyncTask[];
}

const ATTEMPTS = 3;

export function byOwner(all: readonly SyncTask[]): OwnerTasks[] {
  const groups = groupBy(all, ({ managedBy, step }) =>
    step.owner ? objectKey(step.owner) : `${managedBy?.tool.name} ${managedBy?.name}`,
  );
  return [...groups.values()].flatMap((tasks) => {
    const [{ managedBy }] = tasks;
    const sync = managedBy && byController(managedBy.tool);
    return sync && managedBy.name !== undefined ? { sync, name: managedBy.name, tasks } : [];
  });
}

/** Names each owner and its request in the plan, and leaves the steps that it cannot be asked for. */
export async function consultOwners(all: readonly SyncTask[], cluster: ClusterSource, run: SyncRun): Promise<void> {
  const owners = new Map<SyncTask | undefined, JsonObject>();
  for (const group of byOwner(all)) {
    try {
      const owner = await readOwner(group, cluster);
      owners.set(group.tasks[0], owner);
      for (const task of group.tasks) task.step = { ...task.step, owner: refOf(owner) };
    } catch (error) {
      for (const task of group.tasks.filter(isPlanned)) leave(task, { reason: messageOf(error) });
    }
  }
  // Flags and labels may name one owner in two ways, so the groups are made again.
  for (const group of byOwner(all)) {
    const owner = owners.get(group.tasks[0]);
    if (owner && group.tasks.some(isPlanned)) enterInPlan(await consult(owner, group, run, cluster), group.tasks);
  }
}

async function readOwner({ sync, name }: OwnerTasks, cluster: ClusterSource): Promise<JsonObject> {
  const controller = await sync.controller();
  return controller.readOwner(name, cluster);
}

function enterInPlan({ left, request }: Consultation, tasks: readonly SyncTask[]): void {
  for (const task of tasks.filter(isPlanned)) {
    const why = left.get(task.step);
    if (why) leave(task, why);
    else task.request = request;
    if (!why && request?.remark) task.step = { ...task.step, reason: request.remark };
  }
}

async function consult(
  owner: JsonObject,
  group: OwnerTasks,
  run: SyncRun,
  cluster: ClusterSource,
): Promise<Consultation> {
  const steps = group.tasks.map(({ step }) => step);
  if (dig(owner, "metadata", "deletionTimestamp"))
    return refusal(steps, { reason: `its ${owner.kind} is being deleted` });
  const controller = await group.sync.controller();
  const { left, request } = await controller.consult(owner, steps, run, cluster);
  const basis = { uid: dig(owner, "metadata", "uid"), spec: owner.spec, ...request?.basis };
  return { left, request: request && { ...request, basis } };
}

/** Makes the request that the plan showed, if all that it stands on still holds. An owner applies its own source. */
export async function askOwner(group: OwnerTasks, run: SyncRun, cluster: ClusterSource): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ask(group, run, cluster);
    } catch (error) {
      // Controllers rewrite the status often.
      if (!failedWith(error, 409) || attempt === ATTEMPTS) return { outcome: "failed", reason: messageOf(error) };
    }
  }
}

async function ask(group: OwnerTasks, run: SyncRun, cluster: ClusterSource): Promise<Answer> {
  const planned = group.tasks.find(isPlanned)?.request;
  if (!planned) throw new KubedeltaError("the plan holds no request to its owner");
  await requireUnchangedObjects(group.tasks.filter(isPlanned), cluster);
  const owner = await readOwner(group, cluster);
  const resource = await cluster.resource(refOf(owner));
  if (resource.state !== "found") throw new KubedeltaError("its owner's kind is gone");
  const { left, request } = await consult(owner, group, run, cluster);
  const [why] = left.values();
  if (why || !request) return { outcome: "left", ...why };
  requireSameBasis(planned, request, owner);
  await cluster.write(resource.value, refOf(owner), {
    method: "PATCH",
    contentType: "application/merge-patch+json",
    query: { fieldManager: "kubedelta" },
    // So that the owner is still the one that was just checked.
    body: withValue(request.patch, ["metadata", "resourceVersion"], dig(owner, "metadata", "resourceVersion")),
  });
  return { outcome: "requested" };
}

function requireSameBasis(planned: OwnerRequest, present: OwnerRequest, owner: JsonObject): void {
  const part = Object.keys(planned.basis).find((name) => !jsonEqual(planned.basis[name], present.basis[name]));
  if (part) throw new KubedeltaError(`the ${part} of ${describeRef(refOf(owner))} has changed since the plan`);
}

/** The owner's write has no precondition, so it would overwrite an edit that the plan did not show. */
async function requireUnchangedObjects(tasks: readonly SyncTask[], cluster: ClusterSource): Promise<void> {
  for (const group of groupBy(tasks, ({ resource }) => `${resource.apiVersion}/${resource.kind}`).values()) {
    const refs = group.map(({ step }) => step);
    const lookups = await cluster.get(group[0].resource, refs);
    for (const [index, { step, live }] of group.entries()) {
      const lookup = lookups[index] ?? ABSENT;
      if (lookup.state === "unreadable")
        throw new KubedeltaError(`${describeRef(step)} cannot be read again: ${lookup.reason}`);
      const present = lookup.state === "found" ? lookup.value : undefined;
      if (!jsonEqual(essenceOf(live), essenceOf(present)))
        throw new KubedeltaError(`${describeRef(step)} has changed since the plan`);
    }
  }
}

function essenceOf(object: JsonObject | undefined): Json {
  if (!object) return null;
  const content = withValue(withoutBookkeeping(object), ["status"], undefined);
  return [dig(object, "metadata", "uid") ?? null, content];
}
