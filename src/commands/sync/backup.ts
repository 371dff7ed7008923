import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { withoutServerFields } from "../../object/bookkeeping.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { kindKey, refOf, uidOf } from "../../object/identity.js";
import { dig, digList, digString, type JsonObject, withValue } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import { writeWhole } from "../../system/output-file.js";
import { stateFolder } from "../../system/state-folder.js";
import type { SyncTask } from "./task.js";

/** The server ties a Job to its Pods by labels that hold its uid, and refuses those of another Job. */
const JOB_UID_LABELS = ["controller-uid", "batch.kubernetes.io/controller-uid"];
const JOB_LABEL_PLACES = [
  ["metadata", "labels"],
  ["spec", "selector", "matchLabels"],
  ["spec", "template", "metadata", "labels"],
];

/**
 * Saves an object where only this user can read it, as a List that `kubectl create -f` takes. Gives the file's name.
 * The default is outside the working directory, which is often a repository.
 */
export async function saveBackup(live: JsonObject, context: string, folder = stateFolder("backups")): Promise<string> {
  const { kind, name } = refOf(live);
  const savedAt = new Date().toISOString();
  const stem = [savedAt.replace(/[-:.]/g, ""), kind, name.slice(0, 100), uidOf(live).slice(0, 8)].join("-");
  const file = join(folder, `${stem.replace(/[^\w.-]/g, "_")}.json`);
  const backup = {
    apiVersion: "v1",
    kind: "List",
    format: "kubedelta-object-backup",
    version: 1,
    savedAt,
    context,
    items: [creatable(live)],
  };
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    await writeWhole(file, `${stringifyJson(backup, 2)}\n`, { ownerOnly: true });
  } catch (error) {
    throw new KubedeltaError(
      `it was not deleted, since it could not be saved first: ${messageOf(error)}. Use --backup-dir`,
    );
  }
  return file;
}

function creatable(live: JsonObject): JsonObject {
  const object = withoutServerFields(live);
  if (kindKey(refOf(live)) !== "Job.batch" || dig(live, "spec", "manualSelector")) return object;
  const paths = JOB_LABEL_PLACES.flatMap((place) => JOB_UID_LABELS.map((label) => [...place, label]));
  return paths.reduce((rest, path) => withValue(rest, path, undefined), object);
}

/** Creating a Job or Pod that has ended would run it a second time, which no plan showed. */
export function whyNotRestored(old: JsonObject): string | undefined {
  const kind = kindKey(refOf(old));
  const hasEnded = (word: string | undefined): boolean => ["Complete", "Succeeded", "Failed"].includes(word ?? "");
  const conditions = digList(old, "status", "conditions").map((condition) => digString(condition, "type"));
  const isOver =
    (kind === "Job.batch" && conditions.some(hasEnded)) ||
    (kind === "Pod" && hasEnded(digString(old, "status", "phase")));
  return isOver ? `the old ${refOf(old).kind} had ended, and putting it back would run it again` : undefined;
}

/** Creates the old object again, and gives its fields back to their managers. */
export async function restore({ resource, step }: SyncTask, old: JsonObject, cluster: ClusterSource): Promise<void> {
  const query = { fieldManager: "kubedelta" };
  await cluster.write(resource, step, { method: "POST", query, body: creatable(old) });
  const managedFields = digList(old, "metadata", "managedFields");
  // A create always makes its own manager the owner. One empty entry clears the list.
  const body = { metadata: { managedFields: managedFields.length > 0 ? managedFields : [{}] } };
  await cluster.write(resource, step, { method: "PATCH", contentType: "application/merge-patch+json", query, body });
}
