import { groupBy, uniqueBy } from "../../object/collections.js";
import {
  CRD_KIND,
  groupOf,
  NAMESPACE_KIND,
  type ObjectName,
  type ObjectRef,
  objectKey,
  refOf,
  sameKind,
} from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type Lookup } from "../../object/live-source.js";
import { cached } from "../../object/memoized.js";
import { builtinResource } from "../../schema/builtin/index.js";
import type { Forecast } from "../forecast.js";
import { getBuiltin } from "../get-builtin.js";
import type { ClusterReader } from "./cluster-reader.js";
import type { Discovery } from "./discovery.js";
import type { ListsAhead } from "./lists-ahead.js";
import { collectionPath } from "./paths.js";

type Placed = ObjectRef & { readonly namespace: string };
type Listed = Lookup<readonly JsonObject[]>;

/** They come a few in each forecast, so more would cost a request each, where one list does later. */
const NAMESPACES_AHEAD = 16;

/** Reads for a run that looks at the cluster at one moment, and so may read early and need not read twice. */
export class OneMoment {
  /** By path: the lists that have answered gets. */
  private readonly wholeLists = new Map<string, readonly JsonObject[]>();
  /** By path. Webhooks and policies are asked for by each unit, and again for the consequences. */
  private readonly clusterWide = new Map<string, Promise<Listed>>();
  /** By `objectKey`. The same holds for namespaces and CRDs. */
  private readonly foundations = new Map<string, Promise<Lookup<JsonObject>>>();
  private readonly namespacesAhead = new Set<string>();

  constructor(
    private readonly reader: ClusterReader,
    private readonly discovery: Discovery,
    private readonly ahead: ListsAhead,
  ) {}

  async list(resource: ApiResource, namespace?: string): Promise<Listed> {
    const path = collectionPath(resource, undefined);
    const own = this.wholeLists.get(collectionPath(resource, namespace));
    const known = own ?? this.wholeLists.get(path)?.filter((object) => refOf(object).namespace === namespace);
    if (known) return found(known);
    if (resource.namespaced) return this.reader.list(resource, namespace);
    return cached(this.clusterWide, path, () => this.reader.list(resource));
  }

  get(resource: ApiResource, names: readonly ObjectName[]): Promise<Lookup<JsonObject>[]> {
    if (!sameKind(resource, NAMESPACE_KIND) && !sameKind(resource, CRD_KIND)) return this.read(resource, names);
    const keyOf = ({ name }: ObjectName): string => objectKey({ ...resource, name });
    const unread = uniqueBy(names, keyOf).filter((name) => !this.foundations.has(keyOf(name)));
    const reading = this.read(resource, unread);
    for (const [index, name] of unread.entries()) {
      const answer = reading.then((answers) => answers[index] ?? ABSENT);
      this.foundations.set(keyOf(name), answer);
    }
    return Promise.all(names.map((name) => this.foundations.get(keyOf(name)) ?? ABSENT));
  }

  /** A failure is met again by whoever asks for the same. */
  async expect({ objects, namespace, lists }: Forecast, defaultNamespace: string): Promise<void> {
    const placed = objects.map((ref) => ({ ...ref, namespace: ref.namespace ?? namespace ?? defaultNamespace }));
    const byKind = groupBy(placed, ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
    await Promise.allSettled([
      ...[...byKind.values()].map((refs) => this.expectObjects(refs)),
      ...lists.flatMap((kind) => builtinResource(kind) ?? []).map((resource) => this.list(resource)),
      this.discovery.apiVersions(),
    ]);
  }

  private async expectObjects(refs: readonly [Placed, ...Placed[]]): Promise<void> {
    const [kind] = refs;
    const builtin = builtinResource(kind);
    const discovering = this.discovery.resource(kind);
    const served = builtin ? found(builtin) : await discovering;
    if (served.state !== "found") return;
    const resource = served.value;
    this.ahead.expect(resource, refs);
    await Promise.all([
      discovering,
      !builtin && getBuiltin(CRD_KIND, [`${resource.plural}.${groupOf(resource.apiVersion)}`], this),
      resource.namespaced && this.expectNamespaces(refs),
    ]);
  }

  private async expectNamespaces(refs: readonly Placed[]): Promise<void> {
    if (this.namespacesAhead.size >= NAMESPACES_AHEAD) return;
    for (const { namespace } of refs) this.namespacesAhead.add(namespace);
    await getBuiltin(NAMESPACE_KIND, [...this.namespacesAhead], this);
  }

  private read(resource: ApiResource, names: readonly ObjectName[]): Promise<Lookup<JsonObject>[]> {
    this.ahead.close(resource);
    return this.reader.get(resource, names, {
      started: (namespace) => this.ahead.take(resource, namespace),
      onWholeList: (namespace, objects) => this.wholeLists.set(collectionPath(resource, namespace), objects),
    });
  }
}
