// A Helm release and the metadata that ties an object to it. Adoption matches Helm's `checkOwnership`.
import type { RecordedHooks } from "../../../apply/rollout.js";
import { type ObjectRef, refOf, sameKind } from "../../../object/identity.js";
import { dig, digObject, digString, type JsonObject, withValue } from "../../../object/json.js";
import type { Lookup, Withholding } from "../../../object/live-source.js";
import type { Manifest } from "../../../object/manifest.js";
import { mapValues } from "../../../object/transform.js";

export interface ReleaseName {
  readonly name: string;
  readonly namespace: string;
}

/** What Helm's records say of an installed release. */
export interface Installed {
  /** The revision that an upgrade starts from: the deployed one, or else the last. */
  readonly revision: number;
  /** Its manifest, without hooks and `crds/`. Secrets have their values. */
  readonly objects: readonly JsonObject[];
  /** Absent where a snapshot stands in for the record, or one of them cannot be read. */
  readonly hooks?: readonly Manifest[] | undefined;
  /** Present when `objects` hold a snapshot's digests. It puts back the values that also occur in `sources`. */
  readonly restore?: (object: JsonObject, sources: readonly JsonObject[]) => JsonObject;
  readonly appliedServerSide: boolean;
  /** The last revision decides how the next is applied, even if it failed. */
  readonly last: { readonly revision: number; readonly status: string; readonly appliedServerSide: boolean };
}

export interface Release extends ReleaseName {
  /** Absent before the first install. */
  readonly installed: Lookup<Installed>;
  /** Present when `installed` is unreadable because a snapshot withholds the record. */
  readonly withheld?: Withholding | undefined;
}

const MANAGED_BY = ["metadata", "labels", "app.kubernetes.io/managed-by"] as const;
const RELEASE_NAME = ["metadata", "annotations", "meta.helm.sh/release-name"] as const;
const RELEASE_NAMESPACE = ["metadata", "annotations", "meta.helm.sh/release-namespace"] as const;

export function describeRelease({ namespace, name }: ReleaseName): string {
  return `Helm release ${namespace}/${name}`;
}

/** The release that a live object's annotations name. */
export function releaseOf(live: JsonObject | undefined): ReleaseName | undefined {
  const name = digString(live, ...RELEASE_NAME);
  const namespace = digString(live, ...RELEASE_NAMESPACE);
  return name && namespace ? { name, namespace } : undefined;
}

/** The manifest as Helm sends it. Without a release, the annotations are left out. */
export function withOwnership(manifest: JsonObject, release: ReleaseName | undefined): JsonObject {
  let result = manifest;
  for (const field of ["labels", "annotations"]) {
    const stated = digObject(manifest, "metadata", field);
    if (!stated) continue;
    // Helm reads both maps as strings, which makes a null an empty one.
    const strings = mapValues(stated, (value) => value ?? "");
    result = withValue(result, ["metadata", field], strings);
  }
  for (const [path, value] of ownershipMetadata(release)) result = withValue(result, path, value);
  return result;
}

/** Why Helm would not adopt a live object into the release, as a clause. */
export function whyNotAdopted(live: JsonObject, release: ReleaseName): string | undefined {
  const lacking = ownershipMetadata(release).filter(([path, value]) => dig(live, ...path) !== value);
  if (lacking.length === 0) return undefined;
  const owner = releaseOf(live);
  if (owner && describeRelease(owner) !== describeRelease(release)) return `it belongs to ${describeRelease(owner)}`;
  return `it lacks ${lacking.map(([path, value]) => `${path.at(-1)}=${value}`).join(", ")}`;
}

function ownershipMetadata(release: ReleaseName | undefined): [readonly string[], string][] {
  if (!release) return [[MANAGED_BY, "Helm"]];
  return [
    [MANAGED_BY, "Helm"],
    [RELEASE_NAME, release.name],
    [RELEASE_NAMESPACE, release.namespace],
  ];
}

/** The object in the manifest of the revision that the upgrade starts from, at any version of its kind. */
export function previousManifest({ installed, namespace }: Release, ref: ObjectRef): JsonObject | undefined {
  if (installed.state !== "found") return undefined;
  return installed.value.objects.find((object) => {
    if (dig(object, "metadata", "name") !== ref.name) return false;
    const old = refOf(object);
    return sameKind(old, ref) && (ref.namespace === undefined || ref.namespace === (old.namespace ?? namespace));
  });
}

/** An object of the old manifest, fit to be compared with the new manifest and the live object. */
export function restored({ installed }: Release, previous: JsonObject, sources: readonly JsonObject[]): JsonObject {
  const restore = installed.state === "found" ? installed.value.restore : undefined;
  return restore ? restore(previous, sources) : previous;
}

/** Before the first install there are none. */
export function recordedHooksOf({ installed, namespace }: Release, inputHasAll: boolean): RecordedHooks | undefined {
  if (installed.state === "unreadable") return undefined;
  const manifests = installed.state === "found" ? installed.value.hooks : [];
  return manifests && { manifests, namespace, inputHasAll };
}

export function isHook(manifest: JsonObject): boolean {
  return dig(manifest, "metadata", "annotations", "helm.sh/hook") !== undefined;
}

export function whyHook(manifest: JsonObject): string | undefined {
  return isHook(manifest) ? "Helm runs it as a hook" : undefined;
}

/** Why Helm leaves an object that left the chart. An upgrade reads the policy from the live object. */
export function whyKept(live: JsonObject): string | undefined {
  const policy = dig(live, "metadata", "annotations", "helm.sh/resource-policy");
  return policy === "keep" ? "Helm keeps it, as it has helm.sh/resource-policy: keep" : undefined;
}
