import { dirname, isAbsolute, join } from "node:path";
import { readConfigFile } from "./config-file.js";
import { type ClusterEntry, clustersSchema, repositoriesSchema } from "./schema.js";

/** The `clusters` of kubedelta.yaml. A snapshot's path starts at the working directory. */
export function configuredClusters(path: string | undefined): ClusterEntry[] {
  const file = readConfigFile(path);
  if (!file) return [];
  const names = new Set<string>();
  const entries = file.parse(["clusters"], clustersSchema()) ?? [];
  return entries.map((entry, index) => {
    const at = ["clusters", index];
    if (names.has(entry.name)) throw file.error(at, `another cluster is named ${entry.name} too`);
    if (entry.context && entry.snapshot) throw file.error(at, "give a context or a snapshot, not both");
    names.add(entry.name);
    return { ...entry, snapshot: entry.snapshot && beside(file.name, entry.snapshot) };
  });
}

/** The `repositories` of kubedelta.yaml: the local clone of each URL. */
export function configuredRepositories(path: string | undefined): { url: string; path: string }[] {
  const file = readConfigFile(path);
  const entries = file?.parse(["repositories"], repositoriesSchema()) ?? [];
  return entries.map(({ url, path: clone }) => ({ url, path: beside(file?.name ?? "", clone) }));
}

function beside(file: string, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}
