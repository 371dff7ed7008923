import { annotationOf, describeRef, groupOf, type ObjectRef, refOf } from "../../object/identity.js";
import { digList, digString, type Json, type JsonObject } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import type { SyncStep } from "../../report/sync-report.js";
import { findOwner, parseOwnerName } from "../common/find-owner.js";
import { type Consultation, type Controller, plannedOf, refusal, type SyncRun, type WhyLeft } from "../controller.js";
import { ARGOCD_NAMESPACES, SKIP_RECONCILE } from "./model/application.js";
import {
  comparedRevision,
  describeRevision,
  pinnedTo,
  type Revision,
  sameRevision,
  syncedRevision,
} from "./model/revisions.js";
import { APPLICATION } from "./read.js";
import { whyOutsideWindows } from "./read-windows.js";
import { progressOfSync } from "./sync-progress.js";
import { refreshCommand, type SyncMode, SyncScope, syncCommand } from "./sync-scope.js";

interface Target {
  readonly mode: SyncMode;
  readonly revision: Revision;
}

export const argocdController: Controller = {
  reconcilesAll: false,
  readOwner: (name, source) => findOwner(source, APPLICATION, parseOwnerName(name) ?? { name }, ARGOCD_NAMESPACES),
  consult: (application, steps, run, source) => requestSync(application, plannedOf(steps), run, source),
  progressOf: progressOfSync,
};

/** Asks Argo CD for the sync that does these steps and no more, if there is one. */
async function requestSync(
  application: JsonObject,
  planned: readonly SyncStep[],
  run: SyncRun,
  source: LiveSource,
): Promise<Consultation> {
  const attempt = { now: Date.now(), isManual: !run.isHealing };
  const reason = whyNotSync(application, run) ?? (await whyOutsideWindows(application, source, attempt));
  if (reason) return refusal(planned, { reason });
  const target = chooseTarget(application, run);
  if ("reason" in target) return refusal(planned, target);

  const scope = new SyncScope(application, target.mode, target.revision, run);
  const left = new Map<SyncStep, WhyLeft>();
  for (const step of planned) {
    const why = scope.whyNotStep(step);
    if (why) left.set(step, why);
  }
  const steps = planned.filter((step) => !left.has(step));
  const excess = scope.whyMoreThan(steps);
  if (excess) for (const step of steps) left.set(step, { reason: excess, command: syncCommand(application) });
  if (excess || steps.length === 0) return { left };

  const operation = {
    // The controller holds an automated sync to every window too, should our clock be wrong.
    initiatedBy: { username: "kubedelta", ...(run.isHealing && { automated: true }) },
    sync: syncOperation(application, target, steps, scope),
  };
  const request = {
    basis: { revision: [target.mode, pinnedTo(target.revision)] },
    // As in `SetAppOperation`. The controller would merge its progress into the old state, and take that work as done.
    patch: { operation, status: { operationState: null } },
    remark: remarkOn(target, run),
  };
  return { left, request };
}

function whyNotSync(application: JsonObject, { inputs }: SyncRun): string | undefined {
  const phase = digString(application, "status", "operationState", "phase");
  if (application.operation || phase === "Running" || phase === "Terminating")
    return "its Application has an operation running";
  if (annotationOf(application, SKIP_RECONCILE) === "true") return "its Application has the annotation skip-reconcile";
  const title = describeRef(refOf(application));
  const wasNamed = inputs.some(({ deployers }) => deployers.rollouts.get("argocd")?.inventory?.owner === title);
  if (!wasNamed && syncOptionsOf(application).includes("Replace=true"))
    return "its Application replaces whole objects, which the plan shows only with --argocd-app";
  return undefined;
}

function chooseTarget(application: JsonObject, run: SyncRun): Target | WhyLeft {
  const compared = comparedRevision(application);
  const synced = syncedRevision(application);
  if (!compared) {
    const reason = "Argo CD has not compared its Application as that is now";
    return { reason, command: refreshCommand(application, run) };
  }
  if (sameRevision(compared, synced)) return { mode: "repair", revision: compared };
  if (!run.isHealing) return { mode: "deploy", revision: compared };
  if (synced) return { mode: "restore", revision: synced };
  const reason = "its Application has no wholly synced revision for healing to restore";
  return { reason, command: syncCommand(application) };
}

function syncOperation(
  application: JsonObject,
  { mode, revision }: Target,
  steps: readonly SyncStep[],
  scope: SyncScope,
): JsonObject {
  const writesNamespace = steps.some((step) => scope.isAddedNamespace(step));
  // The first would write a Namespace that no step names, and the second pass over an edit that Argo CD misses.
  const options = syncOptionsOf(application)
    .filter((option) => option !== "CreateNamespace=true" || writesNamespace)
    .filter((option) => !String(option).startsWith("ApplyOutOfSyncOnly="));
  const sync = { ...pinnedTo(revision), prune: steps.some(({ action }) => action === "delete") };
  if (mode !== "deploy") return { ...sync, resources: steps.map(syncResourceOf), syncOptions: options };
  // Applying an object that is in sync can still change it: its ignored fields, or all of it with Replace.
  return { ...sync, syncOptions: [...options, "ApplyOutOfSyncOnly=true"] };
}

function remarkOn({ mode, revision }: Target, { isHealing }: SyncRun): string | undefined {
  const id = describeRevision(revision);
  if (mode === "deploy") return `it deploys revision ${id}, and runs its hooks`;
  if (mode === "restore") return `it restores revision ${id}, and leaves the newer one`;
  return isHealing ? undefined : `it applies revision ${id} again, without hooks`;
}

function syncOptionsOf(application: JsonObject): readonly Json[] {
  return digList(application, "spec", "syncPolicy", "syncOptions");
}

function syncResourceOf({ apiVersion, kind, namespace = "", name }: ObjectRef): JsonObject {
  return { group: groupOf(apiVersion), kind, namespace, name };
}
