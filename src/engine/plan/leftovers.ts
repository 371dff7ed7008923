import { groupBy } from "../../object/collections.js";
import { kindKey, type ObjectRef, refOf } from "../../object/identity.js";
import { isLikelyClusterScoped } from "../../schema/likely-scope.js";
import type { Side } from "./change.js";
import type { Holdings } from "./holdings.js";
import { type OwnerNode, targetOf } from "./node.js";
import { isComparable, type OwnerPair } from "./pairs.js";

/** An object of unknown scope that only one revision has. */
interface Leftover {
  readonly key: string;
  readonly node: OwnerNode;
  readonly ref: ObjectRef;
}

/**
 * Without its CRD, an object is taken to be in its owner's namespace, so one that has none seems to go and to come.
 * Finds those by kind and name, and gives the key at the base for each key at the head.
 */
export function pairLeftovers(pairs: readonly OwnerPair[], holdings: Holdings): Map<string, string> {
  const gone = groupBy(leftoversAt("base", pairs, holdings), looseKeyOf);
  const formerKeys = new Map<string, string>();
  for (const [looseKey, [after, ...moreAfter]] of groupBy(leftoversAt("head", pairs, holdings), looseKeyOf)) {
    const [before, ...moreBefore] = gone.get(looseKey) ?? [];
    const isAmbiguous = moreBefore.length + moreAfter.length > 0;
    if (before && !isAmbiguous && mayBeOne(before, after)) formerKeys.set(after.key, before.key);
  }
  return formerKeys;
}

function leftoversAt(side: Side, pairs: readonly OwnerPair[], holdings: Holdings): Leftover[] {
  const other = side === "base" ? "head" : "base";
  // Owners are known to have a namespace.
  const owners = new Set(pairs.map(({ node }) => node.key));
  const nodes = pairs.filter(isComparable).flatMap((pair) => pair[side] ?? []);
  return nodes.flatMap((node) =>
    [...holdings.objectsOf(node)]
      .filter(([key]) => !owners.has(key) && holdings.holdersOf(other, key).length === 0)
      .map(([key, [{ object }]]) => ({ key, node, ref: refOf(object) }))
      .filter(({ ref }) => holdings.isNamespaced(ref, targetOf(node)) === undefined),
  );
}

function looseKeyOf({ node, ref }: Leftover): string {
  return `${targetOf(node)}\0${kindKey(ref)}/${ref.name}`;
}

/** An owner whose own namespace changes is meant to take its objects there. */
function mayBeOne(before: Leftover, after: Leftover): boolean {
  if (isLikelyClusterScoped(after.ref)) return true;
  return before.node.key !== after.node.key && !before.ref.namespace && !after.ref.namespace;
}
