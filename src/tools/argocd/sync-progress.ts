import { dig, digList, digObject, digString, type Json, type JsonObject } from "../../object/json.js";
import { degraded, healthy, numberAt, progressing, unknown } from "../../status/health/verdict.js";
import { withDetail } from "../../status/stuck/obstacle.js";
import type { OwnerProgress } from "../controller.js";

const FAILED_PHASES = ["Failed", "Error"];

/** The request cleared `operationState`, so whatever is there now belongs to that operation or to a later one. */
export function progressOfSync(application: JsonObject): OwnerProgress {
  const state = digObject(application, "status", "operationState");
  const phase = digString(state, "phase") ?? "";
  const message = digString(state, "message");
  if (phase === "Running" || phase === "Terminating") {
    // Between two attempts, the controller sets the phase back to Running and keeps the time of the failure.
    const awaitsRetry = phase === "Running" && numberAt(state, "retryCount") && dig(state, "finishedAt");
    if (awaitsRetry) return degraded(withDetail("its sync failed, and Argo CD will try again", causeOf(state)));
    return progressing(withDetail(`its sync is ${phase.toLowerCase()}`, message));
  }
  // The write that ends an operation also removes it, so this is one that has not begun.
  if (application.operation) return progressing("Argo CD has not begun the sync");
  if (dig(state, "operation", "sync", "dryRun") === true) return unknown("a dry run has replaced the sync's result");
  if (phase === "Succeeded") return healthy("its sync succeeded");
  if (!FAILED_PHASES.includes(phase)) return unknown("its operation was removed before a result was seen");
  return { ...degraded(withDetail("its sync failed", causeOf(state))), cannotRecover: true };
}

/** The operation's own message need not name the object or hook that failed. */
function causeOf(state: Json | undefined): string | undefined {
  const message = digString(state, "message");
  const failed = digList(state, "syncResult", "resources").find(
    (result) =>
      digString(result, "status") === "SyncFailed" || FAILED_PHASES.includes(digString(result, "hookPhase") ?? ""),
  );
  if (!failed) return message;
  const noun = digString(failed, "hookType") ? "the hook " : "";
  const name = `${noun}${digString(failed, "kind")} ${digString(failed, "name")}`;
  return withDetail(name, digString(failed, "message") || message);
}
