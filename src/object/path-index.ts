import { canonicalJson } from "./json-text.js";
import { SHORT_LIST } from "./list-index.js";
import { cached, weaklyMemoized } from "./memoized.js";
import { type Path, pathsOverlap, startsWith } from "./path.js";

interface Located {
  readonly path: Path;
}

/** One path in a tree of paths, with the positions of the entries that have it. */
interface PathNode {
  readonly positions: number[];
  readonly children: Map<string, PathNode>;
}

function emptyNode(): PathNode {
  return { positions: [], children: new Map() };
}

const treeOf = weaklyMemoized((entries: readonly Located[]): PathNode => {
  const root = emptyNode();
  for (const [position, { path }] of entries.entries()) {
    let node = root;
    for (const step of path) node = cached(node.children, canonicalJson(step), emptyNode);
    node.positions.push(position);
  }
  return root;
});

/** The entries at a path or above it, in their order. A list of entries is indexed once, and must not change after. */
export function entriesAtOrAbove<T extends Located>(entries: readonly T[], path: Path): T[] {
  if (entries.length <= SHORT_LIST) return entries.filter((entry) => startsWith(path, entry.path));
  return entriesIn(nodesAlong(treeOf(entries), path), entries);
}

/** The same, with the entries below the path. */
export function entriesOverlapping<T extends Located>(entries: readonly T[], path: Path): T[] {
  if (entries.length <= SHORT_LIST) return entries.filter((entry) => pathsOverlap(path, entry.path));
  const nodes = nodesAlong(treeOf(entries), path);
  const end = nodes[path.length];
  return entriesIn(end ? [...nodes, ...nodesBelow(end)] : nodes, entries);
}

/** The root, and a node for each step as far as the tree goes. */
function nodesAlong(root: PathNode, path: Path): PathNode[] {
  const nodes = [root];
  for (const step of path) {
    const child = nodes.at(-1)?.children.get(canonicalJson(step));
    if (!child) break;
    nodes.push(child);
  }
  return nodes;
}

function nodesBelow({ children }: PathNode): PathNode[] {
  return [...children.values()].flatMap((child) => [child, ...nodesBelow(child)]);
}

function entriesIn<T extends Located>(nodes: readonly PathNode[], entries: readonly T[]): T[] {
  const positions = nodes.flatMap((node) => node.positions).sort((a, b) => a - b);
  return positions.flatMap((position) => entries[position] ?? []);
}
