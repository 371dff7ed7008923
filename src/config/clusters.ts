import { dirname, isAbsolute, join } from "node:path";
import { readConfigFile } from "./config-file.js";
import { type ClusterEntry, clustersSchema, repositoriesSchema } from "./schema.js";

export interface MappedRepository {
  readonly url: string;
  readonly path: string;
}

/** The `clusters` of kubedelta.yaml. Its paths start at `folder`, or else beside the file. */
export function configuredClusters(path: string | undefined, folder?: string): ClusterEntry[] {
  const file = readConfigFile(path);
  if (!file) return [];
  const names = new Set<string>();
  const entries = file.parse(["clusters"], clustersSchema()) ?? [];
  return entries.map((entry, index) => {
    const at = ["clusters", index];
    if (names.has(entry.name)) throw file.error(at, `another cluster is named ${entry.name} too`);
    if (entry.context && entry.snapshot) throw file.error(at, "give a context or a snapshot, not both");
    names.add(entry.name);
    return { ...entry, snapshot: entry.snapshot && from(folder ?? dirname(file.name), entry.snapshot) };
  });
}

/** The `repositories` of kubedelta.yaml: the local clone of each URL. */
export function configuredRepositories(path: string | undefined, folder?: string): MappedRepository[] {
  const file = readConfigFile(path);
  const entries = file?.parse(["repositories"], repositoriesSchema()) ?? [];
  return entries.map(({ url, path: clone }) => ({ url, path: from(folder ?? dirname(file?.name ?? ""), clone) }));
}

function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}
