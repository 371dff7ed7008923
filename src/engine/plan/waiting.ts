// Why an owner does not deploy what the plan shows of it, for now or for good.
import { describeRef, objectKey } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import { labelOf } from "./node.js";
import type { ObjectMatcher } from "./objects.js";
import type { OwnerPair } from "./pairs.js";

export type PairsByKey = ReadonlyMap<string, OwnerPair>;

/** An edit to the owner itself waits for the owner above it. One to its files does not. */
export function whyWaits({ base, head, node }: OwnerPair, pairs: PairsByKey): string | undefined {
  if (node.recipe?.suspended !== undefined) return node.recipe.suspended;
  const isEdited = !jsonEqual(base?.manifest?.object, head?.manifest?.object);
  const above = node.parent && pairs.get(node.parent.key);
  return isEdited && above ? whyWaits(above, pairs) : undefined;
}

/** Flux does not reconcile an owner while one that it depends on is missing. */
export function warnOfLostDependencies(pairs: PairsByKey, matcher: ObjectMatcher): string[] {
  function isDeleted(key: string): boolean {
    const pair = pairs.get(key);
    return pair !== undefined && !pair.head && matcher.whyStays(pair.node) === undefined;
  }

  const remaining = [...pairs.values()].flatMap(({ head }) => head ?? []);
  return remaining.flatMap((node) => {
    const lost = (node.recipe?.dependsOn ?? []).filter((ref) => isDeleted(`${node.home}\0${objectKey(ref)}`));
    return lost.map(
      (ref) =>
        `${labelOf(node)} in ${node.home} depends on ${describeRef(ref)}, which the change deletes. It deploys nothing more until that leaves its dependsOn.`,
    );
  });
}
