import { annotationOf } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import { type Condition, conditionsIn, describeCondition } from "../../status/health/conditions.js";
import { degraded, healthy, numberAt, progressing, suspended, unknown } from "../../status/health/verdict.js";
import type { OwnerProgress } from "../controller.js";
import { isSuspended } from "./model/owner.js";

export const REQUESTED_AT = "reconcile.fluxcd.io/requestedAt";

/** Reasons for which Ready is false although nothing was tried and failed. */
const WAITING_REASONS = ["DependencyNotReady", "HealthCheckCanceled"];

/**
 * A controller copies the annotation into the status when a reconciliation ends, however it ends. Until then, the
 * conditions may be those of an earlier one. The annotation is that of the request, or of a later one.
 */
export function progressOfReconcile(owner: JsonObject): OwnerProgress {
  if (isSuspended(owner)) return suspended("it was suspended after the request");
  const requested = annotationOf(owner, REQUESTED_AT);
  if (requested === undefined) return unknown("the request was removed before its result was seen");
  if (digString(owner, "status", "lastHandledReconcileAt") !== requested)
    return progressing("Flux has not finished the requested reconciliation");

  const generation = numberAt(owner, "metadata", "generation") ?? 0;
  const conditions = conditionsIn(owner.status);
  const current = conditions.filter(({ observedGeneration = generation }) => observedGeneration >= generation);
  const stalled = current.find(({ type, status }) => type === "Stalled" && status === "True");
  if (stalled) return { ...degraded(describeStall(stalled, conditions)), cannotRecover: true };
  const ready = current.find(({ type }) => type === "Ready");
  if (!ready) return progressing("Flux has not reconciled its present spec");
  if (ready.status === "True") return healthy("its reconciliation succeeded");
  if (ready.status === "Unknown" || WAITING_REASONS.includes(ready.reason))
    return progressing(describeCondition(ready));
  const cause = (ready.reason.endsWith("Succeeded") && failedAction(conditions)) || ready;
  return degraded(`its reconciliation failed, and Flux will try again: ${describeCondition(cause)}`);
}

/** A HelmRelease that is out of retries only counts them in Stalled. */
function describeStall(stalled: Condition, conditions: readonly Condition[]): string {
  const action = ["RetriesExceeded", "MissingRollbackTarget"].includes(stalled.reason) && failedAction(conditions);
  return action ? `${describeCondition(stalled)}: ${action.message}` : describeCondition(stalled);
}

/** After a rollback or an uninstall, Ready tells of that remedy, and only these tell what called for it. */
function failedAction(conditions: readonly Condition[]): Condition | undefined {
  return conditions.find(({ type, status }) => ["Released", "TestSuccess"].includes(type) && status === "False");
}
