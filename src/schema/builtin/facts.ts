// Loads the generated facts for each release, and compares releases.

import { type Edit, withEdits } from "../../object/edit.js";
import type { Json } from "../../object/json.js";
import { memoized } from "../../object/memoized.js";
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

/** False for a server that does not say, which is taken to be of the latest release. */
export function isBefore(release: string, serverVersion: string | undefined): boolean {
  return serverVersion !== undefined && rank(serverVersion) < rank(release);
}

export function isAfter(release: string, serverVersion: string | undefined): boolean {
  return serverVersion !== undefined && rank(serverVersion) > rank(release);
}

/** NaN for a text that names no release. */
function rank(version: string): number {
  const match = /(\d+)\.(\d+)/.exec(version);
  return Number(match?.[1]) * 1000 + Number(match?.[2]);
}

/** Gives a table as it was in a release. It is the latest table for a release that `edits` lacks. */
export function byRelease<T>(latest: T, edits: object): (release: string | undefined) => T {
  const editsOf = new Map<string | undefined, readonly Edit[]>(Object.entries(edits));
  return memoized((release) => withEdits(latest as Json, editsOf.get(release) ?? []) as T);
}

export const factsOfRelease: (release: string | undefined) => FactsTable = byRelease(FACTS, earlier);
