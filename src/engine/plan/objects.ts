import { groupBy } from "../../object/collections.js";
import { inNamespace, objectKey, refOf } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import type { Manifest } from "../../object/manifest.js";
import { builtinResource } from "../../schema/builtin/index.js";
import { labelOf, type OwnerNode, targetOf } from "./node.js";
import type { OwnerPair } from "./pairs.js";

/** One object of an owner that the change touches. */
export interface ObjectPair {
  readonly base: Manifest | undefined;
  readonly head: Manifest | undefined;
  /** The owner that held it at the base, when that is another. */
  readonly movedFrom?: string | undefined;
  /** Why the tool leaves the object as it is, although its manifest has changed or gone. */
  readonly spared?: string | undefined;
}

/** What one owner does to one cluster. */
export interface OwnerChange {
  readonly pair: OwnerPair;
  readonly cluster: string;
  readonly objects: readonly ObjectPair[];
}

type Objects = ReadonlyMap<string, readonly Manifest[]>;

/** Follows each object from the base to the head, from one owner to another too. */
export class ObjectMatcher {
  private readonly objects = new Map<OwnerNode, Objects>();
  /** By cluster and object: the owner that holds it at the head, and the one that gives it up. */
  private readonly holders = new Map<string, OwnerNode>();
  private readonly leavers = new Map<string, OwnerNode>();
  private readonly byKey: ReadonlyMap<string, OwnerPair>;

  constructor(pairs: readonly OwnerPair[]) {
    this.byKey = new Map(pairs.map((pair) => [pair.node.key, pair]));
    const touched = pairs.filter(({ isTouched }) => isTouched);
    for (const { head } of pairs) for (const key of this.placedKeys(head)) this.holders.set(key, head as OwnerNode);
    for (const { base, head } of touched.filter(isWhole)) {
      const kept = new Set(this.placedKeys(head));
      for (const key of this.placedKeys(base)) if (!kept.has(key)) this.leavers.set(key, base as OwnerNode);
    }
  }

  /** Two for an owner that now deploys to another cluster. */
  changesOf(pair: OwnerPair): OwnerChange[] {
    const { base, head } = pair;
    const clusters = new Set([base, head].flatMap((node) => (node ? targetOf(node) : [])));
    return [...clusters].map((cluster) => {
      const [before, after] = [base, head].map((node) => (node && targetOf(node) === cluster ? node : undefined));
      const objects = [...this.present(before, after), ...this.removed(pair, before, after)];
      return { pair, cluster, objects };
    });
  }

  /** Why an owner that has left the source is not deleted. Undefined when it is. */
  whyStays({ parent, manifest }: OwnerNode): string | undefined {
    const above = parent && this.byKey.get(parent.key);
    if (!above || !manifest) return undefined;
    if (above.head) return above.head.recipe?.spares(manifest, false);
    return this.whyStays(parent) ?? parent.recipe?.spares(manifest, true);
  }

  private present(base: OwnerNode | undefined, head: OwnerNode | undefined): ObjectPair[] {
    if (!head) return [];
    return [...this.objectsOf(head)].flatMap(([key, manifests]) => {
      const own = base && this.objectsOf(base).has(key);
      const giver = own ? base : this.leavers.get(`${targetOf(head)}\0${key}`);
      const before = giver ? (this.objectsOf(giver).get(key) ?? []) : [];
      const movedFrom = giver && !own ? labelOf(giver) : undefined;
      return manifests.map((manifest, index) => {
        const earlier = giver && before[index] && this.asIn(giver, head, before[index]);
        const spared = earlier ? head.recipe?.whyNotUpdated?.(manifest) : undefined;
        return { base: earlier, head: manifest, movedFrom, spared };
      });
    });
  }

  private removed(pair: OwnerPair, base: OwnerNode | undefined, head: OwnerNode | undefined): ObjectPair[] {
    if (!base) return [];
    const gone = [...this.objectsOf(base)].filter(([key]) => !this.holders.has(`${targetOf(base)}\0${key}`));
    return gone.map(([, [manifest]]) => {
      const earlier = this.asIn(base, pair.node, manifest as Manifest);
      return { base: earlier, head: undefined, spared: this.whySpared(earlier, pair, head) };
    });
  }

  private whySpared(
    manifest: Manifest,
    { base, head, node }: OwnerPair,
    here: OwnerNode | undefined,
  ): string | undefined {
    if (here) return here.recipe?.spares(manifest, false);
    if (head) return `${labelOf(head)} now deploys to ${targetOf(head)}, and nothing removes it here`;
    const stays = this.whyStays(node);
    return stays === undefined ? base?.recipe?.spares(manifest, true) : `${labelOf(node)} is not deleted: ${stays}`;
  }

  /** The manifest as a unit of `to` must state it, to mean the object that it meant in `from`. */
  private asIn(from: OwnerNode, to: OwnerNode, manifest: Manifest): Manifest {
    const namespace = from.recipe?.namespace;
    if (namespace === to.recipe?.namespace || refOf(manifest.object).namespace) return manifest;
    return { ...manifest, object: inNamespace(manifest.object, namespace) };
  }

  private placedKeys(node: OwnerNode | undefined): string[] {
    return node ? [...this.objectsOf(node).keys()].map((key) => `${targetOf(node)}\0${key}`) : [];
  }

  private objectsOf(node: OwnerNode): Objects {
    const known = this.objects.get(node);
    if (known) return known;
    const lasting = (node.input?.manifests ?? []).filter(({ object }) => !node.recipe?.whyHook?.(object));
    const objects = groupBy(lasting, (manifest) => keyOf(manifest, node.recipe?.namespace));
    this.objects.set(node, objects);
    return objects;
  }
}

export function isWhole({ base, head }: OwnerPair): boolean {
  return [base, head].every((node) => !node || node.input);
}

export function isSame({ base, head }: ObjectPair): boolean {
  return base !== undefined && head !== undefined && jsonEqual(base.object, head.object);
}

/** `namespace` is for a manifest that states none. */
export function keyOf({ object }: Manifest, namespace: string | undefined): string {
  const ref = refOf(object);
  const isClusterScoped = builtinResource(ref)?.namespaced === false;
  return objectKey({ ...ref, namespace: isClusterScoped ? undefined : (ref.namespace ?? namespace ?? "default") });
}
