import { dig, digString, type JsonObject } from "../../object/json.js";
import { isSuspended } from "../../tools/flux/model/owner.js";
import { HELM_RELEASE } from "../../tools/flux/read-helm-release.js";
import { type Consultation, type Occasion, refusal } from "./owner-request.js";
import { isDestructive, isPlanned, type SyncTask } from "./task.js";

/** Asks Flux to reconcile. `tasks` are all of the owner's tasks, those that are left too. */
export function consultFlux(owner: JsonObject, tasks: readonly SyncTask[], occasion: Occasion): Consultation {
  const reason = whyNotReconcile(owner, tasks);
  if (reason) return refusal(tasks.filter(isPlanned), { reason });
  const ignoresDrift =
    owner.kind === HELM_RELEASE.kind && digString(owner, "spec", "driftDetection", "mode") !== "enabled";
  const request = {
    occasion,
    basis: {
      revision: dig(owner, "status", "lastAttemptedRevision"),
      inventory: dig(owner, "status", "inventory"),
    },
    patch: { metadata: { annotations: { "reconcile.fluxcd.io/requestedAt": new Date().toISOString() } } },
    remark: ignoresDrift ? "without spec.driftDetection.mode: enabled, it undoes no drift" : undefined,
  };
  return { left: new Map(), request };
}

function whyNotReconcile(owner: JsonObject, tasks: readonly SyncTask[]): string | undefined {
  if (isSuspended(owner)) return `its ${owner.kind} is suspended`;
  // Flux cannot be asked for only some objects.
  const withheld = tasks.some((task) => task.step.outcome === "left" && isDestructive(task));
  return withheld ? `its ${owner.kind} would also delete what sync may not` : undefined;
}
