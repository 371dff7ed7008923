import { dig, digString, type JsonObject } from "../../object/json.js";
import { isSuspended } from "../../tools/flux/model/owner.js";
import { HELM_RELEASE } from "../../tools/flux/read-helm-release.js";
import { isDestructive, isPlanned, type Job } from "./job.js";
import { type Consultation, type Occasion, refusal } from "./owner-request.js";

/** Asks Flux to reconcile. `jobs` are all of the owner's jobs, those that are left too. */
export function consultFlux(owner: JsonObject, jobs: readonly Job[], occasion: Occasion): Consultation {
  const reason = whyNotReconcile(owner, jobs);
  if (reason) return refusal(jobs.filter(isPlanned), { reason });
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
  return { excuses: new Map(), request };
}

function whyNotReconcile(owner: JsonObject, jobs: readonly Job[]): string | undefined {
  if (isSuspended(owner)) return `its ${owner.kind} is suspended`;
  // Flux cannot be asked for only some objects.
  const withheld = jobs.some((job) => job.step.outcome === "left" && isDestructive(job));
  return withheld ? `its ${owner.kind} would also delete what sync may not` : undefined;
}
