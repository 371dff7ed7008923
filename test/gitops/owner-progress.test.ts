import { expect, it } from "vitest";
import { watchOwner } from "../../src/commands/sync/owner-watch.js";
import { argocdController } from "../../src/tools/argocd/sync-request.js";
import { fluxController } from "../../src/tools/flux/reconcile-request.js";

const FINISHED = { finishedAt: "2026-01-05T12:00:00Z" };
const RETRYING = { phase: "Running", retryCount: 1, message: "denied", ...FINISHED };
const HOOK = { kind: "Job", name: "migrate", hookType: "PostSync", hookPhase: "Failed", message: "backoff limit" };
const application = (operationState, operation?) => ({ operation, status: { operationState } });
const summary = ({ health, message, cannotRecover }) => `${cannotRecover ? "final" : health}: ${message}`;

it.each([
  [application(undefined, {}), "progressing: Argo CD has not begun"],
  [application({ phase: "Failed" }, {}), "progressing: Argo CD has not begun"],
  [application(RETRYING, {}), "degraded: its sync failed, and Argo CD will try again: denied"],
  [application({ phase: "Terminating" }, {}), "progressing: its sync is terminating"],
  [application({ phase: "Error", message: "no project" }), "final: its sync failed: no project"],
  [application({ phase: "Failed", syncResult: { resources: [HOOK] } }), "the hook Job migrate: backoff limit"],
  [application({ phase: "Failed", operation: { sync: { dryRun: true } } }), "unknown: a dry run"],
  [application({ phase: "Succeeded", retryCount: 1, ...FINISHED }), "healthy"],
  [application(undefined), "unknown: its operation was removed"],
])("reads an Application's operation %#", (owner, expected) => {
  expect(summary(argocdController.progressOf(owner))).toContain(expected);
});

const condition = (type, status, reason, more = {}) => ({ type, status, reason, message: `${reason}!`, ...more });
const ROLLED_BACK = [condition("Ready", "False", "RollbackSucceeded"), condition("Released", "False", "UpgradeFailed")];
const STALLED = condition("Stalled", "True", "RetriesExceeded");
const READY = condition("Ready", "True", "Done");

it.each([
  ["earlier", [READY], "progressing: Flux has not finished"],
  ["earlier", [STALLED], "progressing: Flux has not finished"],
  ["now", [READY], "healthy"],
  ["now", [READY, { ...STALLED, observedGeneration: 1 }], "healthy"],
  ["now", [condition("Ready", "False", "DependencyNotReady")], "progressing: Ready is False"],
  ["now", ROLLED_BACK, "degraded: its reconciliation failed, and Flux will try again: Released is False"],
  ["now", [STALLED, ...ROLLED_BACK], "final: Stalled is True (RetriesExceeded): RetriesExceeded!: UpgradeFailed!"],
])("reads the conditions of a Flux object that has handled the request of %s %#", (handled, conditions, expected) => {
  const metadata = { generation: 2, annotations: { "reconcile.fluxcd.io/requestedAt": "now" } };
  const owner = { metadata, status: { lastHandledReconcileAt: handled, conditions } };
  expect(summary(fluxController.progressOf(owner))).toContain(expected);
});

it("keeps naming a failure while the next attempt runs", async () => {
  const states = [RETRYING, { phase: "Running", retryCount: 1 }, { phase: "Succeeded" }];
  const source = {
    resource: async () => ({ state: "found", value: {} }),
    get: async () => [{ state: "found", value: application(states.shift()) }],
  };
  const ref = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", name: "shop" };
  const look = watchOwner(ref, { controller: async () => argocdController }, source);
  const next = async () => (await look()).objects[0].message;
  expect(await next()).toContain("denied");
  expect(await next()).toContain("denied");
  expect(await next()).toBe("its sync succeeded");
});
