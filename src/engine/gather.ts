import { admissionNeeds, needsReadLiveFields } from "../apiserver/admission/index.js";
import { type Applied, crdsByKind, type KindState, type LiveState, type Subject } from "../diff/live-state.js";
import { getBuiltin } from "../live/get-builtin.js";
import { groupBy } from "../object/collections.js";
import { CRD_KIND, groupOf, inNamespace, type KindRef, kindKey, NAMESPACE_KIND, refOf } from "../object/identity.js";
import { digList, digString, type JsonObject } from "../object/json.js";
import { ABSENT, type ApiResource, getIfServed, type LiveSource, type Lookup } from "../object/live-source.js";
import type { Manifest } from "../object/manifest.js";
import { builtinResource, differsFromFacts } from "../schema/builtin/index.js";
import { gatherLists } from "./gather-lists.js";
import { gatherPolicies } from "./gather-policies.js";

/** Makes every lookup that a diff of these manifests needs. `namespace` is for those that state none. */
export async function gatherLiveState(
  manifests: readonly Manifest[],
  source: LiveSource,
  { namespace, earlier }: { readonly namespace: string; readonly earlier: readonly Applied[] },
): Promise<LiveState> {
  const reading = gatherSubjects(manifests, source, namespace, crdsByKind(earlier, manifests));
  const input = [...earlier, ...manifests].map(({ object }) => object);
  const targets = reading.then((subjects) => subjects.map(({ ref }) => ref));
  const [subjects, namespaces, needed, { lists, ...policies }] = await Promise.all([
    reading,
    reading.then((subjects) => gatherNamespaces(subjects, source)),
    reading.then((subjects) => gatherNeeds(subjects, source)),
    gatherPolicies(source, input, targets),
    targets,
  ]);
  return { info: source.info, subjects, namespaces, lists: new Map([...needed, ...lists]), earlier, ...policies };
}

async function gatherSubjects(
  manifests: readonly Manifest[],
  source: LiveSource,
  namespace: string,
  crds: ReadonlyMap<string, JsonObject>,
): Promise<Subject[]> {
  const byKind = groupBy(manifests, ({ object }) => `${object.apiVersion} ${object.kind}`);
  const groups = await Promise.all(
    [...byKind.values()].map((group) => {
      const kind = refOf(group[0].object);
      return gatherKind(group, kind, crds.get(kindKey(kind)), source, namespace);
    }),
  );
  const subjectOf = new Map(groups.flat().map((subject) => [subject.manifest, subject]));
  return manifests.flatMap((manifest) => subjectOf.get(manifest) ?? []);
}

async function gatherKind(
  manifests: readonly Manifest[],
  { apiVersion, kind: kindName }: KindRef,
  inputCrd: JsonObject | undefined,
  source: LiveSource,
  namespace: string,
): Promise<Subject[]> {
  const kind = { apiVersion, kind: kindName };
  const resource = await findResource(kind, inputCrd, source);
  const namespaced = isNamespaced(kind, resource, inputCrd);
  const refs = manifests.map(({ object }) => {
    const ref = refOf(object);
    if (namespaced === undefined) return ref;
    const placed = namespaced ? (ref.namespace ?? namespace) : undefined;
    return placed === ref.namespace ? ref : { ...ref, namespace: placed };
  });
  const [state, objects] = await Promise.all([
    describeKind(kind, resource, inputCrd, source),
    getIfServed(source, resource, refs),
  ]);
  return refs.map((ref, index) => ({
    manifest: manifests[index] as Manifest,
    ref,
    kind: state,
    live: objects[index] ?? ABSENT,
  }));
}

/** Undefined for a kind that nothing describes. */
function isNamespaced(
  kind: KindRef,
  resource: Lookup<ApiResource>,
  inputCrd: JsonObject | undefined,
): boolean | undefined {
  if (resource.state === "found") return resource.value.namespaced;
  if (inputCrd) return digString(inputCrd, "spec", "scope") === "Namespaced";
  return builtinResource(kind)?.namespaced;
}

/** When the input's CRD adds the manifest's version, the live objects are under one of its other versions. */
async function findResource(
  kind: KindRef,
  inputCrd: JsonObject | undefined,
  source: LiveSource,
): Promise<Lookup<ApiResource>> {
  const others = digList(inputCrd, "spec", "versions").map(
    (version) => `${groupOf(kind.apiVersion)}/${digString(version, "name")}`,
  );
  for (const apiVersion of new Set([kind.apiVersion, ...others])) {
    const resource = await source.resource({ ...kind, apiVersion });
    if (resource.state !== "absent") return resource;
  }
  return ABSENT;
}

async function describeKind(
  kind: KindRef,
  resource: Lookup<ApiResource>,
  inputCrd: JsonObject | undefined,
  source: LiveSource,
): Promise<KindState> {
  // The live counterpart of an input CRD is read as one of the subjects.
  if (resource.state !== "found" || inputCrd) return { resource, crd: ABSENT };
  if (builtinResource(kind)) {
    const inexact = differsFromFacts(source.info.serverVersion);
    return { resource, crd: ABSENT, openApi: inexact ? await source.openApi(kind.apiVersion) : undefined };
  }
  const [crd = ABSENT] = await getBuiltin(CRD_KIND, [`${resource.value.plural}.${groupOf(kind.apiVersion)}`], source);
  return { resource, crd, openApi: crd.state === "found" ? undefined : await source.openApi(kind.apiVersion) };
}

async function gatherNamespaces(subjects: readonly Subject[], source: LiveSource): Promise<LiveState["namespaces"]> {
  const created = subjects.filter(({ live }) => live.state === "absent");
  const names = [...new Set(created.flatMap(({ ref }) => ref.namespace || []))];
  const namespaces = await getBuiltin(NAMESPACE_KIND, names, source);
  return new Map(names.map((name, index) => [name, namespaces[index] ?? ABSENT]));
}

async function gatherNeeds(subjects: readonly Subject[], source: LiveSource): Promise<LiveState["lists"]> {
  const needs = subjects.flatMap(({ manifest, ref, live }) => {
    if (live.state === "unreadable") return [];
    const placed = inNamespace(manifest.object, ref.namespace);
    if (live.state === "absent") return admissionNeeds(placed, undefined);
    // An object of a large snapshot is parsed each time that it is looked at.
    return admissionNeeds(placed, needsReadLiveFields(ref) ? live.value : {});
  });
  return gatherLists(needs, source);
}
