// What a Kustomization and a HelmRelease have in common. Either is the "owner" of its objects.
import { userNameOf } from "../../../apiserver/rbac/subjects.js";
import type { Identity } from "../../../apply/identity.js";
import type { Judged } from "../../../apply/rollout.js";
import { annotationOf, describeRef, groupOf, labelOf, type ObjectRef, refOf } from "../../../object/identity.js";
import { dig, digList, digObject, digString, type Json, type JsonObject } from "../../../object/json.js";
import { ABSENT, found, type Lookup } from "../../../object/live-source.js";
import type { SecondOpinion } from "../../../report/diff-report.js";
import { missed } from "../../common/model/disagreements.js";
import type { Marks } from "../../common/model/marks.js";

export const KUSTOMIZE_GROUP = "kustomize.toolkit.fluxcd.io";
export const HELM_GROUP = "helm.toolkit.fluxcd.io";

export function titleOf(owner: JsonObject): string {
  return describeRef(refOf(owner));
}

export function ownerLabelKeys(group: string): string[] {
  return [`${group}/name`, `${group}/namespace`];
}

export function ownerLabels(owner: JsonObject): Marks {
  const { apiVersion, namespace = "", name } = refOf(owner);
  const group = groupOf(apiVersion);
  return { labels: { [`${group}/name`]: name, [`${group}/namespace`]: namespace } };
}

/** `namespace/name` of the owner that an object's labels name. */
export function labelledOwner(object: JsonObject | undefined, group: string): string | undefined {
  const name = labelOf(object, `${group}/name`);
  const namespace = labelOf(object, `${group}/namespace`);
  return name && namespace ? `${namespace}/${name}` : undefined;
}

export function isOwnedBy(object: JsonObject | undefined, owner: JsonObject): boolean {
  const { apiVersion, namespace, name } = refOf(owner);
  return labelledOwner(object, groupOf(apiVersion)) === `${namespace}/${name}`;
}

export function commonMetadata(owner: JsonObject): Marks {
  const metadata = dig(owner, "spec", "commonMetadata");
  return { labels: digObject(metadata, "labels"), annotations: digObject(metadata, "annotations") };
}

/** The first of these policies that an object has, as `KEY: VALUE`. Flux reads labels and annotations, in any case. */
export function policyOf(
  object: JsonObject | undefined,
  policies: Readonly<Record<string, string>>,
): string | undefined {
  for (const [name, value] of Object.entries(policies)) {
    const key = `${KUSTOMIZE_GROUP}/${name}`;
    const stated = [labelOf(object, key), annotationOf(object, key)].find((text) => text?.toLowerCase() === value);
    if (stated) return `${key}: ${stated}`;
  }
  return undefined;
}

/** Each id is `namespace_name_group_kind`, with `__` for a colon in the name. */
export function inventoryObjects(owner: JsonObject): Lookup<readonly ObjectRef[]> {
  if (!dig(owner, "status", "inventory")) return ABSENT;
  const refs = digList(owner, "status", "inventory", "entries").flatMap((entry) => {
    const id = digString(entry, "id") ?? "";
    const [, namespace, name, group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(id) ?? [];
    if (!name || !kind) return [];
    const version = digString(entry, "v") ?? "";
    const apiVersion = group ? `${group}/${version}` : version;
    return { apiVersion, kind, namespace: namespace || undefined, name: name.replaceAll("__", ":") };
  });
  return found(refs);
}

/** The account that the controller impersonates, which is of the owner's namespace in whichever cluster. */
export function identityOf(owner: JsonObject): Identity | undefined {
  const name = digString(owner, "spec", "serviceAccountName");
  const { namespace } = refOf(owner);
  if (!name || !namespace) return undefined;
  return {
    username: userNameOf({ kind: "ServiceAccount", namespace, name }),
    groups: [],
    impersonatedBy: titleOf(owner),
  };
}

export function isSuspended(owner: JsonObject): boolean {
  return dig(owner, "spec", "suspend") === true;
}

export function suspensionWarnings(owner: JsonObject): string[] {
  return isSuspended(owner) ? [`${titleOf(owner)} is suspended: Flux does none of this until it is resumed.`] : [];
}

/** Why nothing can be said here of an owner that deploys to another cluster. */
export function whyRemote(owner: JsonObject, lives: readonly JsonObject[]): string | undefined {
  if (!dig(owner, "spec", "kubeConfig") || lives.some((live) => isOwnedBy(live, owner))) return undefined;
  return `${titleOf(owner)} deploys to another cluster (spec.kubeConfig): diff against that one, with --applier flux`;
}

/** Flux has no status for each object: a Ready owner stands for all of them. */
export function fluxOpinion(owner: JsonObject, results: readonly Judged[], afterDrift: string): SecondOpinion {
  const condition = (type: string): Json | undefined =>
    digList(owner, "status", "conditions").find((entry) => digString(entry, "type") === type);
  const ready = digString(condition("Ready"), "status") === "True";
  const cause = digString(condition("Ready"), "reason");
  const drifted = digString(condition("Drifted"), "status") === "True";
  const notReady = cause ? `not Ready (${cause})` : "not Ready";
  const states = [ready ? "Ready" : notReady];
  if (drifted) states.push("Drifted");
  if (isSuspended(owner)) states.push("suspended");
  const revision =
    digString(owner, "status", "lastAppliedRevision") ??
    digString(digList(owner, "status", "history")[0], "chartVersion");
  const outcome = isSuspended(owner) ? "Flux leaves the edit in place while it is suspended." : afterDrift;
  return {
    owner: titleOf(owner),
    status: states.join(" and "),
    ...(revision && { revision }),
    disagreements: ready && !drifted ? results.flatMap(({ resource }) => missed(resource, "Flux", outcome)) : [],
  };
}
