import type { Shard } from "../../report/plan-report.js";
import { sha256 } from "../../system/sha256.js";
import { SIDES, type Side } from "./change.js";
import type { OwnerGraph } from "./graph.js";
import { ancestorsOf, type OwnerNode } from "./node.js";

export type Graphs = Readonly<Record<Side, OwnerGraph>>;

/** One owner at both revisions. At least one side is there. */
export interface OwnerPair extends Readonly<Record<Side, OwnerNode | undefined>> {
  /** The head's where there is one. */
  readonly node: OwnerNode;
  /** The change may alter what it renders. */
  readonly isTouched: boolean;
}

/** Leaves out an owner that one side lacks only because something above it failed there. Nothing is known of it. */
export function pairsOf(graphs: Graphs): OwnerPair[] {
  const keys = new Set([...graphs.head.nodes.keys(), ...graphs.base.nodes.keys()]);
  return [...keys].flatMap((key) => {
    const base = graphs.base.nodes.get(key);
    const head = graphs.head.nodes.get(key);
    const node = (head ?? base) as OwnerNode;
    if (!(base && head) && isBehindFailure(node, head ? graphs.base : graphs.head)) return [];
    return { base, head, node, isTouched: base?.fingerprint !== head?.fingerprint };
  });
}

function isBehindFailure(node: OwnerNode, other: OwnerGraph): boolean {
  return ancestorsOf(node).some(({ key }) => other.nodes.get(key)?.failure !== undefined);
}

/** The change touches it, and it is rendered at each revision that has it. */
export function isComparable({ base, head, isTouched }: OwnerPair): boolean {
  return isTouched && [base, head].every((node) => !node || node.input);
}

/** Renders both sides of the wanted owners, and of those that this brings to light. */
export async function renderPairs(graphs: Graphs, isWanted: (pair: OwnerPair) => boolean): Promise<OwnerPair[]> {
  const done = new Set<OwnerNode | undefined>();
  for (;;) {
    const pairs = pairsOf(graphs);
    // Owners that only one side has rendered would read as added or removed.
    const wanted = pairs.filter((pair) => isWanted(pair) || pair.base?.input || pair.head?.input);
    const due = wanted.filter((pair) => SIDES.some((side) => pair[side] && !done.has(pair[side])));
    if (due.length === 0) return pairs;
    for (const pair of due) done.add(pair.base).add(pair.head);
    await Promise.all(SIDES.map((side) => graphs[side].render(due.flatMap((pair) => pair[side] ?? []))));
  }
}

/** An owner that only the rendering of its parent brings to light goes with that parent, as no other shard sees it. */
export function isInShard(node: OwnerNode, shard: Shard | undefined): boolean {
  if (!shard) return true;
  const { key } = ancestorsOf(node).findLast(({ mayHoldOwners }) => !mayHoldOwners) ?? node;
  return Number.parseInt(sha256(key).slice(0, 8), 16) % shard.count === shard.index - 1;
}
