// Looks up built-in kinds in the generated facts.

import type { KindRef } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import { memoized } from "../../object/memoized.js";
import type { ResourceType, Schema } from "../schema.js";
import { buildType, schemaBuilder } from "./build.js";
import { FACTS, factsOfRelease, RELEASES, releaseOf } from "./facts.js";
import { kindOfKey, OBJECT_META, rowOf } from "./table.js";

/** The latest Kubernetes release that there are facts about, such as `1.34`. */
export const FACTS_VERSION: string = FACTS.kubernetes;

const builderOf = memoized((release: string) => schemaBuilder((name) => rowOf(factsOfRelease(release).types, name)));
const types = new Map<string, ResourceType>();
let objectMeta: Schema | undefined;

/** Undefined for a kind or version that a default server does not store. */
export function builtinResource({ apiVersion, kind }: KindRef): ApiResource | undefined {
  const row = rowOf(FACTS.kinds, `${apiVersion}/${kind}`);
  return row && { apiVersion, kind, plural: row.plural, namespaced: row.namespaced };
}

/** True for a server that is known to be of a release that there are no facts about. */
export function differsFromFacts(serverVersion: string | undefined): boolean {
  const release = releaseOf(serverVersion);
  return release !== undefined && !RELEASES.includes(release);
}

/** As the server's release has it, or else the latest. Built on first use; every later call returns the same object. */
export function builtinType(kind: KindRef, serverVersion?: string): ResourceType | undefined {
  const { kinds, kubernetes: release } = factsOfRelease(releaseOf(serverVersion));
  const row = rowOf(kinds, `${kind.apiVersion}/${kind.kind}`);
  const key = `${release} ${kind.apiVersion}/${kind.kind}`;
  if (row && !types.has(key)) types.set(key, { ...buildType(kind, row, builderOf(release)), release });
  return types.get(key);
}

/** Every kind and version in the table. */
export function builtinKinds(): KindRef[] {
  return Object.keys(FACTS.kinds).map(kindOfKey);
}

export function objectMetaSchema(): Schema {
  objectMeta ??= builderOf(FACTS_VERSION)({ ref: OBJECT_META, default: {} });
  return objectMeta;
}
