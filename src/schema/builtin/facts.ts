import { type Edit, withEdits } from "../../object/edit.js";
import type { Json } from "../../object/json.js";
import earlier from "./earlier.generated.json" with { type: "json" };
import generated from "./facts.generated.json" with { type: "json" };
import type { FactsTable } from "./table.js";

/** Written by `npm run facts`, for the latest release. */
export const FACTS = generated as unknown as FactsTable;

/** The releases that there are facts about, the oldest first. */
export const RELEASES: readonly string[] = [...Object.keys(earlier), FACTS.kubernetes];

/** `1.33` for `v1.33.4-eks-1`. */
export function releaseOf(serverVersion: string | undefined): string | undefined {
  return /\d+\.\d+/.exec(serverVersion ?? "")?.[0];
}

/** Gives a table as it was in a release. It is the latest table for a release that `edits` lacks. */
export function byRelease<T>(latest: T, edits: object): (release: string | undefined) => T {
  const editsOf = new Map<string | undefined, readonly Edit[]>(Object.entries(edits));
  const tables = new Map<string | undefined, T>();
  return (release) => {
    if (!tables.has(release)) tables.set(release, withEdits(latest as Json, editsOf.get(release) ?? []) as T);
    return tables.get(release) as T;
  };
}

export const factsOfRelease: (release: string | undefined) => FactsTable = byRelease(FACTS, earlier);
