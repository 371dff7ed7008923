import { existsSync, readdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { groupBy } from "../../object/collections.js";
import { KUSTOMIZATION_FILES } from "./build.js";
import { isWithin, type Kustomization, readKustomization } from "./kustomization.js";

/** Every kustomization under one folder, by the files that it uses. */
export interface Overlays {
  readonly unreadable: readonly Kustomization[];
  /** Those that name a file as something other than a resource. */
  readers(file: string): Kustomization[];
  /** Those that act on a file's objects: the ones that include it, directly or not, and their components. */
  builders(file: string): Kustomization[];
}

const NOT_SEARCHED = new Set([".git", "node_modules"]);
/** From `base/` to `overlays/`, or from `apps/web/base/` to `apps/`. */
const LEVELS_WITHOUT_GIT = 2;

/** The folder and each one above it, up to but not including a home, temporary or root folder. */
export function projectFolders(folder: string): string[] {
  const folders = [folder];
  if (isShared(folder)) return folders;
  for (let parent = dirname(folder); !isShared(parent); parent = dirname(parent)) folders.push(parent);
  return folders;
}

/** Where the kustomizations that use a folder's files may be: its git repository, or else the folders nearby. */
export function searchRoot(folder: string): string {
  const folders = projectFolders(folder);
  const repository = folders.find((candidate) => existsSync(join(candidate, ".git")));
  const nearby = folders.filter(
    (candidate, level) => level <= LEVELS_WITHOUT_GIT || isWithin(process.cwd(), candidate),
  );
  return repository ?? nearby.at(-1) ?? folder;
}

export function overlaysUnder(root: string): Overlays {
  const all = kustomizationFiles(root, !isShared(root)).map((file) => readKustomization(file, root));
  const byFolder = groupBy(all, ({ file }) => dirname(file));
  const readers = indexBy(all, ({ inputs }) => [...inputs.keys()]);
  const includers = indexBy(all, ({ resources, components }) => [...resources, ...components]);
  return {
    unreadable: all.filter(({ isReadable }) => !isReadable),
    readers,
    builders(file) {
      const including = reachable(includers(file), (one) => includers(dirname(one.file)));
      return reachable(including, ({ components }) => components.flatMap((folder) => byFolder.get(folder) ?? []));
    },
  };
}

/** Such a folder holds unrelated projects, and far too many to search. */
function isShared(folder: string): boolean {
  return folder === dirname(folder) || folder === homedir() || folder === tmpdir();
}

function kustomizationFiles(folder: string, recursive: boolean): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return KUSTOMIZATION_FILES.includes(entry.name) ? [path] : [];
      return recursive && !NOT_SEARCHED.has(entry.name) ? kustomizationFiles(path, true) : [];
    });
  } catch {
    // Kustomize could not build from a folder that this user cannot list either.
    return [];
  }
}

function indexBy<T>(items: readonly T[], pathsOf: (item: T) => string[]): (path: string) => T[] {
  const pairs = items.flatMap((item) => pathsOf(item).map((path) => ({ path, item })));
  const byPath = groupBy(pairs, ({ path }) => path);
  return (path) => byPath.get(path)?.map(({ item }) => item) ?? [];
}

function reachable<T>(start: readonly T[], next: (item: T) => readonly T[]): T[] {
  const found = new Set(start);
  // A set's iterator reaches what is added on the way.
  for (const item of found) for (const other of next(item)) found.add(other);
  return [...found];
}
