import type { PlanOwner } from "../../report/plan-report.js";
import { labelOf, type OwnerNode, targetOf } from "./node.js";
import type { ObjectMatcher } from "./objects.js";
import type { OwnerPair } from "./pairs.js";
import { type PairsByKey, whyWaits } from "./waiting.js";

export interface OwnerFacts {
  readonly changedFiles: ReadonlySet<string>;
  /** Some changed manifest is read by no known owner, so it may belong to one that could not be found. */
  readonly hasUnreadChanges: boolean;
  /** Why an owner fails that the change reaches only through what could not be read. */
  readonly outOfSight: ReadonlyMap<OwnerPair, string>;
  readonly rendersAll: boolean;
  readonly matcher: ObjectMatcher;
  readonly pairsByKey: PairsByKey;
}

/** `changesObjects`: at least one of its objects or hooks changes. */
export function describeOwner(pair: OwnerPair, changesObjects: boolean, facts: OwnerFacts): PlanOwner {
  const { node, base, head } = pair;
  const { kind, namespace, name, parent, manifest } = node;
  const files = new Set([base, head].flatMap((side) => side?.recipe?.files ?? []));
  const change = changeOf(pair);
  const failure = facts.outOfSight.get(pair) ?? failureOf(pair);
  const hasFailed = failure !== undefined && mayBeTouched(pair, facts);
  const changed = changesObjects || change !== undefined || changesUnseen(pair) ? "changed" : "unchanged";
  return {
    kind,
    ...(namespace !== undefined && { namespace }),
    name,
    cluster: targetOf(node),
    state: hasFailed ? "failed" : changed,
    message: hasFailed ? failure : remarkOn(pair, failure, facts),
    ...(change && { change }),
    ...(changesUnseen(pair) && { changesUnreadValues: true }),
    ...(parent && { parent: labelOf(parent) }),
    ...manifest?.location,
    changedFiles: pair.isTouched ? [...files].filter((file) => facts.changedFiles.has(file)).sort() : [],
  };
}

function changeOf({ base, head }: OwnerPair): PlanOwner["change"] {
  if (!base) return "added";
  return head ? undefined : "removed";
}

function failureOf({ base, head }: OwnerPair): string | undefined {
  if (head?.failure !== undefined) return head.failure;
  return base?.failure && `It could not be rendered at the base, so what changes is not known: ${base.failure}`;
}

function changesUnseen({ base, head }: OwnerPair): boolean {
  if (!base?.recipe || !head?.recipe) return false;
  return base.recipe.unseen !== head.recipe.unseen;
}

function mayBeTouched(pair: OwnerPair, { hasUnreadChanges, rendersAll, outOfSight }: OwnerFacts): boolean {
  return pair.isTouched || rendersAll || outOfSight.has(pair) || (hasUnreadChanges && mayHideOwners(pair.node));
}

/** An owner without a recipe may read any file. */
function mayHideOwners({ recipe, mayHoldOwners }: OwnerNode): boolean {
  return mayHoldOwners === true || !recipe;
}

function remarkOn(pair: OwnerPair, failure: string | undefined, { matcher, pairsByKey }: OwnerFacts): string {
  const { head, node, isTouched } = pair;
  if (failure !== undefined) return `The change does not reach it. It was not rendered: ${failure}`;
  const stays = head ? undefined : matcher.whyStays(node);
  if (stays !== undefined) return `It has left the source, but stays in the cluster: ${stays}.`;
  const suspended = isTouched ? whyWaits(pair, pairsByKey) : undefined;
  if (suspended !== undefined) return `The change waits, since ${suspended}.`;
  return changesUnseen(pair) ? "Values that cannot be read change. What that does to its objects is not known." : "";
}
