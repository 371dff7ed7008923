import { readdirSync } from "node:fs";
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
    const unread = recursive ? [] : subdirectoriesWithManifests(path.replace(/^file:\/\//, ""));
    omissions.push(...unread.map((folder) => `${folder} holds manifests, which only -R reads`));
  }
  return omissions;
}

function subdirectoriesWithManifests(path: string): string[] {
  return entriesOf(path)
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
    .map(({ name }) => join(path, name))
    .filter(holdsManifest);
}

function holdsManifest(folder: string): boolean {
  const entries = entriesOf(folder);
  if (entries.some(({ name }) => MANIFEST_FILE.test(name))) return true;
  return entries.some((entry) => entry.isDirectory() && holdsManifest(join(folder, entry.name)));
}

/** None for what is no readable directory. */
function entriesOf(path: string): { readonly name: string; isDirectory(): boolean }[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch {
    return [];
  }
}
