import { refOf } from "../../../object/identity.js";
import type { Manifest } from "../../../object/manifest.js";
import { annotationOf } from "../../common/model/marks.js";
import type { DiscoveryContext, Recipe } from "../../discovery.js";
import { destinationNamespaceOf, objectOptionsOf, syncOptionsOf, whyNotSynced } from "../model/application.js";
import { whyNotDeleted, whyNotPruned } from "../model/pruning.js";
import { namespaceToSync } from "../model/rollout.js";
import { destinationClusterOf } from "./destination.js";
import { inputsOfSources, renderSources } from "./render.js";

const SKIP_RECONCILE = "argocd.argoproj.io/skip-reconcile";

export function prepareApplication(owner: Manifest, context: DiscoveryContext): Recipe {
  const { object, location } = owner;
  const cluster = destinationClusterOf(object, context);
  const inputs = inputsOfSources(object, context);
  // Only a cluster can tell whether a plain CreateNamespace creates anything. One with metadata is always applied.
  const managedNamespace = namespaceToSync(owner, true);
  const isSkipped = annotationOf(object, SKIP_RECONCILE) === "true";
  return {
    files: [...new Set(inputs.flatMap(({ files }) => files))],
    settings: { spec: object.spec ?? null, sources: inputs.map(({ settings }) => settings ?? null) },
    cluster,
    namespace: destinationNamespaceOf(owner),
    serverSide: syncOptionsOf(owner).includes("ServerSideApply=true"),
    suspended: isSkipped ? `it has the annotation ${SKIP_RECONCILE}` : undefined,
    async render() {
      const input = await renderSources(object, context);
      if (!managedNamespace) return input;
      const { name } = refOf(managedNamespace);
      const isStated = input.manifests.some(({ object }) => object.kind === "Namespace" && refOf(object).name === name);
      if (isStated) return input;
      return { ...input, manifests: [{ object: managedNamespace, location, rendered: true }, ...input.manifests] };
    },
    spares(manifest, isOwnerDeleted) {
      if (isManagedNamespace(manifest, owner)) return "Argo CD does not delete a namespace that CreateNamespace made";
      return isOwnerDeleted ? whyNotDeleted(owner, manifest.object) : whyNotPruned(owner, manifest.object);
    },
    whyHook: whyNotSynced,
  };
}

/** The Application at the other revision may have rendered it, with other metadata, so it is told by its form. */
function isManagedNamespace({ object, rendered }: Manifest, owner: Manifest): boolean {
  const isDestination = object.kind === "Namespace" && refOf(object).name === destinationNamespaceOf(owner);
  return isDestination && rendered === true && objectOptionsOf(object).includes("ServerSideApply=true");
}
