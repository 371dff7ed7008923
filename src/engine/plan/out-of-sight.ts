import { isBelow } from "../../system/repo-tree.js";
import { type Change, SIDES, type Side } from "./change.js";
import type { OwnerNode } from "./node.js";
import type { OwnerPair } from "./pairs.js";
import type { Scan } from "./scan.js";

/**
 * The owners that the change reaches through files that their own fingerprints do not cover, with the cause of each
 * one's failure.
 */
export async function reachedOutOfSight(
  pairs: readonly OwnerPair[],
  change: Change,
  scan: (side: Side) => Promise<Scan>,
): Promise<Map<OwnerPair, string>> {
  const reached = new Map<OwnerPair, string>();
  const parents = pairs.filter(({ node, isTouched }) => !isTouched && node.mayHoldOwners && node.failure !== undefined);
  const scans = parents.length > 0 ? await Promise.all(SIDES.map(scan)) : [];
  for (const pair of parents) {
    const file = filesBelow(pair.node, scans).find((one) => change.changedFiles.has(one));
    if (file !== undefined) reached.set(pair, `An owner below it reads ${file}. ${pair.node.failure}`);
  }
  for (const submodule of change.movedSubmodules) {
    const readers = pairs.filter(({ node }) => readsFrom(node, submodule));
    const cause = `It reads the submodule ${submodule}, which changes. Submodules are not read: name its repository as a source.`;
    for (const pair of readers) reached.set(pair, cause);
  }
  return reached;
}

/** What the owners in a parent's files read, as they are written, to any depth. */
function filesBelow({ recipe }: OwnerNode, scans: readonly Scan[]): string[] {
  const files = new Set(recipe?.files);
  // A set's iterator reaches what is added on the way.
  for (const file of files) {
    for (const other of scans.flatMap(({ reads }) => [...(reads.get(file) ?? [])])) files.add(other);
  }
  return [...files];
}

function readsFrom({ recipe }: OwnerNode, folder: string): boolean {
  return recipe?.files.some((file) => file === folder || isBelow(file, folder)) === true;
}
