import { createHash } from "node:crypto";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, posix, relative, sep } from "node:path";
import { KubedeltaError } from "../object/errors.js";
import { cached } from "../object/memoized.js";
import { sha256 } from "./sha256.js";
import { decodeText } from "./text-encoding.js";

/**
 * The files of a git repository at one revision. Its author is not trusted, so every path is from its root, with
 * forward slashes, and none leads out of it, by `..` or by a link.
 */
export class RepoTree {
  /** The folder on disk, without links. */
  readonly root: string;
  /** Each file, sorted. A link to a folder inside the repository counts as that folder's files. */
  readonly files: readonly string[];
  /** Whether any path is a link, or goes through one. */
  readonly hasLinks: boolean = false;
  private readonly lenders = new Map<string, RepoTree>();
  private readonly fileSet: ReadonlySet<string>;
  /** Links that lead out of the repository, or nowhere. */
  private readonly badLinks = new Set<string>();
  private readonly digests = new Map<string, string>();
  private readonly texts = new Map<string, string>();

  /**
   * `listed` are the paths in `root` that git knows or would add. What git ignores is no part of the revision. `shared`
   * are further files, which are the same in another tree and are read from there.
   */
  constructor(root: string, listed: readonly string[], shared?: { tree: RepoTree; files: readonly string[] }) {
    this.root = realpathSync(root);
    const plain: string[] = [];
    const linkedFolders = new Map<string, string>();
    for (const path of listed) {
      const target = this.targetOf(path);
      this.hasLinks ||= target !== path;
      if (target === undefined) this.badLinks.add(path);
      else if (statSync(join(this.root, target)).isFile()) plain.push(path);
      else if (target !== path) linkedFolders.set(path, target);
    }
    const linked = [...linkedFolders].flatMap(([link, folder]) =>
      plain.filter((path) => isBelow(path, folder)).map((path) => posix.join(link, posix.relative(folder, path))),
    );
    for (const path of shared?.files ?? []) this.lenders.set(path, shared?.tree as RepoTree);
    this.files = [...plain, ...linked, ...this.lenders.keys()].sort();
    this.fileSet = new Set(this.files);
  }

  /** Joins the parts into a path of the repository. The root is `.`. @throws KubedeltaError when it leads out. */
  locate(...parts: readonly string[]): string {
    const path = posix.join(".", ...parts).replace(/\/$/, "");
    if (this.badLinks.size === 0 && !path.startsWith("..") && !path.includes("\\")) return path;
    if (path.split("/")[0] === ".." || path.includes("\\"))
      throw new KubedeltaError(`${parts.join("/")} leads out of the repository`);
    for (let folder = path; folder !== "."; folder = posix.dirname(folder)) {
      if (this.badLinks.has(folder)) throw new KubedeltaError(`the link ${folder} leads to nothing in the repository`);
    }
    return path;
  }

  isFile(path: string): boolean {
    return this.fileSet.has(path);
  }

  isFolder(path: string): boolean {
    return path === "." || this.files[this.firstBelow(path)]?.startsWith(`${path}/`) === true;
  }

  /** The files in a folder, at any depth. */
  filesIn(folder: string): readonly string[] {
    if (folder === ".") return this.files;
    const start = this.firstBelow(folder);
    let end = start;
    while (this.files[end]?.startsWith(`${folder}/`)) end++;
    return this.files.slice(start, end);
  }

  /** The links in a folder that `files` leaves out, since they lead out of the repository or nowhere. */
  badLinksIn(folder: string): string[] {
    return [...this.badLinks].filter((path) => isBelow(path, folder));
  }

  /** @throws KubedeltaError for a path that is no file of the repository. */
  bytes(path: string): Buffer {
    if (!this.isFile(this.locate(path))) throw new KubedeltaError(`the repository has no file ${path}`);
    return readFileSync(join(this.holderOf(path).root, path));
  }

  /** The tree in whose `root` a file is. */
  holderOf(path: string): RepoTree {
    return this.lenders.get(path) ?? this;
  }

  text(path: string): string {
    return this.lenders.get(path)?.text(path) ?? cached(this.texts, path, () => decodeText(this.bytes(path)));
  }

  /** Changes with the names and contents of these files, and with `more`. A path that is no file counts as such. */
  digest(paths: Iterable<string>, more = ""): string {
    const parts = [...new Set(paths)].sort().map((path) => `${path}\0${this.digestOfFile(path)}\0`);
    return sha256(parts.join("") + more);
  }

  private digestOfFile(path: string): string {
    if (!this.isFile(path)) return "";
    const hash = (): string => createHash("sha256").update(this.bytes(path)).digest("hex");
    return this.lenders.get(path)?.digestOfFile(path) ?? cached(this.digests, path, hash);
  }

  /** Where a path leads, through its links. Undefined for out of the repository, or nowhere. */
  targetOf(path: string): string | undefined {
    try {
      const inner = relative(this.root, realpathSync.native(join(this.root, path))).split(sep);
      const isOutside = inner[0] === ".." || inner.includes(".git") || isAbsolute(inner.join(sep));
      return isOutside ? undefined : inner.join("/") || ".";
    } catch {
      return undefined;
    }
  }

  private firstBelow(folder: string): number {
    let low = 0;
    let high = this.files.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.files[middle] as string) < `${folder}/`) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function isBelow(path: string, folder: string): boolean {
  return folder === "." || path.startsWith(`${folder}/`);
}
