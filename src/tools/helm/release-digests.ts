import { digestManifest } from "../../live/snapshot/manifest-digests.js";
import type { SnapshotKey } from "../../live/snapshot/snapshot-key.js";
import { refOf } from "../../object/identity.js";
import { digObject, digString, isEmptyObject, type JsonObject } from "../../object/json.js";
import { decodeRecord, RECORD_NAME } from "./decode-record.js";
import { parseRendered } from "./rendered.js";

/**
 * What a snapshot keeps of a Helm release record: how it was applied, whether it has values, and its manifest with a
 * digest for each scalar. `fault` is a clause that says why there is none of that. Undefined for any other object.
 */
export function digestRelease(record: JsonObject, key: SnapshotKey): JsonObject | undefined {
  const labels = digObject(record, "metadata", "labels");
  const { name } = refOf(record);
  if (!RECORD_NAME.test(name) || labels?.owner !== "helm") return undefined;
  // An upgrade starts from the deployed revision or the last one, and the history is most of the records.
  if (labels.status === "superseded") return { fault: "is superseded, so the snapshot has no digests of it" };
  const body = decodeRecord(record);
  if (typeof body === "string") return { fault: body };
  const { manifests, problems } = parseRendered(digString(body, "manifest") ?? "", name);
  const objects = manifests.map(({ object }) => digestManifest(object, record, key));
  return {
    appliedServerSide: body.apply_method === "ssa",
    hasValues: !isEmptyObject(digObject(body, "config") ?? {}),
    ...(problems.length === 0 && { objects }),
  };
}
