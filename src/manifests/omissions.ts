import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Manifest } from "../object/manifest.js";
import { MANIFEST_FILE } from "./files.js";
import { filesOf, STDIN } from "./read.js";

/** The files under these paths that gave no object, and the subdirectories whose manifests were not read. */
export async function omissionsOf(
  paths: readonly string[],
  recursive: boolean,
  manifests: readonly Manifest[],
): Promise<string[]> {
  const used = new Set(manifests.map(({ location }) => location?.file));
  const omissions: string[] = [];
  for (const path of paths) {
    const files = path === "-" ? [{ name: STDIN }] : await filesOf(path, recursive);
    const empty = files.filter(({ name }) => !used.has(name));
    omissions.push(...empty.map(({ name }) => `${name} holds no object`));
    omissions.push(...unreadSubdirectories(path.replace(/^file:\/\//, ""), recursive));
  }
  return omissions;
}

function unreadSubdirectories(folder: string, recursive: boolean): string[] {
  const visible = entriesOf(folder).filter(({ name }) => !name.startsWith("."));
  return visible.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink())
      return holdsManifest(path) ? `${path} holds manifests, but is a link, which not even -R follows` : [];
    if (!entry.isDirectory()) return [];
    if (recursive) return unreadSubdirectories(path, recursive);
    return holdsManifest(path) ? `${path} holds manifests, which only -R reads` : [];
  });
}

function holdsManifest(folder: string): boolean {
  const entries = entriesOf(folder);
  if (entries.some(({ name }) => MANIFEST_FILE.test(name))) return true;
  return entries.some((entry) => entry.isDirectory() && holdsManifest(join(folder, entry.name)));
}

/** None for what is no readable directory. */
function entriesOf(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch {
    return [];
  }
}
