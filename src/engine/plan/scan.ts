import { posix } from "node:path";
import { MANIFEST_FILE } from "../../manifests/files.js";
import { parseManifests } from "../../manifests/parse.js";
import { kindKey, refOf } from "../../object/identity.js";
import type { Manifest } from "../../object/manifest.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { FileSearch } from "./file-search.js";
import type { GraphSettings } from "./graph.js";

/** The owners that a revision's files state as they are written, before anything is rendered. */
export interface Scan {
  readonly ownersByFile: ReadonlyMap<string, readonly Manifest[]>;
  /** For each file with owners, the other files that those owners read. */
  readonly reads: ReadonlyMap<string, ReadonlySet<string>>;
}

export async function scanOwners(tree: RepoTree, search: FileSearch, settings: GraphSettings): Promise<Scan> {
  const files = search.markedAmong(tree.files.filter((file) => isPlainManifest(file, tree)));
  const manifests = files.flatMap((file) => parseManifests(search.textOf(file), file).manifests);
  const named = new Map<string, Manifest[]>();
  const ownersByFile = new Map<string, Manifest[]>();
  for (const manifest of manifests) {
    const ref = refOf(manifest.object);
    pushTo(named, `${kindKey(ref)}/${ref.name}`, manifest);
    if (settings.catalog.mayBeRoot(manifest.object)) pushTo(ownersByFile, fileOf(manifest), manifest);
  }
  const reads = new Map<string, Set<string>>();
  for (const [file, owners] of ownersByFile) {
    const find = (kind: string, _: unknown, name: string): Manifest | undefined =>
      nearest(named.get(`${kind}/${name}`) ?? [], file);
    const read = new Set<string>();
    for (const owner of owners) {
      const discovery = settings.catalog.of(refOf(owner.object))?.discovery;
      // One that cannot be prepared here reads nothing that is known. If it is deployed, its failure is reported then.
      const recipe = await discovery
        ?.prepare(owner, { ...settings, tree, find, list: () => [] })
        .catch(() => undefined);
      for (const other of recipe?.files ?? []) if (other !== file) read.add(other);
    }
    reads.set(file, read);
  }
  return { ownersByFile, reads };
}

/** Not a chart's template, and not in a hidden folder such as `.github`. */
export function isPlainManifest(file: string, tree: RepoTree): boolean {
  if (!MANIFEST_FILE.test(file) || /(?:^|\/)\./.test(file)) return false;
  const chart = /^(.*?)(?:^|\/)templates\//.exec(file)?.[1];
  return chart === undefined || !tree.isFile(posix.join(chart, "Chart.yaml"));
}

function fileOf({ location }: Manifest): string {
  return location?.file ?? "";
}

/** Each cluster's folder may have an object of that name. */
function nearest(manifests: readonly Manifest[], file: string): Manifest | undefined {
  const distance = (manifest: Manifest): number =>
    posix.relative(`/${file}`, `/${fileOf(manifest)}`).split("../").length;
  return manifests.toSorted((a, b) => distance(a) - distance(b))[0];
}

function pushTo<T>(map: Map<string, T[]>, key: string, item: T): void {
  const items = map.get(key) ?? [];
  items.push(item);
  map.set(key, items);
}
