import { inNamespace, refOf } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import type { Manifest } from "../../object/manifest.js";
import type { Note } from "../../report/diff-report.js";
import { isLikelyClusterScoped } from "../../schema/likely-scope.js";
import {
  doubtOfFailure,
  doubtOfSharing,
  type Stake,
  warnOfCascade,
  warnOfSharing,
  warnOfUnknownScope,
} from "./handover.js";
import { Holdings } from "./holdings.js";
import { pairLeftovers } from "./leftovers.js";
import { labelOf, type OwnerNode, targetOf } from "./node.js";
import { type Graphs, isComparable, type OwnerPair } from "./pairs.js";
import { notesOnRedrawn } from "./redrawn.js";

/** One object of an owner that the change touches. */
export interface ObjectPair {
  readonly base: Manifest | undefined;
  readonly head: Manifest | undefined;
  readonly isClusterScoped: boolean;
  /** The owner that held it at the base, when that is another. */
  readonly movedFrom?: string | undefined;
  /** Why the tool leaves the object as it is, although its manifest has changed or gone. */
  readonly spared?: string | undefined;
  /** Why it is not known whether an object whose manifest has gone is deleted. */
  readonly doubt?: string | undefined;
  /** What other owners have to do with it. */
  readonly notes?: readonly Note[];
}

/** What one owner does to one cluster. */
export interface OwnerChange {
  readonly pair: OwnerPair;
  readonly cluster: string;
  readonly objects: readonly ObjectPair[];
}

/** Who held an object at the base. */
interface Origin {
  readonly node: OwnerNode;
  readonly manifests: readonly Manifest[];
  /** It is another owner, which gives the object up. */
  readonly isMove: boolean;
}

/** Follows each object from the base to the head, from one owner to another too. */
export class ObjectMatcher {
  private readonly holdings: Holdings;
  private readonly byKey: ReadonlyMap<string, OwnerPair>;
  /** The key at the base of each object that is matched by name alone. */
  private readonly formerKeys: ReadonlyMap<string, string>;
  private readonly rekeyed: ReadonlySet<string>;
  /** The touched owners whose objects at the head are not known. */
  private readonly failed: readonly OwnerNode[];

  constructor(pairs: readonly OwnerPair[], graphs: Graphs) {
    this.byKey = new Map(pairs.map((pair) => [pair.node.key, pair]));
    this.holdings = new Holdings(pairs, graphs);
    this.formerKeys = pairLeftovers(pairs, this.holdings);
    this.rekeyed = new Set(this.formerKeys.values());
    this.failed = pairs.flatMap(({ head, isTouched }) => (isTouched && head?.failure !== undefined ? head : []));
  }

  /** Two for an owner that now deploys to another cluster. */
  changesOf(pair: OwnerPair): OwnerChange[] {
    const { base, head } = pair;
    const clusters = new Set([base, head].flatMap((node) => (node ? targetOf(node) : [])));
    return [...clusters].map((cluster) => {
      const [before, after] = [base, head].map((node) => (node && targetOf(node) === cluster ? node : undefined));
      const objects = [...this.present(after), ...this.removed(pair, before, after)];
      return { pair, cluster, objects };
    });
  }

  /** The manifests of the objects that an owner gains or gives up, each with its cluster. */
  turnoverOf({ base, head }: OwnerPair): { cluster: string; manifest: Manifest }[] {
    const onlyIn = (node: OwnerNode, other: OwnerNode | undefined) =>
      [...this.holdings.objectsOf(node)]
        .filter(([key]) => !this.holds(other, key))
        .map(([, [manifest]]) => ({ cluster: targetOf(node), manifest }));
    return [...(base ? onlyIn(base, head) : []), ...(head ? onlyIn(head, base) : [])];
  }

  /** Why an owner that has left the source is not deleted. Undefined when it is. */
  whyStays({ parent, manifest }: OwnerNode): string | undefined {
    const above = parent && this.byKey.get(parent.key);
    if (!above || !manifest) return undefined;
    if (above.head) return above.head.recipe?.spares(manifest, false);
    return this.whyStays(parent) ?? parent.recipe?.spares(manifest, true);
  }

  private present(head: OwnerNode | undefined): ObjectPair[] {
    if (!head) return [];
    return [...this.holdings.objectsOf(head)].flatMap(([key, manifests]) => {
      if (yieldsTo(head, this.holdings.holdersOf("head", key))) return [];
      const origin = this.originOf(key, head);
      const movedFrom = origin?.isMove ? labelOf(origin.node) : undefined;
      return manifests.map((manifest, index) => {
        const base = origin && this.earlierOf(key, manifest, origin.manifests[index], [origin.node, head]);
        const spared = base ? head.recipe?.whyNotUpdated?.(manifest) : undefined;
        const isClusterScoped = this.isClusterScoped(key, manifest, head);
        const notes = [...this.notesOn(key, manifest, head, origin), ...notesOnRedrawn(base, manifest)];
        return { base, head: manifest, isClusterScoped, movedFrom, spared, notes };
      });
    });
  }

  /** The owner itself if it held the object, else one that gives it up, else one that goes on holding it. */
  private originOf(key: string, head: OwnerNode): Origin | undefined {
    const formerKey = this.formerKeys.get(key) ?? key;
    const all = this.holdings.holdersOf("base", formerKey);
    const holders = all.filter((holder) => !yieldsTo(holder, all));
    const own = all.find((holder) => holder.key === head.key);
    const giver = own ? undefined : holders.find((holder) => this.givesUp(holder, formerKey));
    const node = own ?? giver ?? holders[0];
    if (!node) return undefined;
    return { node, manifests: this.holdings.objectsOf(node).get(formerKey) ?? [], isMove: giver !== undefined };
  }

  private earlierOf(
    key: string,
    manifest: Manifest,
    earlier: Manifest | undefined,
    [from, to]: readonly [OwnerNode, OwnerNode],
  ): Manifest | undefined {
    if (!earlier) return undefined;
    const hasNoNamespace = this.formerKeys.has(key) || this.isClusterScoped(key, manifest, to);
    if (!hasNoNamespace) return asIn(from, to, earlier);
    return { ...earlier, object: inNamespace(earlier.object, refOf(manifest.object).namespace) };
  }

  private notesOn(key: string, manifest: Manifest, head: OwnerNode, origin: Origin | undefined): Note[] {
    if (origin?.node.key === head.key) return [];
    const others = this.holdings.holdersOf("head", key).filter((holder) => holder !== head && !isRoot(holder));
    const notes = warnOfSharing(head, others);
    if (!origin?.isMove) return notes;
    const stake = this.stakeOf(key, manifest);
    if (this.goesWithOwner(origin)) notes.push(...warnOfCascade(origin.node, head, stake));
    if (this.formerKeys.has(key) && !this.isClusterScoped(key, manifest, head))
      notes.push(warnOfUnknownScope(stake.kind, origin.node));
    return notes;
  }

  private goesWithOwner({ node, manifests }: Origin): boolean {
    const pair = this.byKey.get(node.key);
    if (!pair || pair.head) return false;
    return manifests.some((manifest) => this.whySpared(manifest, pair, undefined) === undefined);
  }

  private removed(pair: OwnerPair, base: OwnerNode | undefined, head: OwnerNode | undefined): ObjectPair[] {
    if (!base) return [];
    const gone = [...this.holdings.objectsOf(base)].filter(
      ([key]) => !this.holds(head, key) && !this.isShownElsewhere(key, base),
    );
    return gone.map(([key, [manifest]]) => {
      const earlier = asIn(base, pair.node, manifest);
      const spared = this.whySpared(earlier, pair, head);
      const doubt = spared === undefined ? this.doubtOfDeletion(key, manifest, base) : undefined;
      const isClusterScoped = this.isClusterScoped(key, manifest, base);
      return { base: earlier, head: undefined, isClusterScoped, spared, doubt };
    });
  }

  /** Whether the entry of another owner tells what becomes of an object that this one gives up. */
  private isShownElsewhere(key: string, base: OwnerNode): boolean {
    if (this.rekeyed.has(key) || yieldsTo(base, this.holdings.holdersOf("base", key))) return true;
    return this.holdings.holdersOf("head", key).some((holder) => {
      const pair = this.byKey.get(holder.key);
      return pair !== undefined && isComparable(pair) && !this.holds(pair.base, key);
    });
  }

  private doubtOfDeletion(key: string, manifest: Manifest, base: OwnerNode): string | undefined {
    const stake = this.stakeOf(key, manifest);
    const others = this.holdings.holdersOf("head", key);
    if (others.length > 0) return doubtOfSharing(base, others, stake);
    const failed = this.failed.filter((node) => mayTakeFrom(node, base));
    return failed.length > 0 ? doubtOfFailure(failed, stake) : undefined;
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

  private givesUp(base: OwnerNode, key: string): boolean {
    const pair = this.byKey.get(base.key);
    return pair !== undefined && isComparable(pair) && !this.holds(pair.head, key);
  }

  private holds(node: OwnerNode | undefined, key: string): boolean {
    return this.holdings.objectsOf(node).has(key);
  }

  private isClusterScoped(key: string, { object }: Manifest, node: OwnerNode): boolean {
    const ref = refOf(object);
    if (this.formerKeys.has(key)) return isLikelyClusterScoped(ref);
    return this.holdings.isNamespaced(ref, targetOf(node)) === false;
  }

  private stakeOf(key: string, { object }: Manifest): Stake {
    return { kind: refOf(object).kind, isOwner: this.byKey.has(key) };
  }
}

export function isSame({ base, head }: ObjectPair): boolean {
  return base !== undefined && head !== undefined && jsonEqual(base.object, head.object);
}

/** Whether its tool is known to apply or to delete it. */
export function isActedOn({ spared, doubt }: ObjectPair): boolean {
  return spared === undefined && doubt === undefined;
}

/** The manifest as a unit of `to` must state it, to mean the object that it meant in `from`. */
function asIn(from: OwnerNode, to: OwnerNode, manifest: Manifest): Manifest {
  const namespace = from.recipe?.namespace;
  if (namespace === to.recipe?.namespace || refOf(manifest.object).namespace) return manifest;
  return { ...manifest, object: inNamespace(manifest.object, namespace) };
}

function isRoot({ kind, parent }: OwnerNode): boolean {
  return kind === "Root" && !parent;
}

/** A root only bootstraps an object that a discovered owner holds too. */
function yieldsTo(node: OwnerNode, holders: readonly OwnerNode[]): boolean {
  return isRoot(node) && holders.some(({ parent }) => parent !== undefined);
}

/** One without a recipe, or with owners of its own, may deploy wherever the owners beside it do. */
function mayTakeFrom(failed: OwnerNode, giver: OwnerNode): boolean {
  const reachesFurther = !failed.recipe || failed.mayHoldOwners === true;
  return targetOf(failed) === targetOf(giver) || (reachesFurther && targetOf(failed) === giver.home);
}
