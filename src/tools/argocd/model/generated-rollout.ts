// Matches `createOrUpdateInCluster` of the ApplicationSet controller, which overwrites an Application and does not sync it.
import type { Applier } from "../../../apply/applier.js";
import type { Rollout } from "../../../apply/rollout.js";
import { digList, digObject, isEmptyContainer, type Json, type JsonObject, withValue } from "../../../object/json.js";
import { marksOf, withMarks } from "../../common/model/marks.js";
import { replace } from "../../common/model/writes.js";

const APPLIER: Applier = {
  mode: "client-side",
  manager: "argocd-applicationset-controller",
  forceConflicts: false,
  migrates: false,
};
const PRESERVED_ANNOTATIONS = [
  "notified.notifications.argoproj.io",
  "argocd.argoproj.io/refresh",
  "argocd.argoproj.io/hydrate",
];
const PRESERVED_FINALIZER = /^(?:pre|post)-delete-finalizer\.argocd\.argoproj\.io/;

export function generatedRollout(applicationSet: JsonObject): Rollout {
  return {
    plan: ({ manifest }) => ({
      does: "apply",
      manifest,
      applier: APPLIER,
      apply(input) {
        const written = input.live ? overwritten(input.live, input.manifest, applicationSet) : input.manifest;
        return replace({ ...input, manifest: written, strict: false });
      },
    }),
  };
}

function overwritten(live: JsonObject, generated: JsonObject, applicationSet: JsonObject): JsonObject {
  const preserved = (key: string): string[] => digList(applicationSet, "spec", "preservedFields", key).map(String);
  const annotations = [...preserved("annotations"), ...PRESERVED_ANNOTATIONS];
  const marked = withMarks(generated, marksOf(live, { labels: preserved("labels"), annotations }));
  const keptFinalizers = digList(live, "metadata", "finalizers").filter((one) => PRESERVED_FINALIZER.test(String(one)));
  const metadata: Record<string, Json | undefined> = {
    labels: digObject(marked, "metadata", "labels"),
    annotations: digObject(marked, "metadata", "annotations"),
    finalizers: [...new Set([...digList(generated, "metadata", "finalizers"), ...keptFinalizers])],
  };
  let result = withValue(live, ["spec"], generated.spec);
  for (const [key, value] of Object.entries(metadata)) {
    result = withValue(result, ["metadata", key], isEmptyContainer(value) ? undefined : value);
  }
  return result;
}
