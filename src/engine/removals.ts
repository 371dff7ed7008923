import type { Inventory } from "../apply/rollout.js";
import type { Removal } from "../diff/deletions.js";
import { groupBy, uniqueBy } from "../object/collections.js";
import {
  CRD_KIND,
  type KindRef,
  kindKey,
  NAMESPACE_KIND,
  type ObjectRef,
  objectKey,
  refOf,
  sameKind,
  versionOf,
} from "../object/identity.js";
import { dig, digString, type JsonObject } from "../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup, unreadable } from "../object/live-source.js";
import { builtinResource } from "../schema/builtin/index.js";
import { readableApiVersions, resourceFromCrd } from "../schema/crd-versions.js";

const CLAIM: KindRef = { apiVersion: "v1", kind: "PersistentVolumeClaim" };
const VOLUME: KindRef = { apiVersion: "v1", kind: "PersistentVolume" };
/** Every namespace has these of its own accord, or loses nothing with them. */
const UNREMARKABLE = /^(?:Event|Endpoints|EndpointSlice|PodMetrics|ControllerRevision|ReplicaSet)\b/;

/** What becomes of each object of an inventory that the source no longer has. `kept` holds the keys of those that it has. */
export async function findRemovals(
  inventory: Inventory,
  refs: readonly ObjectRef[],
  kept: ReadonlySet<string>,
  source: LiveSource,
): Promise<Removal[]> {
  const { owner } = inventory;
  const missing = uniqueBy(refs, objectKey).filter((ref) => !kept.has(objectKey(ref)));
  const groups = [...groupBy(missing, kindKey).values()].map(async (group) => {
    const resource = await anyVersionOf(group[0], source);
    if (resource.state === "absent") return [];
    if (resource.state === "unreadable")
      return group.map((ref): Removal => ({ ref, owner, fate: "unchecked", reason: resource.reason }));
    // A manifest may state a namespace for a kind that has none.
    const scoped = group
      .map((ref) => (resource.value.namespaced ? ref : { ...ref, namespace: undefined }))
      .filter((ref) => !kept.has(objectKey(ref)));
    const answers = await source.get(resource.value, scoped);
    return Promise.all(
      scoped.map((ref, index) => fateOf(ref, answers[index] ?? ABSENT, resource.value, inventory, source)),
    );
  });
  const removals = await Promise.all(groups);
  return removals.flat().filter((removal) => removal !== undefined);
}

async function anyVersionOf(kind: KindRef, source: LiveSource): Promise<Lookup<ApiResource>> {
  const stated = versionOf(kind.apiVersion) === "" ? ABSENT : await source.resource(kind);
  if (stated.state !== "absent") return stated;
  const served = await source.kinds();
  const resource = served.resources.find((candidate) => sameKind(candidate, kind));
  if (resource) return found(resource);
  const doubt = served.whyUnknown(kind);
  return doubt ? unreadable(doubt) : ABSENT;
}

async function fateOf(
  ref: ObjectRef,
  answer: Lookup<JsonObject>,
  resource: ApiResource,
  { owner, spares }: Inventory,
  source: LiveSource,
): Promise<Removal | undefined> {
  if (answer.state === "unreadable") return { ref, owner, fate: "unchecked", reason: answer.reason };
  if (answer.state === "absent" || dig(answer.value, "metadata", "deletionTimestamp")) return undefined;
  const live = answer.value;
  const reason = spares(live);
  if (reason !== undefined) return { ref: refOf(live), owner, fate: "spared", reason };
  return { ref: refOf(live), owner, fate: "deleted", live, resource, takesAlong: await lostWith(live, source) };
}

/** What else goes when an object is deleted, as clauses. */
async function lostWith(live: JsonObject, source: LiveSource): Promise<string[]> {
  const ref = refOf(live);
  if (sameKind(ref, CRD_KIND)) return customResourcesOf(live, source);
  if (sameKind(ref, NAMESPACE_KIND)) return contentsOf(ref.name, source);
  if (sameKind(ref, CLAIM)) return volumeOf(live, source);
  return [];
}

async function customResourcesOf(crd: JsonObject, source: LiveSource): Promise<string[]> {
  const [apiVersion] = readableApiVersions(crd);
  const all = `every ${digString(crd, "spec", "names", "kind")} in the cluster`;
  const count = apiVersion
    ? await countObjects(resourceFromCrd(crd, apiVersion), undefined, source)
    : unreadable("no version is served");
  if (count.state === "unreadable") return [`${all}, which could not be counted: ${count.reason}`];
  if (count.state === "absent" || count.value === 0) return [];
  return [`${all}: there ${count.value === 1 ? "is" : "are"} ${count.value}`];
}

async function volumeOf(claim: JsonObject, source: LiveSource): Promise<string[]> {
  const volumeName = digString(claim, "spec", "volumeName");
  const volumes = builtinResource(VOLUME);
  if (!volumeName || !volumes) return [];
  const [volume = ABSENT] = await source.get(volumes, [{ name: volumeName }]);
  if (volume.state === "unreadable")
    return [`the data on PersistentVolume ${volumeName}, unless its reclaim policy is Retain: ${volume.reason}`];
  if (volume.state === "absent") return [];
  const policy = digString(volume.value, "spec", "persistentVolumeReclaimPolicy");
  return [
    policy === "Retain"
      ? `the binding to PersistentVolume ${volumeName}, which keeps its data`
      : `the data on PersistentVolume ${volumeName}, whose reclaim policy is ${policy}`,
  ];
}

async function contentsOf(namespace: string, source: LiveSource): Promise<string[]> {
  const served = await source.kinds();
  const resources = served.resources.filter((resource) => resource.namespaced && !UNREMARKABLE.test(resource.kind));
  const counts = await Promise.all(resources.map((resource) => countObjects(resource, namespace, source)));
  const held = resources.flatMap(({ kind }, index) => {
    const count = counts[index];
    return count?.state === "found" && count.value > 0 ? `${count.value} ${kind}` : [];
  });
  const incomplete = served.unlisted.length > 0 || counts.some(({ state }) => state === "unreadable");
  if (incomplete) held.push("whatever it holds of the kinds that could not be listed");
  return held.length > 0 ? [`everything in it: ${held.join(", ")}`] : [];
}

function countObjects(
  resource: ApiResource,
  namespace: string | undefined,
  source: LiveSource,
): Promise<Lookup<number>> {
  return source.stream(resource, namespace, () => {}, { metadataOnly: true });
}
