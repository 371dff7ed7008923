import type { KindRef } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import type { ResourceType, Schema } from "../schema.js";
import { buildType, schemaBuilder } from "./build.js";
import { FACTS } from "./facts.js";
import { kindOfKey, OBJECT_META, rowOf } from "./table.js";

/** The Kubernetes release that the facts were taken from, such as `1.34`. */
export const FACTS_VERSION: string = FACTS.kubernetes;

const build = schemaBuilder((name) => rowOf(FACTS.types, name));
const types = new Map<string, ResourceType>();
let objectMeta: Schema | undefined;

/** Undefined for a kind or version that a default server does not store. */
export function builtinResource({ apiVersion, kind }: KindRef): ApiResource | undefined {
  const row = rowOf(FACTS.kinds, `${apiVersion}/${kind}`);
  return row && { apiVersion, kind, plural: row.plural, namespaced: row.namespaced };
}

/** Built on first use; every later call returns the same object. */
export function builtinType(kind: KindRef): ResourceType | undefined {
  const key = `${kind.apiVersion}/${kind.kind}`;
  const row = rowOf(FACTS.kinds, key);
  if (row && !types.has(key)) types.set(key, buildType(kind, row, build));
  return types.get(key);
}

/** Every kind and version in the table. */
export function builtinKinds(): KindRef[] {
  return Object.keys(FACTS.kinds).map(kindOfKey);
}

export function objectMetaSchema(): Schema {
  objectMeta ??= build({ ref: OBJECT_META, default: {} });
  return objectMeta;
}
