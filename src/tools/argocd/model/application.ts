// Reads the fields of an Argo CD Application, and the annotations that Argo CD heeds on the objects it deploys.
import { annotationOf, type ObjectRef } from "../../../object/identity.js";
import { dig, digList, digObject, digString, type Json, type JsonObject } from "../../../object/json.js";

export const TRACKING_ID = "argocd.argoproj.io/tracking-id";
export const SKIP_RECONCILE = "argocd.argoproj.io/skip-reconcile";

const OWN_CLUSTER = /^(?:in-cluster|https:\/\/kubernetes\.default\.svc\b.*)$/;

export const ARGOCD_NAMESPACES = ["argocd", "openshift-gitops"];

/** An Application by itself, as a repository or a cluster has it. */
export interface ApplicationObject {
  readonly object: JsonObject;
}

/** An Application, with the settings of the Argo CD that runs it. */
export interface Application extends ApplicationObject {
  /** `Application argocd/shop`. */
  readonly title: string;
  /** The data of argocd-cm. Empty when it cannot be read. */
  readonly settings: JsonObject;
  /** The `ignoreDifferences` of argocd-cm, in the shape of an Application's. */
  readonly systemIgnores: readonly JsonObject[];
  /** What went wrong in reading all this, as sentences. */
  readonly warnings: readonly string[];
}

export function controllerNamespaceOf(application: JsonObject): string | undefined {
  return digString(application, "status", "controllerNamespace") ?? digString(application, "metadata", "namespace");
}

/** The name in the tracking marks. Outside Argo CD's own namespace, it starts with the Application's. */
export function instanceNameOf({ object }: Application): string {
  const namespace = digString(object, "metadata", "namespace");
  const name = digString(object, "metadata", "name");
  return namespace === controllerNamespaceOf(object) ? `${name}` : `${namespace}_${name}`;
}

export function destinationNamespaceOf({ object }: ApplicationObject): string | undefined {
  return digString(object, "spec", "destination", "namespace") || undefined;
}

/** Whether a name or a URL is that of the cluster in which Argo CD runs. */
export function isOwnCluster(cluster: string): boolean {
  return OWN_CLUSTER.test(cluster);
}

/** The other cluster that it deploys to, if it names one. */
export function remoteClusterOf({ object }: Application): string | undefined {
  const destination = dig(object, "spec", "destination");
  const cluster = digString(destination, "server") || digString(destination, "name");
  return cluster && !isOwnCluster(cluster) ? cluster : undefined;
}

export function automatedPolicyOf({ object }: ApplicationObject): JsonObject | undefined {
  const policy = digObject(object, "spec", "syncPolicy", "automated");
  return policy?.enabled === false ? undefined : policy;
}

export function syncOptionsOf(application: ApplicationObject | undefined): readonly Json[] {
  return digList(application?.object, "spec", "syncPolicy", "syncOptions");
}

/** The values of an annotation that holds a list with commas. */
function annotationValues(object: JsonObject | undefined, key: string): string[] {
  const values = annotationOf(object, key)?.split(",") ?? [];
  return values.map((value) => value.trim()).filter(Boolean);
}

export function objectOptionsOf(object: JsonObject | undefined): string[] {
  return annotationValues(object, "argocd.argoproj.io/sync-options");
}

/** An object that Argo CD only skips still counts as part of the source. A hook does not. */
export function isHook(object: JsonObject): boolean {
  return whyNotSynced(object) !== undefined && annotationOf(object, "argocd.argoproj.io/hook")?.trim() !== "Skip";
}

/** Why Argo CD leaves an object out of the desired state. */
export function whyNotSynced(object: JsonObject): string | undefined {
  const hook = annotationOf(object, "argocd.argoproj.io/hook");
  if (hook?.trim() === "Skip") return "Argo CD skips it (argocd.argoproj.io/hook: Skip)";
  if (hook !== undefined) return `Argo CD runs it as a hook (${hook})`;
  const helmHook = annotationOf(object, "helm.sh/hook");
  if (helmHook === undefined || helmHook === "crd-install") return undefined;
  return `Argo CD takes it for a hook (helm.sh/hook: ${helmHook})`;
}

export interface ListedResource {
  readonly ref: ObjectRef;
  readonly status: string | undefined;
  readonly requiresPruning: boolean;
}

/** `status.resources` without the hooks. */
export function listedResources({ object }: ApplicationObject): ListedResource[] {
  return digList(object, "status", "resources")
    .filter((entry) => dig(entry, "hook") !== true)
    .map((entry) => ({
      ref: resourceRef(entry),
      status: digString(entry, "status"),
      requiresPruning: dig(entry, "requiresPruning") === true,
    }));
}

/** The object that an entry of `status.resources`, or of a sync's result, is about. */
export function resourceRef(entry: Json): ObjectRef {
  const text = (field: string): string => digString(entry, field) ?? "";
  const apiVersion = text("group") ? `${text("group")}/${text("version")}` : text("version");
  return { apiVersion, kind: text("kind"), namespace: text("namespace") || undefined, name: text("name") };
}
