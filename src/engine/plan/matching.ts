import { groupBy, uniqueBy } from "../../object/collections.js";
import { CRD_KIND, groupOf, refOf } from "../../object/identity.js";
import type { Manifest } from "../../object/manifest.js";
import type { Shard } from "../../report/plan-report.js";
import { builtinResource } from "../../schema/builtin/index.js";
import type { Wanted } from "./file-search.js";
import { targetOf } from "./node.js";
import { ObjectMatcher } from "./objects.js";
import { type Graphs, isComparable, isInShard, type OwnerPair, renderPairs } from "./pairs.js";

export interface Matching {
  readonly pairs: readonly OwnerPair[];
  readonly matcher: ObjectMatcher;
}

/** Renders the touched owners of the shard, and those that bear on an object which one of them gains or gives up. */
export async function renderAndMatch(graphs: Graphs, all: boolean, shard: Shard | undefined): Promise<Matching> {
  const isOwn = ({ node }: OwnerPair): boolean => isInShard(node, shard);
  const touched = await renderPairs(graphs, (pair) => isOwn(pair) && (all || pair.isTouched));
  const matcher = new ObjectMatcher(touched, graphs);
  const turnover = touched
    .filter((pair) => isOwn(pair) && isComparable(pair))
    .flatMap((pair) => matcher.turnoverOf(pair));
  if (turnover.length === 0) return { pairs: touched, matcher };

  const byCluster = groupBy(turnover, ({ cluster }) => cluster);
  const providers = new Set(
    [...byCluster].flatMap(([cluster, objects]) => {
      const wanted = objects.flatMap(({ manifest }) => wantedFor(manifest));
      const distinct = uniqueBy(wanted, ({ kind, hint }) => `${kind} ${hint}`);
      return graphs.head.providersOf(cluster, distinct);
    }),
  );
  // The object may also have moved from or to an owner of another shard.
  const mayTakePart = ({ isTouched, node }: OwnerPair): boolean => isTouched && byCluster.has(targetOf(node));
  const pairs = await renderPairs(graphs, (pair) => providers.has(pair.node) || mayTakePart(pair));
  return { pairs, matcher: new ObjectMatcher(pairs, graphs) };
}

/** The object itself, which another owner may hold too, and the CRD that tells its scope. */
function wantedFor({ object }: Manifest): Wanted[] {
  const ref = refOf(object);
  // The search makes a pattern of the kind.
  const itself = { kind: ref.kind.replace(/\W/g, ""), hint: ref.name };
  return builtinResource(ref) ? [itself] : [itself, { kind: CRD_KIND.kind, hint: groupOf(ref.apiVersion) }];
}
