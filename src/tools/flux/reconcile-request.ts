import { dig, digString, type JsonObject } from "../../object/json.js";
import type { SyncStep } from "../../report/sync-report.js";
import { findOwner } from "../common/find-owner.js";
import { type Consultation, type Controller, refusal } from "../controller.js";
import { isSuspended } from "./model/owner.js";
import { FLUX_NAMESPACE, parseFluxOwner } from "./read.js";
import { HELM_RELEASE } from "./read-helm-release.js";
import { progressOfReconcile, REQUESTED_AT } from "./reconcile-progress.js";

export const fluxController: Controller = {
  reconcilesAll: true,
  readOwner(text, source) {
    const { kind, name } = parseFluxOwner(text);
    return findOwner(source, kind, name, [FLUX_NAMESPACE]);
  },
  consult: async (owner, steps) => requestReconcile(owner, steps),
  progressOf: progressOfReconcile,
};

function requestReconcile(owner: JsonObject, steps: readonly SyncStep[]): Consultation {
  const reason = whyNotReconcile(owner, steps);
  if (reason) return refusal(steps, { reason });
  const ignoresDrift =
    owner.kind === HELM_RELEASE.kind && digString(owner, "spec", "driftDetection", "mode") !== "enabled";
  const request = {
    basis: {
      revision: dig(owner, "status", "lastAttemptedRevision"),
      inventory: dig(owner, "status", "inventory"),
    },
    patch: { metadata: { annotations: { [REQUESTED_AT]: new Date().toISOString() } } },
    remark: ignoresDrift ? "without spec.driftDetection.mode: enabled, it undoes no drift" : undefined,
  };
  return { left: new Map(), request };
}

function whyNotReconcile(owner: JsonObject, steps: readonly SyncStep[]): string | undefined {
  if (isSuspended(owner)) return `its ${owner.kind} is suspended`;
  const left = steps.filter(({ outcome }) => outcome === "left");
  const wouldDelete = left.some(({ action }) => action === "delete" || action === "recreate");
  return wouldDelete ? `its ${owner.kind} would also delete what sync may not` : undefined;
}
