// What the recipes of a Kustomization and a HelmRelease have in common.
import { refOf } from "../../../object/identity.js";
import { dig, digList, digString, type Json, type JsonObject } from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import { withMarks } from "../../common/model/marks.js";
import type { Recipe } from "../../discovery.js";
import { commonMetadata, isSuspended, titleOf } from "../model/owner.js";

export function placementOf(owner: JsonObject): Pick<Recipe, "cluster" | "dependsOn" | "suspended"> {
  const { apiVersion, kind, namespace } = refOf(owner);
  return {
    cluster: remoteClusterOf(owner),
    dependsOn: digList(owner, "spec", "dependsOn").map((dependency) => ({
      apiVersion,
      kind,
      namespace: digString(dependency, "namespace") || namespace,
      name: digString(dependency, "name") ?? "",
    })),
    suspended: isSuspended(owner) ? `${titleOf(owner)} is suspended` : undefined,
  };
}

/** A cluster is named after the object that holds its kubeconfig. */
function remoteClusterOf(owner: JsonObject): string | undefined {
  const kubeConfig = dig(owner, "spec", "kubeConfig");
  const name = digString(kubeConfig, "secretRef", "name") ?? digString(kubeConfig, "configMapRef", "name");
  return name && [refOf(owner).namespace, name].filter(Boolean).join("/");
}

export function withCommonMetadata(manifest: Manifest, owner: JsonObject): Manifest {
  return { ...manifest, object: withMarks(manifest.object, commonMetadata(owner)) };
}

/** Those of the fields that are set. */
export function fieldsOf(object: Json | undefined, fields: readonly string[]): JsonObject {
  const entries = fields.map((field) => [field, dig(object, field) ?? null] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

export function stringsAt(object: Json | undefined, ...keys: readonly string[]): string[] {
  return digList(object, ...keys).filter((item) => typeof item === "string");
}
