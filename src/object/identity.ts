import { digString, isObject, type Json, type JsonObject, withValue } from "./json.js";

const NO_METADATA: JsonObject = {};

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
export const LAST_APPLIED_PATH = ["metadata", "annotations", LAST_APPLIED] as const;

export interface KindRef {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface ObjectName {
  /** Absent for a cluster-scoped object. */
  readonly namespace?: string | undefined;
  readonly name: string;
}

export interface ObjectRef extends KindRef, ObjectName {}

export const CRD_KIND: KindRef = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
export const NAMESPACE_KIND: KindRef = { apiVersion: "v1", kind: "Namespace" };
export const SECRET_KIND: KindRef = { apiVersion: "v1", kind: "Secret" };

/** The API group; empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf("/"), 0));
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

export function refOf(object: JsonObject): ObjectRef {
  const { apiVersion, kind, metadata } = object;
  const { namespace, name } = isObject(metadata) ? metadata : NO_METADATA;
  return {
    apiVersion: textOf(apiVersion),
    kind: textOf(kind),
    namespace: textOf(namespace) || undefined,
    name: textOf(name),
  };
}

/** Empty for an object that is absent, or was never stored. */
export function uidOf(object: JsonObject | undefined): string {
  return digString(object, "metadata", "uid") ?? "";
}

export function labelOf(object: Json | undefined, key: string): string | undefined {
  return digString(object, "metadata", "labels", key);
}

export function annotationOf(object: Json | undefined, key: string): string | undefined {
  return digString(object, "metadata", "annotations", key);
}

function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

/** `Deployment.apps`: the same for every version of a kind. */
export function kindKey({ apiVersion, kind }: KindRef): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

export function sameKind(a: KindRef, b: KindRef): boolean {
  return a.kind === b.kind && groupOf(a.apiVersion) === groupOf(b.apiVersion);
}

/** The same for every version of an object. */
export function objectKey(ref: ObjectRef): string {
  return `${kindKey(ref)}/${ref.namespace ?? ""}/${ref.name}`;
}

/** `Deployment shop/web`. */
export function describeRef({ kind, namespace, name }: ObjectName & { readonly kind: string }): string {
  return namespace ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
}

export function inNamespace(object: JsonObject, namespace: string | undefined): JsonObject {
  return withValue(object, ["metadata", "namespace"], namespace);
}

/** An object's identity as reports state it: nothing else, and no empty namespace. */
export function bareRef({
  apiVersion,
  kind,
  namespace,
  name,
}: ObjectRef): Omit<ObjectRef, "namespace"> & { readonly namespace?: string } {
  return { apiVersion, kind, ...(namespace && { namespace }), name };
}
