import { groupBy } from "../../object/collections.js";
import { CRD_KIND, type KindRef, kindKey, objectKey, refOf } from "../../object/identity.js";
import { digString } from "../../object/json.js";
import type { Manifest } from "../../object/manifest.js";
import { builtinResource } from "../../schema/builtin/index.js";
import { kindDefinedBy } from "../../schema/from-crd.js";
import { SIDES, type Side } from "./change.js";
import { type OwnerNode, targetOf } from "./node.js";
import type { Graphs, OwnerPair } from "./pairs.js";

/** By a key of the cluster and the object. The key of an object that is an owner is that owner's. */
type Objects = ReadonlyMap<string, readonly [Manifest, ...Manifest[]]>;

/** Which of the rendered owners hold which object, at each revision. */
export class Holdings {
  private readonly objects = new Map<OwnerNode, Objects>();
  private readonly holders: Record<Side, Map<string, OwnerNode[]>> = { base: new Map(), head: new Map() };
  /** By cluster and custom kind. */
  private readonly scopes = new Map<string, Map<string, boolean>>();

  constructor(
    pairs: readonly OwnerPair[],
    private readonly graphs: Graphs,
  ) {
    for (const side of SIDES) {
      for (const node of pairs.flatMap((pair) => pair[side] ?? [])) this.add(side, node);
    }
  }

  holdersOf(side: Side, key: string): readonly OwnerNode[] {
    return this.holders[side].get(key) ?? [];
  }

  objectsOf(node: OwnerNode | undefined): Objects {
    if (!node) return new Map();
    const known = this.objects.get(node);
    if (known) return known;
    const lasting = (node.input?.manifests ?? []).filter(({ object }) => !node.recipe?.whyHook?.(object));
    const objects = groupBy(lasting, (manifest) => this.keyOf(manifest, node));
    this.objects.set(node, objects);
    return objects;
  }

  /** Undefined for a custom kind whose CRD no rendered owner of the cluster holds. */
  isNamespaced(kind: KindRef, cluster: string): boolean | undefined {
    return builtinResource(kind)?.namespaced ?? this.scopesIn(cluster).get(kindKey(kind));
  }

  private add(side: Side, node: OwnerNode): void {
    for (const key of this.objectsOf(node).keys()) this.holders[side].set(key, [...this.holdersOf(side, key), node]);
  }

  private keyOf({ object }: Manifest, node: OwnerNode): string {
    const ref = refOf(object);
    const cluster = targetOf(node);
    const isClusterScoped = this.isNamespaced(ref, cluster) === false;
    const namespace = isClusterScoped ? undefined : (ref.namespace ?? node.recipe?.namespace ?? "default");
    return `${cluster}\0${objectKey({ ...ref, namespace })}`;
  }

  private scopesIn(cluster: string): ReadonlyMap<string, boolean> {
    const known = this.scopes.get(cluster);
    if (known) return known;
    const scopes = new Map<string, boolean>();
    for (const { object } of SIDES.flatMap((side) => this.graphs[side].objects.list(cluster, kindKey(CRD_KIND))))
      scopes.set(kindDefinedBy(object), digString(object, "spec", "scope") !== "Cluster");
    this.scopes.set(cluster, scopes);
    return scopes;
  }
}
