import { setTimeout as sleep } from "node:timers/promises";
import { applyClientSide } from "../../appliers/client-side.js";
import type { ClusterSource } from "../../cluster/cluster-source.js";
import { failedWith, RequestFailure } from "../../cluster/request-failure.js";
import type { Comparison } from "../../diff/comparison.js";
import { content } from "../../diff/entry.js";
import { departures } from "../../diff/server-answer.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { CRD_KIND, sameKind } from "../../object/identity.js";
import { digList, digString, type JsonObject, jsonEqual, withValue } from "../../object/json.js";
import { found } from "../../object/live-source.js";
import { formatPath } from "../../object/path.js";
import type { SyncStep } from "../../report/sync-report.js";
import { refusalText, sendApply } from "../send-apply.js";
import type { Job } from "./job.js";

type Result = Pick<SyncStep, "outcome" | "reason" | "departures">;

const PATIENCE_MS = { deletion: 60_000, crd: 15_000 };
const POLL_MS = 250;
const ATTEMPTS = 5;
const CHANGED = "it changed after the plan was made, so it was left alone. Run sync again";

/** Carries out one job. `crdIsFresh` says that this run has just written the CRD of its kind. */
export async function carryOut(job: Job, cluster: ClusterSource, crdIsFresh: boolean): Promise<Result> {
  const { step, comparison } = job;
  try {
    if (!comparison) {
      await remove(job, cluster);
      return { outcome: "done" };
    }
    if (step.action === "recreate") return await recreate(job, comparison, cluster);
    // For a moment, the server may still go by the old CRD, or by none.
    const isPremature = (error: unknown): boolean =>
      crdIsFresh && [400, 404, 422, 500].some((code) => failedWith(error, code));
    await until(PATIENCE_MS.crd, () => apply(job, comparison, cluster), isPremature);
    if (sameKind(step, CRD_KIND))
      await until(
        PATIENCE_MS.crd,
        () => established(job, cluster),
        () => true,
      );
    return await readBack(job, comparison, cluster);
  } catch (error) {
    return { outcome: "failed", reason: describeFailure(error, comparison) };
  }
}

function describeFailure(error: unknown, comparison: Comparison | undefined): string {
  if (!(error instanceof RequestFailure)) return messageOf(error);
  if (error.status) return `the server refused it: ${refusalText(error, comparison?.sensitive ?? false)}`;
  return `${error.message}. It may have been written all the same: run sync again`;
}

async function until(
  patienceMs: number,
  attempt: () => Promise<unknown>,
  mayPass: (error: unknown) => boolean,
): Promise<void> {
  for (const deadline = Date.now() + patienceMs; ; await sleep(POLL_MS)) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (!mayPass(error) || Date.now() > deadline) throw error;
    }
  }
}

async function read({ resource, step }: Job, cluster: ClusterSource): Promise<JsonObject | undefined> {
  const [answer] = await cluster.get(resource, [step]);
  if (answer?.state === "unreadable") throw new KubedeltaError(answer.reason);
  return answer?.state === "found" ? answer.value : undefined;
}

/** A write to the status raises the resourceVersion too. Only a change to what was planned on is a reason to stop. */
async function guarded(job: Job, cluster: ClusterSource, write: (version: string) => Promise<unknown>): Promise<void> {
  const essence = (object: JsonObject | undefined) =>
    object && [
      digString(object, "metadata", "uid") ?? "",
      content(object, { type: { hasStatusSubresource: job.comparison?.type.hasStatusSubresource ?? true } }),
    ];
  let live = job.live;
  for (let attempt = 1; ; attempt++) {
    try {
      await write(digString(live, "metadata", "resourceVersion") ?? "");
      return;
    } catch (error) {
      if (!failedWith(error, 409) || digList(error.status, "details", "causes").length > 0) throw error;
      live = await read(job, cluster);
      if (attempt === ATTEMPTS || !jsonEqual(essence(live), essence(job.live))) throw new KubedeltaError(CHANGED);
    }
  }
}

async function apply(job: Job, comparison: Comparison, cluster: ClusterSource): Promise<void> {
  const { baseline } = comparison;
  const sending = { dryRun: false, strict: job.strict };
  if (baseline)
    return guarded(job, cluster, (resourceVersion) =>
      sendApply(cluster, job.step, comparison, { ...sending, resourceVersion }),
    );
  // An apply that creates cannot be guarded by a version, so it looks first, and takes nobody's fields.
  if (await read(job, cluster)) throw new KubedeltaError(CHANGED);
  await sendApply(
    cluster,
    job.step,
    { ...comparison, applier: { ...comparison.applier, forceConflicts: false } },
    sending,
  );
}

async function established(job: Job, cluster: ClusterSource): Promise<void> {
  const conditions = digList(await read(job, cluster), "status", "conditions");
  if (!conditions.some((one) => digString(one, "type") === "Established" && digString(one, "status") === "True")) {
    throw new KubedeltaError("it was written, but the server does not serve it: see its status.conditions");
  }
}

async function remove(job: Job, cluster: ClusterSource): Promise<void> {
  const uid = digString(job.live, "metadata", "uid") ?? "";
  await guarded(job, cluster, (resourceVersion) =>
    cluster
      .write(job.resource, job.step, {
        method: "DELETE",
        body: { propagationPolicy: "Background", preconditions: { uid, resourceVersion } },
      })
      .catch((error) => (failedWith(error, 404) ? undefined : Promise.reject(error))),
  );
}

async function recreate(job: Job, update: Comparison, cluster: ClusterSource): Promise<Result> {
  const { type, manifest, applier } = update;
  const surroundings = { list: () => found([]) };
  const prediction = applyClientSide({
    type,
    manifest,
    live: undefined,
    owners: [],
    surroundings,
    applier,
    strict: job.strict,
  });
  const creation = { ...update, baseline: undefined, prediction };
  // The server validates and admits an object before it finds the name taken, so this proves that the create would work.
  const probe = cluster.write(type, job.step, {
    method: "POST",
    query: { dryRun: "All", fieldValidation: job.strict ? "Strict" : "Ignore" },
    body: manifest,
  });
  await probe.catch((error) =>
    failedWith(error, 409) || /already allocated/.test(digString(error.status, "message") ?? "")
      ? undefined
      : Promise.reject(error),
  );
  await remove(job, cluster);
  const gone = async (): Promise<void> => {
    if (await read(job, cluster))
      throw new KubedeltaError("it is being deleted, but finalizers still hold it. Run sync again once it is gone");
  };
  await until(PATIENCE_MS.deletion, gone, () => true);
  try {
    await apply(job, creation, cluster);
  } catch (error) {
    return { outcome: "failed", reason: `it was deleted, and not created again: ${describeFailure(error, update)}` };
  }
  return readBack(job, creation, cluster);
}

async function readBack(job: Job, comparison: Comparison, cluster: ClusterSource): Promise<Result> {
  const stored = await read(job, cluster).catch(messageOf);
  if (typeof stored !== "object")
    return {
      outcome: "failed",
      reason: `it was written, but ${stored === undefined ? "is gone again" : `cannot be read back: ${stored}`}`,
    };
  const paths = departures(comparison, withValue(stored, ["metadata", "managedFields"], undefined)).map(formatPath);
  return { outcome: "done", ...(paths.length > 0 && { departures: paths }) };
}
