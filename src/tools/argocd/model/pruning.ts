// Why Argo CD leaves an object in the cluster. Each reason is a clause.
import { annotationOf, CRD_KIND, describeRef, refOf, sameKind } from "../../../object/identity.js";
import { digList, type JsonObject } from "../../../object/json.js";
import {
  type ApplicationObject,
  automatedPolicyOf,
  objectOptionsOf,
  syncOptionsOf,
  whyNotSynced,
} from "./application.js";

const RESOURCES_FINALIZER = /^resources-finalizer\.argocd\.argoproj\.io(?:\/(?:foreground|background))?$/;

/** For an object that has left the source. */
export function whyNotPruned(application: ApplicationObject, object: JsonObject): string | undefined {
  if (isTurnedOff("Prune", application, object)) return "the sync option Prune=false keeps Argo CD from pruning it";
  const automated = automatedPolicyOf(application);
  if (automated && automated.prune !== true) return `the automated sync of ${titleOf(application)} does not prune`;
  return whyNotSynced(object);
}

/** For an object whose Application is deleted. Matches `shouldBeDeleted` of Argo CD's controller. */
export function whyNotDeleted(application: ApplicationObject, object: JsonObject): string | undefined {
  const finalizers = digList(application.object, "metadata", "finalizers");
  if (!finalizers.some((finalizer) => RESOURCES_FINALIZER.test(String(finalizer)))) {
    return `${titleOf(application)} has no resources finalizer, so deleting it leaves its objects`;
  }
  if (sameKind(refOf(object), CRD_KIND)) return "Argo CD does not delete a CRD along with its Application";
  if (isTurnedOff("Delete", application, object)) return "the sync option Delete=false keeps Argo CD from deleting it";
  if (annotationOf(object, "helm.sh/resource-policy") === "keep") return "it has helm.sh/resource-policy: keep";
  return undefined;
}

/** The object's own option counts before the Application's. */
function isTurnedOff(name: string, application: ApplicationObject, object: JsonObject): boolean {
  const options = [...objectOptionsOf(object), ...syncOptionsOf(application).map(String)];
  return options.find((option) => option.startsWith(`${name}=`)) === `${name}=false`;
}

function titleOf({ object }: ApplicationObject): string {
  return describeRef(refOf(object));
}
