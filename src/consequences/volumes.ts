import { type ObjectName, type ObjectRef, objectKey, refOf } from "../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../object/json.js";
import { STORAGE_CLASS, VOLUME } from "../object/kinds.js";
import type { Lookup } from "../object/live-source.js";
import type { Sides } from "./change.js";
import type { Cluster } from "./cluster.js";

export const RECLAIM_POLICY = ["spec", "persistentVolumeReclaimPolicy"];
export const RETENTION_POLICY = ["spec", "persistentVolumeClaimRetentionPolicy"];
const DEFAULT_CLASS = ["metadata", "annotations", "storageclass.kubernetes.io/is-default-class"];

/** A volume that does not outlive its claim. */
export interface DoomedVolume {
  /** Absent where it is not known which volume the claim has. */
  readonly ref?: ObjectRef | undefined;
  readonly size: string | undefined;
  /** False where its reclaim policy is not known. */
  readonly isCertain: boolean;
}

/** A volume that states no policy is retained. */
export function isRetained(volume: JsonObject): boolean {
  return (dig(volume, ...RECLAIM_POLICY) ?? "Retain") === "Retain";
}

export function capacityOf(volume: JsonObject): string | undefined {
  return dig(volume, "spec", "capacity", "storage")?.toString();
}

export function deletesClaims(statefulSet: JsonObject, when: "whenDeleted" | "whenScaled"): boolean {
  return dig(statefulSet, ...RETENTION_POLICY, when) === "Delete";
}

/** For each claim template, what the names of its claims have before the ordinal, with the namespace. */
export function claimPrefixesOf(statefulSet: JsonObject): string[] {
  const { namespace, name } = refOf(statefulSet);
  const templates = digList(statefulSet, "spec", "volumeClaimTemplates");
  return templates.map((template) => `${namespace}/${digString(template, "metadata", "name")}-${name}`);
}

/** Empty for a name without an ordinal. */
export function claimPrefixOf({ namespace, name }: ObjectName): string {
  const end = name.search(/-\d+$/);
  return end < 0 ? "" : `${namespace}/${name.slice(0, end)}`;
}

export function ordinalOf({ name }: ObjectName): number {
  return Number(name.slice(name.lastIndexOf("-") + 1));
}

/** For each claim, or template of one, the volume that is destroyed when it goes. */
export async function doomedVolumes(
  claims: readonly JsonObject[],
  cluster: Cluster,
): Promise<(DoomedVolume | undefined)[]> {
  if (claims.length === 0) return [];
  const reserved = cluster.isLive ? new Map<string, string>() : await reservedVolumes(cluster);
  const refs = claims.map((claim) => {
    const { namespace, name } = refOf(claim);
    const volume = digString(claim, "spec", "volumeName") || reserved.get(`${namespace}/${name}`);
    return volume ? { ...VOLUME, name: volume } : undefined;
  });
  const named = refs.filter((ref) => ref !== undefined);
  const answers = await cluster.get(named);
  const volumes = new Map(named.map((ref, index) => [objectKey(ref), answers[index]]));
  const classes = cluster.isLive ? [] : (await cluster.list(STORAGE_CLASS)).before;

  return claims.map((claim, index) => {
    const ref = refs[index];
    const volume = ref && lastStateOf(volumes.get(objectKey(ref)));
    if (cluster.isLive && isUnbound(claim, volume)) return undefined;
    if (volume?.state !== "found") return volumeByClass(claim, classes, ref);
    return isRetained(volume.value) ? undefined : { ref, size: capacityOf(volume.value), isCertain: true };
  });
}

/** An apply writes before it deletes, so a policy that it edits is in force by then. */
function lastStateOf(sides: Sides<Lookup<JsonObject>> | undefined): Lookup<JsonObject> | undefined {
  return sides?.after.state === "absent" ? sides.before : sides?.after;
}

/** A template, which has no kind, stands for claims that could not be read. */
function isUnbound(claim: JsonObject, volume: Lookup<JsonObject> | undefined): boolean {
  if (claim.kind === undefined) return false;
  const phase = digString(claim, "status", "phase");
  if (phase !== undefined) return phase !== "Bound";
  return volume === undefined || volume.state === "absent";
}

/** A volume gets its class's policy when it is made. Someone may have edited it since, so only a repository needs this. */
function volumeByClass(
  claim: JsonObject,
  classes: readonly JsonObject[],
  ref: ObjectRef | undefined,
): DoomedVolume | undefined {
  const name = digString(claim, "spec", "storageClassName");
  const storageClass = classes.find((one) =>
    name === undefined ? dig(one, ...DEFAULT_CLASS) === "true" : refOf(one).name === name,
  );
  if (storageClass?.reclaimPolicy === "Retain") return undefined;
  const size = dig(claim, "status", "capacity", "storage") ?? dig(claim, "spec", "resources", "requests", "storage");
  return { ref, size: size?.toString(), isCertain: false };
}

/** The names of the volumes that name their claim, by the claim's namespace and name. */
async function reservedVolumes(cluster: Cluster): Promise<Map<string, string>> {
  const { before } = await cluster.list(VOLUME);
  const entries = before.map((volume) => {
    const claim = ["namespace", "name"].map((field) => digString(volume, "spec", "claimRef", field));
    return [claim.join("/"), refOf(volume).name] as const;
  });
  return new Map(entries);
}
