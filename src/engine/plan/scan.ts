import { posix } from "node:path";
import { MANIFEST_FILE } from "../../manifests/files.js";
import { parseManifests } from "../../manifests/parse.js";
import { groupBy } from "../../object/collections.js";
import { kindKey, refOf } from "../../object/identity.js";
import type { Manifest } from "../../object/manifest.js";
import { cached, weaklyMemoized } from "../../object/memoized.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { DiscoveryContext } from "../../tools/discovery.js";
import type { FileSearch } from "./file-search.js";
import type { GraphSettings } from "./graph.js";

/** The owners that a revision's files state as they are written, before anything is rendered. */
export interface Scan {
  readonly ownersByFile: ReadonlyMap<string, readonly Manifest[]>;
  /** For each file with owners, the other files that those owners read. */
  readonly reads: ReadonlyMap<string, ReadonlySet<string>>;
}

/** By the tree that holds the file, so that both revisions share what the change leaves alone. */
const parsedIn = weaklyMemoized((_holder: RepoTree) => new Map<string, readonly Manifest[]>());

export async function scanOwners(tree: RepoTree, search: FileSearch, settings: GraphSettings): Promise<Scan> {
  const files = search.markedAmong(tree.files.filter((file) => isPlainManifest(file, tree)));
  const manifests = files.flatMap((file) => manifestsIn(file, tree, search));
  const nearby = new NearbyObjects(manifests);
  const candidates = manifests.filter(({ object }) => settings.catalog.mayBeRoot(object));
  const ownersByFile = groupBy(candidates, fileOf);
  const reads = new Map<string, Set<string>>();
  for (const [file, owners] of ownersByFile) {
    const context: DiscoveryContext = {
      ...settings,
      tree,
      // What an owner reads at a tag or on another branch is that owner's too, and is not applied by hand.
      isThisBranch: () => true,
      find: (kind, namespace, name) => nearby.find(file, kind, namespace, name),
      list: () => [],
    };
    const read = new Set<string>();
    for (const owner of owners) {
      const discovery = settings.catalog.of(refOf(owner.object))?.discovery;
      // One that cannot be prepared here reads nothing that is known. If it is deployed, its failure is reported then.
      const recipe = await discovery?.prepare(owner, context).catch(() => undefined);
      for (const other of recipe?.files ?? []) if (other !== file) read.add(other);
    }
    reads.set(file, read);
  }
  return { ownersByFile, reads };
}

function manifestsIn(file: string, tree: RepoTree, search: FileSearch): readonly Manifest[] {
  return cached(parsedIn(tree.holderOf(file)), file, () => parseManifests(search.textOf(file), file).manifests);
}

/** Not a chart's template, and not in a hidden folder such as `.github`. */
export function isPlainManifest(file: string, tree: RepoTree): boolean {
  if (!MANIFEST_FILE.test(file) || /(?:^|\/)\./.test(file)) return false;
  return chartOfTemplate(file, tree) === undefined;
}

/** The folder of the chart that has this file among its templates. */
export function chartOfTemplate(file: string, tree: RepoTree): string | undefined {
  const chart = /^(.*?)(?:^|\/)templates\//.exec(file)?.[1];
  if (chart === undefined || !tree.isFile(posix.join(chart, "Chart.yaml"))) return undefined;
  return chart || ".";
}

function fileOf({ location }: Manifest): string {
  return location?.file ?? "";
}

/** Each cluster's folder may have an object of one name, so the one that is nearest to the asking file is meant. */
class NearbyObjects {
  /** By each folder above the object's file, with its namespace and without. */
  private readonly below = new Map<string, Manifest>();

  constructor(manifests: readonly Manifest[]) {
    for (const manifest of manifests) {
      const ref = refOf(manifest.object);
      const keys = foldersAbove(fileOf(manifest)).flatMap((folder) =>
        keysOf(folder, kindKey(ref), ref.namespace, ref.name),
      );
      for (const key of keys) if (!this.below.has(key)) this.below.set(key, manifest);
    }
  }

  find(file: string, kind: string, namespace: string | undefined, name: string): Manifest | undefined {
    const keys = foldersAbove(file).flatMap((folder) => keysOf(folder, kind, namespace, name));
    return keys.map((key) => this.below.get(key)).find(Boolean);
  }
}

/** The closer match comes first. The namespace need not match, as a kustomization may set another. */
function keysOf(folder: string, kind: string, namespace: string | undefined, name: string): string[] {
  const key = `${folder}\0${kind}/${name}`;
  return [`${key}\0${namespace ?? ""}`, key];
}

/** The nearest comes first. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [folder] : [folder, ...foldersAbove(folder)];
}
