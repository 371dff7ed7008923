// Matches ApplyOptions.applyOneObject and Patcher.patchSimple in k8s.io/kubectl/pkg/cmd/apply.
import type { Refusal } from "../apiserver/outcome.js";
import { applyMergePatch, threeWayMergePatch } from "../apiserver/patch/json-merge.js";
import { applyStrategicPatch } from "../apiserver/patch/strategic-apply.js";
import { threeWayStrategicPatch } from "../apiserver/patch/strategic-plan.js";
import { withKeyedPaths, write } from "../apiserver/write.js";
import { LAST_APPLIED_PATH } from "../object/identity.js";
import { dig, isEmptyObject, isObject, type JsonObject, withValue } from "../object/json.js";
import { mapValues, withoutNullKeys } from "../object/transform.js";
import { isBefore } from "../schema/builtin/facts.js";
import type { ApplyInput, Prediction } from "./applier.js";
import { lastAppliedOf, lastAppliedText } from "./last-applied.js";

/** `kubectl apply`: a create, or a patch made from the last-applied annotation, the manifest and the live object. */
export function applyClientSide(input: ApplyInput): Prediction {
  const { type, manifest, live, clusterView, strict } = input;
  const send = (object: JsonObject): Prediction => ({
    ...write({ type, object, live, clusterView }, { merged: false, strict }),
    sent: object,
    request: input,
    conflicts: [],
  });
  const desired = annotated(manifest, clusterView.serverVersion);
  if (!live) return send(withoutNullKeys(desired));

  const previous = lastAppliedOf(live);
  if (previous === "malformed") {
    return refused([{ cause: "invalid", path: LAST_APPLIED_PATH, reason: "of the live object is not a JSON object" }]);
  }
  if (type.origin === "built-in") {
    const { patch, refusals } = threeWayStrategicPatch({ previous, desired, live }, type.schema);
    if (refusals.length > 0)
      return refused(withKeyedPaths({ object: desired, effects: [], refusals }, desired, type).refusals);
    return send(patch.fields.size === 0 ? live : applyStrategicPatch(live, patch, type.schema));
  }
  const patch = threeWayMergePatch(previous, desired, live);
  if (dig(patch, "metadata", "resourceVersion") === null) {
    const reason =
      "was in the last applied manifest, so kubectl would remove it, which a custom resource does not allow";
    return refused([{ cause: "invalid", path: ["metadata", "resourceVersion"], reason }]);
  }
  return send(isEmptyObject(patch) ? live : applyMergePatch(live, patch));
}

/**
 * kubectl reads a null annotation as an empty one, and always sends the annotations. Before 1.33, one null lost it all
 * of them. Its release is taken to be the server's.
 */
function annotated(manifest: JsonObject, serverVersion: string | undefined): JsonObject {
  const stated = dig(manifest, "metadata", "annotations") ?? {};
  if (!isObject(stated)) return manifest;
  const base = withValue(
    manifest,
    ["metadata", "annotations"],
    isBefore("1.33", serverVersion) && Object.values(stated).includes(null)
      ? {}
      : mapValues(stated, (value) => value ?? ""),
  );
  return withValue(base, LAST_APPLIED_PATH, lastAppliedText(base));
}

function refused(refusals: readonly Refusal[]): Prediction {
  return { object: undefined, effects: [], refusals, conflicts: [] };
}
