import type { Source } from "../../tools/unit.js";
import type { Change, Side } from "./change.js";
import type { FileSearch } from "./file-search.js";
import type { OwnerNode } from "./node.js";
import type { Graphs } from "./pairs.js";
import {
  deployedRoots,
  fileOf,
  filesBelowNewOwners,
  foldersOfTwins,
  idOf,
  renamedClusters,
  retiredOwners,
} from "./root-evidence.js";
import { findRootFiles, type RootFiles } from "./root-files.js";
import { type Root, rootsOf } from "./roots.js";
import type { Scan } from "./scan.js";

/** What the roots are looked for in. */
export interface RootSearch {
  readonly change: Change;
  /** The base's comes first. */
  readonly scans: readonly Scan[];
  readonly searches: Readonly<Record<Side, FileSearch>>;
  /** What the roots and sources that the user gives read. */
  readonly givenFiles: readonly string[];
  isInScope(file: string): boolean;
}

/** The roots that nobody named. The files suggest them, and the owners that they lead to correct that guess. */
export class FoundRoots {
  files: RootFiles;
  /** Files that are no roots, although no file says so. */
  private readonly ruledOut: Set<string>;
  /** By root: the owners in its files that are not applied at the head. */
  private readonly retired = new Map<string, string[]>();
  /** What was applied by hand at the base, and is deployed by an owner at the head. */
  private adopted: readonly Root[] = [];
  /** The root folders that are clusters of their own. */
  private readonly separate = new Set<string>();
  private readonly newNames = new Map<string, string>();

  constructor(private readonly search: RootSearch) {
    this.ruledOut = new Set(search.givenFiles);
    this.files = this.findFiles();
  }

  get warnings(): string[] {
    return [...this.newNames].map(
      ([from, to]) =>
        `The cluster ${from} is gone, and the new ${to} holds the same owners, so they are taken to be the same cluster.`,
    );
  }

  at(side: Side): Root[] {
    const { change, scans, searches } = this.search;
    const roots = new Map(rootsOf(this.files, scans, change[side], searches[side]).map((root) => [root.name, root]));
    for (const root of this.adopted) {
      const known = roots.get(root.name) ?? { ...root, sources: [] };
      const sources = side === "base" ? [...known.sources, ...root.sources] : known.sources;
      roots.set(root.name, { ...known, sources });
    }
    return [...roots.values()].map((root) => {
      const cluster = this.separate.has(root.name) ? root.name : root.cluster;
      const without = side === "head" ? this.retired.get(root.name) : undefined;
      return { ...root, cluster: this.newNames.get(cluster) ?? cluster, without };
    });
  }

  /** Learns one thing from the graphs, and says whether they must be built again. Nothing is learned twice. */
  correct(graphs: Graphs, hasOtherRoots: boolean): boolean {
    return (
      this.dropDeployed(graphs, hasOtherRoots) ||
      this.pairClusters(graphs) ||
      this.dropRetired(graphs) ||
      this.keepAdopted(graphs) ||
      this.separateTwins(graphs)
    );
  }

  private findFiles(): RootFiles {
    const { change, scans, isInScope } = this.search;
    return findRootFiles(scans, [change.base, change.head], isInScope, this.ruledOut);
  }

  private ruleOut(files: readonly string[]): boolean {
    if (files.length === 0) return false;
    for (const file of files) this.ruledOut.add(file);
    this.files = this.findFiles();
    return true;
  }

  private dropDeployed(graphs: Graphs, hasOtherRoots: boolean): boolean {
    const files = deployedRoots(this.files, graphs);
    return (hasOtherRoots || files.length < this.files.roots.length) && this.ruleOut(files);
  }

  private pairClusters(graphs: Graphs): boolean {
    const renamed = renamedClusters(graphs).filter(([from]) => !this.newNames.has(from));
    for (const [from, to] of renamed) this.newNames.set(from, to);
    return renamed.length > 0;
  }

  /** A new file goes as a whole, with what lies beside it. One that was a root before loses only those owners. */
  private dropRetired(graphs: Graphs): boolean {
    const rootOf = ({ parent }: OwnerNode): string => parent?.name ?? "";
    const owners = retiredOwners(graphs).filter((node) => !this.retired.get(rootOf(node))?.includes(idOf(node)));
    const places = new Set(owners.map(fileOf));
    const added = this.files.roots.filter((file) => !this.search.change.base.isFile(file));
    if (this.ruleOut(added.filter((root) => this.files.filesOf(root).some((file) => places.has(file))))) return true;
    for (const node of owners) this.retired.set(rootOf(node), [...(this.retired.get(rootOf(node)) ?? []), idOf(node)]);
    return owners.length > 0;
  }

  private keepAdopted(graphs: Graphs): boolean {
    const taken = filesBelowNewOwners(graphs);
    if (taken.size === 0 || this.adopted.length > 0) return false;
    const { change, searches, isInScope, givenFiles } = this.search;
    const scans = this.search.scans.slice(0, 1);
    const before = findRootFiles(scans, [change.base], isInScope, new Set(givenFiles));
    const readAtBase = filesReadIn(graphs, "base");
    const readAtHead = filesReadIn(graphs, "head");
    const roots = before.roots.filter(
      (root) => !readAtBase.has(root) && before.filesOf(root).some((file) => taken.has(file)),
    );
    const isAdopted = (file: string): boolean => readAtHead.has(file) && !readAtBase.has(file);
    this.adopted = rootsOf({ ...before, roots }, scans, change.base, searches.base).map((root) => ({
      ...root,
      sources: root.sources.map((source) => narrowed(source, isAdopted)),
    }));
    return this.adopted.length > 0;
  }

  private separateTwins(graphs: Graphs): boolean {
    const folders = foldersOfTwins(graphs).filter((folder) => !this.separate.has(folder));
    for (const folder of folders) this.separate.add(folder);
    return folders.length > 0;
  }
}

function filesReadIn(graphs: Graphs, side: Side): Set<string> {
  return new Set([...graphs[side].nodes.values()].flatMap(({ recipe }) => recipe?.files ?? []));
}

function narrowed(source: Source, keeps: (file: string) => boolean): Source {
  return source.type === "files" ? { ...source, paths: source.paths.filter(keeps) } : source;
}
