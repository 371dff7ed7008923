import { ownersOf } from "../../consequences/owners.js";
import { deletesClaims } from "../../consequences/volumes.js";
import { groupBy } from "../../object/collections.js";
import { CRD_KIND, describeRef, kindKey, NAMESPACE_KIND, type ObjectRef, refOf, uidOf } from "../../object/identity.js";
import { digList, type JsonObject } from "../../object/json.js";
import { CLAIM, VOLUME } from "../../object/kinds.js";
import type { ApiResource, LiveSource } from "../../object/live-source.js";
import { builtinResource } from "../../schema/builtin/index.js";
import type { Commands } from "../../status/rule.js";
import { isDestructive, isPlanned, leave, type SyncTask } from "./task.js";

const DATA_KINDS = [CRD_KIND, NAMESPACE_KIND, VOLUME, CLAIM];
/** With their tool's finalizer, all that they have deployed goes with them. */
const DEPLOYERS = /^(?:Application\.argoproj\.io|(?:Kustomization|HelmRelease)\.\w+\.toolkit\.fluxcd\.io)$/;
const UNINSTALLS = /^(?:resources-finalizer\.argocd\.argoproj\.io|finalizers\.fluxcd\.io)/;

/** Why data may go with an object, as far as the object itself shows. */
export function whyHoldsData(live: JsonObject): string | undefined {
  const kind = kindKey(refOf(live));
  const takesClaims = deletesClaims(live, "whenDeleted");
  if (takesClaims || DATA_KINDS.map(kindKey).includes(kind)) return "data goes with it, so sync never deletes it";
  const uninstalls =
    kind === "ApplicationSet.argoproj.io" ||
    (DEPLOYERS.test(kind) && digList(live, "metadata", "finalizers").some((name) => UNINSTALLS.test(String(name))));
  return uninstalls ? "what it has deployed may go with it, and may hold data, so sync never deletes it" : undefined;
}

/** Leaves each task whose deletion the garbage collector would carry on to data, or might. */
export async function guardOwnedData(
  tasks: readonly SyncTask[],
  source: LiveSource,
  commands: Commands,
): Promise<void> {
  const doomed = tasks.filter((task) => isPlanned(task) && isDestructive(task));
  for (const [namespace, group] of groupBy(doomed, ({ step }) => step.namespace)) {
    const { owned, doubt } = await ownersOfData(namespace, source);
    for (const task of group) {
      const data = owned.get(uidOf(task.live));
      const reason = data
        ? `${describeRef(data)} goes with it, so sync never deletes it`
        : doubt && `it is not known whether data goes with it: ${doubt}`;
      if (reason) leave(task, { reason, command: commands.kubectl("delete", task.step) });
    }
  }
}

/** An owner of data, whose own owners are not known yet. */
interface Owner extends ObjectRef {
  readonly uid: string;
  readonly data: ObjectRef;
}

/** A walk up the ownerReferences, from each object that holds data. */
interface OwnerSearch {
  /** The uid of each direct or indirect owner of data, with one object that it owns. */
  readonly owned: Map<string, ObjectRef>;
  /** Why an owner may be missing. */
  doubt: string | undefined;
  readonly unread: Owner[];
}

/** An owner in a namespace can own only what is there too, and one without a namespace anything. */
async function ownersOfData(namespace: string | undefined, source: LiveSource): Promise<OwnerSearch> {
  const search: OwnerSearch = { owned: new Map(), doubt: undefined, unread: [] };
  const canBeOwned = (resource: ApiResource): boolean => namespace === undefined || resource.namespaced;
  const onPage = (page: readonly JsonObject[]): void => {
    for (const object of page) noteOwners(search, object, refOf(object));
  };

  const dataResources = DATA_KINDS.flatMap((kind) => builtinResource(kind) ?? []);
  for (const resource of dataResources.filter(canBeOwned)) {
    const listed = await source.stream(resource, namespace, onPage, { metadataOnly: true });
    if (listed.state === "unreadable") search.doubt ??= listed.reason;
  }
  while (search.unread.length > 0) {
    const byKind = groupBy(search.unread.splice(0), ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
    for (const owners of byKind.values()) {
      const resource = await source.resource(owners[0]);
      if (resource.state === "unreadable") search.doubt ??= resource.reason;
      if (resource.state !== "found" || !canBeOwned(resource.value)) continue;
      await readOwners(search, owners, resource.value, source);
    }
  }
  return search;
}

async function readOwners(
  search: OwnerSearch,
  owners: readonly Owner[],
  resource: ApiResource,
  source: LiveSource,
): Promise<void> {
  const names = resource.namespaced ? owners : owners.map(({ name }) => ({ name }));
  const answers = await source.get(resource, names);
  for (const [index, { uid, data }] of owners.entries()) {
    const answer = answers[index];
    if (answer?.state === "unreadable") search.doubt ??= answer.reason;
    if (answer?.state === "found" && uidOf(answer.value) === uid) noteOwners(search, answer.value, data);
  }
}

function noteOwners({ owned, unread }: OwnerSearch, object: JsonObject, data: ObjectRef): void {
  for (const owner of ownersOf(object)) {
    if (owned.has(owner.uid)) continue;
    owned.set(owner.uid, data);
    unread.push({ ...owner, data });
  }
}
