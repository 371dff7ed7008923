import type { IgnoreRule } from "../../../apply/rollout.js";
import { annotationOf, describeRef, refOf } from "../../../object/identity.js";
import type { Manifest } from "../../../object/manifest.js";
import { formatPath } from "../../../object/path.js";
import type { DiscoveryContext, Recipe } from "../../discovery.js";
import { gateInRepository } from "../gate/in-repository.js";
import { runJq } from "../jq.js";
import {
  automatedPolicyOf,
  destinationNamespaceOf,
  objectOptionsOf,
  SKIP_RECONCILE,
  syncOptionsOf,
  whyNotSynced,
} from "../model/application.js";
import { ignoredDifferences } from "../model/ignore-differences.js";
import { whyNotDeleted, whyNotPruned } from "../model/pruning.js";
import { namespaceToSync } from "../model/rollout.js";
import { consequenceOfImmutable, forceOf } from "../model/sync.js";
import { destinationClusterOf } from "./destination.js";
import { inputsOfSources, renderSources } from "./render.js";

export function prepareApplication(owner: Manifest, context: DiscoveryContext): Recipe {
  const { object } = owner;
  const cluster = destinationClusterOf(object, context);
  const inputs = inputsOfSources(object, context);
  const isSkipped = annotationOf(object, SKIP_RECONCILE) === "true";
  const { decisive, gate, toolObjects } = gateInRepository(object, context);
  return {
    gate,
    toolObjects,
    files: [...new Set(inputs.flatMap(({ files }) => files))],
    settings: { spec: object.spec ?? null, sources: inputs.map(({ settings }) => settings ?? null), decisive },
    cluster,
    namespace: destinationNamespaceOf(owner),
    createsNamespace: namespaceToSync(owner, false) !== undefined,
    serverSide: syncOptionsOf(owner).includes("ServerSideApply=true"),
    suspended: isSkipped ? `it has the annotation ${SKIP_RECONCILE}` : undefined,
    async render(history) {
      const input = await renderSources(owner, context);
      const manifests = withManagedNamespace(input.manifests, owner);
      const ofEmpty = history?.isDeployed ? warningsOfEmpty(owner, input.manifests) : [];
      return { ...input, manifests, warnings: [...(input.warnings ?? []), ...warningsOfUnknown(owner), ...ofEmpty] };
    },
    spares(manifest, isOwnerDeleted) {
      if (isManagedNamespace(manifest, owner)) return "Argo CD does not delete a namespace that CreateNamespace made";
      return isOwnerDeleted ? whyNotDeleted(owner, manifest.object) : whyNotPruned(owner, manifest.object);
    },
    keptFields: () => keptFieldsOf(owner),
    whenImmutable: (manifest) => consequenceOfImmutable(manifest.object, owner),
    force: (manifest) => forceOf(manifest.object, owner),
    whyHook: whyNotSynced,
  };
}

/** Without RespectIgnoreDifferences, a sync applies an ignored field as it does any other. */
function keptFieldsOf({ object }: Manifest): IgnoreRule[] {
  const application = { object, title: describeRef(refOf(object)), settings: {}, systemIgnores: [], warnings: [] };
  if (!syncOptionsOf(application).includes("RespectIgnoreDifferences=true")) return [];
  const { rules } = ignoredDifferences(application, runJq);
  // Only a cluster knows who manages a field.
  return rules.map((rule) => ({ ...rule, ignores: (change) => rule.ignores({ ...change, managers: [] }) }));
}

function warningsOfUnknown({ object, unknown = [] }: Manifest): string[] {
  return unknown.map(({ path, reason }) => `In ${describeRef(refOf(object))}, ${formatPath(path)} ${reason}.`);
}

/** Matches the guard in `autoSync` of Argo CD's controller. */
function warningsOfEmpty(owner: Manifest, manifests: readonly Manifest[]): string[] {
  const automated = automatedPolicyOf(owner);
  const isGuarded = automated?.prune === true && automated.allowEmpty !== true;
  const isEmpty = manifests.every(({ object }) => whyNotSynced(object) !== undefined);
  if (!isGuarded || !isEmpty) return [];
  const title = describeRef(refOf(owner.object));
  return [
    `${title} has no manifests left. Without allowEmpty: true, its automated sync refuses to delete every object, so they stay until someone syncs with pruning.`,
  ];
}

/** Only a cluster can tell whether a plain CreateNamespace creates anything. One with metadata is always applied. */
function withManagedNamespace(manifests: readonly Manifest[], owner: Manifest): readonly Manifest[] {
  const namespace = namespaceToSync(owner, true);
  if (!namespace || manifests.some((manifest) => isDestination(manifest, owner))) return manifests;
  return [{ object: namespace, location: owner.location, rendered: true }, ...manifests];
}

function isDestination({ object }: Manifest, owner: Manifest): boolean {
  return object.kind === "Namespace" && refOf(object).name === destinationNamespaceOf(owner);
}

/** The Application at the other revision may have rendered it, with other metadata, so it is told by its form. */
function isManagedNamespace(manifest: Manifest, owner: Manifest): boolean {
  const isMadeUp = manifest.rendered === true && objectOptionsOf(manifest.object).includes("ServerSideApply=true");
  return isMadeUp && isDestination(manifest, owner);
}
