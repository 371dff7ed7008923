import { threeWayMergePatch } from "../apiserver/patch/json-merge.js";
import type { Comparison } from "../diff/comparison.js";
import type { ClusterSource } from "../live/cluster/cluster-source.js";
import type { RequestFailure } from "../live/cluster/request-failure.js";
import { withoutServerFields } from "../object/bookkeeping.js";
import type { ObjectName } from "../object/identity.js";
import { digList, digString, type JsonObject, withValue } from "../object/json.js";
import { withoutInvalidKey } from "../report/mask-secrets.js";

const RESOURCE_VERSION = ["metadata", "resourceVersion"];
const UID = ["metadata", "uid"];
/** An apply that creates ignores it, and one that finds an object is refused: etcd's first revision holds nothing. */
const NO_OBJECTS_VERSION = "1";
/** The server's complaint about a patch starts with the whole patched object. */
const QUOTED_OBJECT = /^.*? is invalid: patch: Invalid value: "(?:[^"\\]|\\.)*": /;

export interface Sending {
  readonly dryRun: boolean;
  readonly strict: boolean;
  /** A later version of the object that differs from the planned one in nothing that matters. */
  readonly resourceVersion?: string;
}

/**
 * Sends the apply that was predicted, under the applier's mode and manager. The server refuses it if the object is no
 * longer the one that the prediction started from.
 * @throws RequestFailure
 */
export function sendApply(
  cluster: ClusterSource,
  name: ObjectName,
  { type, manifest, baseline, applier, prediction }: Comparison,
  { dryRun, strict, resourceVersion }: Sending,
): Promise<JsonObject> {
  const query = {
    fieldManager: applier.manager,
    fieldValidation: strict ? "Strict" : "Ignore",
    ...(dryRun && { dryRun: "All" }),
  };
  const version = resourceVersion ?? digString(baseline?.before, ...RESOURCE_VERSION);
  if (applier.mode === "server-side") {
    const body = dryRun ? withValue(manifest, RESOURCE_VERSION, version) : pinned(manifest, baseline?.before, version);
    return cluster.write(type, name, {
      method: "PATCH",
      contentType: "application/apply-patch+yaml",
      query: { ...query, force: String(applier.forceConflicts) },
      body,
    });
  }
  // The three-way merge is the client's part, which the model has done. What remains is a plain patch to its result.
  const sent = prediction.sent ?? prediction.object ?? manifest;
  if (!baseline)
    return cluster.write(type, name, { method: "POST", query, body: dryRun ? sent : withoutServerFields(sent) });
  const body = withValue(threeWayMergePatch(baseline.before, sent, baseline.before), RESOURCE_VERSION, version);
  return cluster.write(type, name, { method: "PATCH", contentType: "application/merge-patch+json", query, body });
}

/** Without the uid, an apply would bring back an object that has been deleted since. */
function pinned(manifest: JsonObject, live: JsonObject | undefined, version = NO_OBJECTS_VERSION): JsonObject {
  const withUid = withValue(manifest, UID, digString(live, ...UID));
  return withValue(withUid, RESOURCE_VERSION, version);
}

/** The server's complaint may quote a Secret's value, so for a Secret only the fields are named. */
export function refusalText(error: RequestFailure, sensitive: boolean): string {
  if (!sensitive) return (digString(error.status, "message") ?? error.message).replace(QUOTED_OBJECT, "");
  const causes = digList(error.status, "details", "causes");
  const fields = causes.flatMap((cause) => digString(cause, "field") ?? []).map(withoutInvalidKeyIn);
  return `HTTP ${error.code}${fields.length > 0 ? ` for ${fields.join(", ")}` : ""}, in words that may quote a value`;
}

/** The server writes the field of a key as `data[KEY]`. */
function withoutInvalidKeyIn(field: string): string {
  return field.replace(/^data\[(.*)\]$/s, (_, key: string) => `data[${withoutInvalidKey(["data", key])[1]}]`);
}
