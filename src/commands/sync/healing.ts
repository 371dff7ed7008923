import type { Findings } from "../../diff/report.js";
import { groupOf, objectKey, refOf } from "../../object/identity.js";
import { dig, digString, type JsonObject } from "../../object/json.js";
import { isPlanned, leave, type SyncTask } from "./task.js";

/** Kinds whose creation starts work that ends, and which are often cleaned up afterwards. */
const RUN_ONCE_KINDS = new Set([
  "batch/Job",
  "certificates.k8s.io/CertificateSigningRequest",
  "argoproj.io/Workflow",
  "jobset.x-k8s.io/JobSet",
  "tekton.dev/PipelineRun",
  "tekton.dev/TaskRun",
  "velero.io/Backup",
  "velero.io/Restore",
]);
const HOOK_ANNOTATIONS = ["helm.sh/hook", "argocd.argoproj.io/hook"];

/** Once such an object is gone, nothing tells whether it has run. So only a person may create it. */
export function leaveRunOnce(tasks: readonly SyncTask[], inputs: readonly Findings[]): void {
  const subjects = inputs.flatMap(({ state }) => state.subjects);
  const runOnce = new Set(
    subjects.filter(({ manifest }) => runsOnce(manifest.object)).map(({ ref }) => objectKey(ref)),
  );
  for (const task of tasks.filter(isPlanned)) {
    if (task.step.action === "create" && runOnce.has(objectKey(task.step)))
      leave(task, { reason: "it runs once and may have run already, so only kubedelta sync creates it" });
  }
}

export function runsOnce(manifest: JsonObject): boolean {
  const { apiVersion, kind } = refOf(manifest);
  const type = `${groupOf(apiVersion)}/${kind}`;
  if (RUN_ONCE_KINDS.has(type)) return true;
  if (HOOK_ANNOTATIONS.some((key) => dig(manifest, "metadata", "annotations", key) !== undefined)) return true;
  if (type === "/Pod") {
    const restartPolicy = digString(manifest, "spec", "restartPolicy") || "Always";
    return restartPolicy !== "Always" || dig(manifest, "spec", "activeDeadlineSeconds") !== undefined;
  }
  // Custom kinds that are modelled on Job have taken over its field.
  const ttl =
    dig(manifest, "spec", "ttlSecondsAfterFinished") ?? dig(manifest, "spec", "runPolicy", "ttlSecondsAfterFinished");
  return ttl !== undefined;
}
