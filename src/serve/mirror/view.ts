import { isPathSegment } from "../../live/cluster/paths.js";
import { isForbidden } from "../../live/cluster/read-failure.js";
import { groupBy } from "../../object/collections.js";
import { type ObjectName, type ObjectRef, objectKey } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup } from "../../object/live-source.js";
import type { Catalog } from "./catalog.js";
import { type Collection, type Interest, nameKey } from "./collection.js";

/** A `LiveSource` that answers from the watches, and tells when something that was read through it changes. */
export interface View {
  /** Closing it ends the watches that no other view needs. */
  readonly source: LiveSource;
  /** The keys of the objects that were asked for by name more than once. */
  readonly askedTwice: ReadonlySet<string>;
}

export interface ViewOptions {
  /** False lets lists give objects as `status` cuts them down. */
  readonly listsWhole: boolean;
  /** `named` is the object that changed, if it was read by name alone. */
  onChange(named: ObjectRef | undefined): void;
}

interface Watches {
  collectionOf(resource: ApiResource, namespace: string | undefined, metadataOnly: boolean): Collection;
  /** False tries one watch for all namespaces first. */
  readonly byNamespace: boolean;
}

export function openView(
  { info, discovery, kinds }: Catalog,
  { collectionOf, byNamespace }: Watches,
  options: ViewOptions,
  onClose: () => void,
): View {
  const interests = new Map<Collection, Interest>();
  const askedTwice = new Set<string>();

  function interestIn(collection: Collection): Interest {
    const interest = interests.get(collection) ?? { ...options, names: new Set(), listed: new Set() };
    interests.set(collection, interest);
    collection.interests.add(interest);
    return interest;
  }

  async function get(
    resource: ApiResource,
    given: readonly ObjectName[],
    narrow = byNamespace,
  ): Promise<Lookup<JsonObject>[]> {
    const names = resource.namespaced ? given : given.map(({ name }) => ({ name, namespace: undefined }));
    const possible = names.filter(({ namespace }) => namespace === undefined || isPathSegment(namespace));
    const answers = new Map<ObjectName, Lookup<JsonObject> | undefined>();
    const groups = groupBy(possible, ({ namespace }) => collectionOf(resource, narrow ? namespace : undefined, false));
    const read = async ([collection, group]: [Collection, ObjectName[]]): Promise<void> => {
      const known = interestIn(collection).names;
      for (const name of group) {
        if (known.has(nameKey(name))) askedTwice.add(objectKey({ ...resource, ...name }));
        known.add(nameKey(name));
      }
      const held = await collection.get(group);
      const best = !narrow && mayBeAllowedInPart(collection) ? await get(resource, group, true) : held;
      for (const [index, name] of group.entries()) answers.set(name, best[index]);
    };
    await Promise.all([...groups].map(read));
    return names.map((name) => answers.get(name) ?? ABSENT);
  }

  async function list(
    resource: ApiResource,
    wanted?: string,
    metadataOnly = false,
    narrow = byNamespace,
  ): Promise<Lookup<readonly JsonObject[]>> {
    const namespace = resource.namespaced ? wanted : undefined;
    if (namespace !== undefined && !isPathSegment(namespace)) return found([]);
    const collection = collectionOf(resource, narrow ? namespace : undefined, metadataOnly);
    interestIn(collection).listed.add(namespace);
    const held = await collection.list(namespace, options.listsWhole);
    const narrows = !narrow && namespace !== undefined && mayBeAllowedInPart(collection);
    return narrows ? list(resource, namespace, metadataOnly, true) : held;
  }

  const source: LiveSource = {
    info,
    resource: discovery.resource,
    openApi: discovery.openApi,
    kinds: async () => kinds,
    get,
    list,
    async stream(resource, namespace, onPage, { metadataOnly } = {}) {
      const objects = await list(resource, namespace, metadataOnly);
      if (objects.state !== "found") return objects;
      await onPage(objects.value);
      return found(objects.value.length);
    },
    close() {
      for (const [collection, interest] of interests) collection.interests.delete(interest);
      interests.clear();
      onClose();
    },
  };
  return { source, askedTwice };
}

/** A Role may grant in one namespace what is forbidden in all. The wider watch stays, and tells if it is granted later. */
function mayBeAllowedInPart({ target, state, reason }: Collection): boolean {
  return target.resource.namespaced && state === "unreadable" && isForbidden(reason);
}
