import type { Inventory } from "../apply/rollout.js";
import { isOriginal, isRemarkable } from "../consequences/contents.js";
import type { Contents, Removal } from "../diff/deletions.js";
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
import { CLAIM, VOLUME } from "../object/kinds.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup, unreadable } from "../object/live-source.js";
import { builtinResource } from "../schema/builtin/index.js";
import { readableApiVersions, resourceFromCrd } from "../schema/crd-versions.js";

/** What else goes when an object is deleted: as clauses, and as figures. */
interface Losses {
  readonly takesAlong: readonly string[];
  readonly contents?: Contents;
}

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
  return { ref: refOf(live), owner, fate: "deleted", live, resource, ...(await lostWith(live, source)) };
}

async function lostWith(live: JsonObject, source: LiveSource): Promise<Losses> {
  const ref = refOf(live);
  if (sameKind(ref, CRD_KIND)) return customResourcesOf(live, source);
  if (sameKind(ref, NAMESPACE_KIND)) return contentsOf(ref.name, source);
  return { takesAlong: sameKind(ref, CLAIM) ? await volumeOf(live, source) : [] };
}

async function customResourcesOf(crd: JsonObject, source: LiveSource): Promise<Losses> {
  const [apiVersion = ""] = readableApiVersions(crd);
  const kind = digString(crd, "spec", "names", "kind") ?? "";
  const all = `every ${kind} in the cluster`;
  const total = apiVersion
    ? await source.stream(resourceFromCrd(crd, apiVersion), undefined, () => {}, { metadataOnly: true })
    : unreadable("no version is served");
  if (total.state === "unreadable") {
    const takesAlong = [`${all}, which could not be counted: ${total.reason}`];
    return { takesAlong, contents: { counts: [], isComplete: false } };
  }
  const count = total.state === "found" ? total.value : 0;
  if (count === 0) return { takesAlong: [], contents: { counts: [], isComplete: true } };
  const takesAlong = [`${all}: there ${count === 1 ? "is" : "are"} ${count}`];
  return { takesAlong, contents: { counts: [{ apiVersion, kind, count }], isComplete: true } };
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

async function contentsOf(namespace: string, source: LiveSource): Promise<Losses> {
  const served = await source.kinds();
  const resources = served.resources.filter((resource) => resource.namespaced && isRemarkable(resource));
  const tallies = await Promise.all(resources.map((resource) => tally(resource, namespace, source)));
  const held = tallies.flatMap(({ kind, total }) =>
    total.state === "found" && total.value > 0 ? `${total.value} ${kind}` : [],
  );
  const isComplete = served.unlisted.length === 0 && tallies.every(({ total }) => total.state !== "unreadable");
  if (!isComplete) held.push("whatever it holds of the kinds that could not be listed");
  const counts = tallies.map(({ apiVersion, kind, originals }) => ({ apiVersion, kind, count: originals }));
  return {
    takesAlong: held.length > 0 ? [`everything in it: ${held.join(", ")}`] : [],
    contents: { counts: counts.filter(({ count }) => count > 0), isComplete },
  };
}

interface Tally extends KindRef {
  readonly total: Lookup<number>;
  readonly originals: number;
}

async function tally(resource: ApiResource, namespace: string, source: LiveSource): Promise<Tally> {
  let originals = 0;
  const onPage = (page: readonly JsonObject[]): void => {
    originals += page.filter((object) => isOriginal(resource, object)).length;
  };
  const total = await source.stream(resource, namespace, onPage, { metadataOnly: true });
  return { apiVersion: resource.apiVersion, kind: resource.kind, total, originals };
}
