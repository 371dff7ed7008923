// Loads the generated facts for each release, and compares releases.

import { type Edit, withEdits } from "../../object/edit.js";
import type { Json } from "../../object/json.js";
import { memoized } from "../../object/memoized.js";
import earlier from "./earlier.generated.json" with { type: "json" };
import generated from "./facts.generated.json" with { type: "json" };
import { LATER_FACTS } from "./later.js";
import type { FactsTable } from "./table.js";

/** Written by `npm run facts`, for the release that is taken when none is known. */
export const FACTS = generated as unknown as FactsTable;

/** The releases that there are facts about, the oldest first. */
export const RELEASES: readonly string[] = [...Object.keys(earlier), FACTS.kubernetes, ...Object.keys(LATER_FACTS)];

export const NEWEST_RELEASE = RELEASES.at(-1) as string;

/** 1.35.0 to 1.35.3, which had the gate MaxUnavailableStatefulSet on. The later patches have it off again. */
export const EARLY_1_35 = "1.35.0";

/** The release whose facts hold for a server: its own, the newest for one beyond them, or else the generated one. */
export function factsReleaseOf(serverVersion: string | undefined): string {
  if (/^v?1\.35\.[0-3](?!\d)/.test(serverVersion ?? "")) return EARLY_1_35;
  if (isAfter(NEWEST_RELEASE, serverVersion)) return NEWEST_RELEASE;
  const own = releaseOf(serverVersion);
  return RELEASES.find((release) => release === own) ?? FACTS.kubernetes;
}

/** `1.33` for `v1.33.4-eks-1`. */
export function releaseOf(serverVersion: string | undefined): string | undefined {
  return /\d+\.\d+/.exec(serverVersion ?? "")?.[0];
}

/** False for a server that does not say. For what came after the generated facts, ask `isSince`. */
export function isBefore(release: string, serverVersion: string | undefined): boolean {
  return serverVersion !== undefined && rank(serverVersion) < rank(release);
}

/** False for a server that does not say, which is taken to be of the generated facts' release. */
export function isSince(release: string, serverVersion: string | undefined): boolean {
  return serverVersion !== undefined && rank(serverVersion) >= rank(release);
}

export function isAfter(release: string, serverVersion: string | undefined): boolean {
  return serverVersion !== undefined && rank(serverVersion) > rank(release);
}

/** NaN for a text that names no release. */
const rank = memoized((version: string): number => {
  const match = /(\d+)\.(\d+)/.exec(version);
  return Number(match?.[1]) * 1000 + Number(match?.[2]);
});

/** A generated table as it was in an earlier release. It stays as it is for a release that `edits` lacks. */
export function withEarlierFacts<T>(table: T, edits: object, release: string | undefined): T {
  const editsOf = new Map<string | undefined, readonly Edit[]>(Object.entries(edits));
  return withEdits(table as Json, editsOf.get(release) ?? []) as T;
}

export const factsOfRelease: (release: string) => FactsTable = memoized((release) => {
  const later = Object.entries(LATER_FACTS).flatMap(([since, edits]) => (isSince(since, release) ? edits : []));
  return withEdits(withEarlierFacts(FACTS, earlier, release) as unknown as Json, later) as unknown as FactsTable;
});

/** The kinds that later releases add. Making the table of such a release would parse every row. */
export const LATER_KINDS = Object.fromEntries(
  Object.values(LATER_FACTS)
    .flat()
    .filter(({ at }) => at[0] === "kinds" && at.length === 2)
    .map(({ at, value }) => [at[1], value]),
) as FactsTable["kinds"];
