import type { Outcome } from "../apiserver/outcome.js";
import type { ClusterView } from "../apiserver/request.js";
import { write } from "../apiserver/write.js";
import type { ApplyInput } from "../apply/applier.js";
import { applyClientSide } from "../apply/client-side.js";
import { applyServerSide } from "../apply/server-side.js";
import { type Edit, withEdits } from "../object/edit.js";
import { LAST_APPLIED_PATH } from "../object/identity.js";
import { type JsonObject, jsonEqual, withValue } from "../object/json.js";
import type { ResourceType } from "../schema/schema.js";

const NO_CLUSTER: ClusterView = { list: () => ({ state: "unreadable", reason: "lint reads no cluster" }) };

type WriteMethod = (
  manifest: JsonObject,
  type: ResourceType,
) => Pick<Outcome, "refusals"> & { object?: JsonObject | undefined };

/** They disagree on nulls: client-side apply drops a null label, which the others store as "". */
const WRITE_METHODS: readonly WriteMethod[] = [
  (manifest, type) => created(manifest, type, false),
  (manifest, type) => applyClientSide(firstApply(manifest, type, "client-side")),
  (manifest, type) => applyServerSide(firstApply(manifest, type, "server-side")),
];

/** What a plain create makes of a manifest. */
export function created(object: JsonObject, type: ResourceType, strict = true): Outcome {
  return write({ type, object, live: undefined, clusterView: NO_CLUSTER }, { merged: false, strict });
}

/** Tells whether edits leave the stored object the same, by each method that stores the manifest as it is. */
export function sameWhenStored(manifest: JsonObject, type: ResourceType): (edits: readonly Edit[]) => boolean {
  const storedBy = (method: WriteMethod, stated: JsonObject): JsonObject | undefined => {
    const { object, refusals } = method(stated, type);
    return object && refusals.length === 0 ? withValue(object, LAST_APPLIED_PATH, undefined) : undefined;
  };
  const accepting = WRITE_METHODS.map((method) => ({ method, before: storedBy(method, manifest) })).filter(
    ({ before }) => before,
  );
  return (edits) => {
    const edited = withEdits(manifest, edits);
    return accepting.length > 0 && accepting.every(({ method, before }) => jsonEqual(before, storedBy(method, edited)));
  };
}

function firstApply(manifest: JsonObject, type: ResourceType, mode: ApplyInput["applier"]["mode"]): ApplyInput {
  const applier = { mode, manager: "kubedelta", forceConflicts: false, migrates: false };
  return { type, manifest, live: undefined, owners: [], clusterView: NO_CLUSTER, applier, strict: false };
}
