// Looks up built-in kinds in the generated facts.

import type { KindRef } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import { memoized } from "../../object/memoized.js";
import type { ResourceType, Schema } from "../schema.js";
import { buildType, schemaBuilder } from "./build.js";
import { FACTS, factsOfRelease, factsReleaseOf, isSince, LATER_KINDS, RELEASES, releaseOf } from "./facts.js";
import { introducedIn, whyUnserved } from "./served.js";
import { kindOfKey, OBJECT_META, rowOf } from "./table.js";

/** The Kubernetes release that is taken when none is known, such as `1.34`. */
export const FACTS_VERSION: string = FACTS.kubernetes;

const builderOf = memoized((release: string) => schemaBuilder((name) => rowOf(factsOfRelease(release).types, name)));
const types = new Map<string, ResourceType>();
let objectMeta: Schema | undefined;

/** The first release whose facts were read from its source, and not held against a server. */
const FIRST_READ_RELEASE = "1.37";

/** Undefined for a kind or version that no default server stores. One that is defined may be newer than a cluster. */
export function builtinResource({ apiVersion, kind }: KindRef): ApiResource | undefined {
  const key = `${apiVersion}/${kind}`;
  const row = rowOf(FACTS.kinds, key) ?? rowOf(LATER_KINDS, key);
  return row && { apiVersion, kind, plural: row.plural, namespaced: row.namespaced };
}

/** True for a server that is known to be of a release that there are no facts about. */
export function isUnmodelled(serverVersion: string | undefined): boolean {
  const release = releaseOf(serverVersion);
  return release !== undefined && !RELEASES.includes(release);
}

/** True for a server that may have fields which the facts lack, so that its own OpenAPI comes first. */
export function differsFromFacts(serverVersion: string | undefined): boolean {
  return isUnmodelled(serverVersion) || isSince(FIRST_READ_RELEASE, serverVersion);
}

/**
 * As the server's release has it, or else the first release that has the kind. Built on first use; every later call
 * returns the same object.
 */
export function builtinType(kind: KindRef, serverVersion?: string): ResourceType | undefined {
  const name = `${kind.apiVersion}/${kind.kind}`;
  const own = factsReleaseOf(serverVersion);
  const release = rowOf(factsOfRelease(own).kinds, name) ? own : (introducedIn(kind) ?? own);
  const row = rowOf(factsOfRelease(release).kinds, name);
  const key = `${release} ${name}`;
  if (row && !types.has(key)) types.set(key, { ...buildType(kind, row, builderOf(release)), release });
  return types.get(key);
}

/** Every kind and version in the generated table. */
export function builtinKinds(): KindRef[] {
  return Object.keys(FACTS.kinds).map(kindOfKey);
}

/** Every kind and version that a default server of this release stores. */
export function builtinKindsOf(serverVersion: string = FACTS_VERSION): KindRef[] {
  const all = [...Object.keys(FACTS.kinds), ...Object.keys(LATER_KINDS)].map(kindOfKey);
  return all.filter((kind) => whyUnserved(kind, serverVersion) === undefined);
}

export function objectMetaSchema(): Schema {
  objectMeta ??= builderOf(FACTS_VERSION)({ ref: OBJECT_META, default: {} });
  return objectMeta;
}
