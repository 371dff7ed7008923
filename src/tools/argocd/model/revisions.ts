// Which revision of an Application is compared and which is synced, from what `SyncAppState` and the controller record.
import {
  dig,
  digList,
  digString,
  entriesOf,
  isEmptyContainer,
  isList,
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
} from "../../../object/json.js";

/** All that decides which manifests Argo CD renders: each source of an Application, and its resolved revision. */
export interface Revision {
  readonly isMultiSource: boolean;
  readonly sources: readonly Json[];
  /** A commit or a chart's version, for each source. */
  readonly ids: readonly string[];
}

/** What the statuses in `status.resources` are about. Undefined until Argo CD has compared the present spec. */
export function comparedRevision(application: JsonObject): Revision | undefined {
  const { spec } = application;
  const sync = dig(application, "status", "sync");
  const comparedTo = dig(sync, "comparedTo");
  const revision = revisionOf(comparedTo, sync);
  if (!revision || dig(sync, "status") === "Unknown") return undefined;
  // With a hydrator, the spec has no source of its own.
  const isHydrated = dig(spec, "sourceHydrator") !== undefined;
  const hasSameSources = isHydrated || sameButForZeroes(sourcesOf(spec), revision.sources);
  const hasSameNamespace = sameButForZeroes(
    dig(spec, "destination", "namespace"),
    dig(comparedTo, "destination", "namespace"),
  );
  return hasSameSources && hasSameNamespace ? revision : undefined;
}

/**
 * The revision that is deployed. The history holds only whole syncs that succeeded, so after a failed or partial sync
 * of another revision, or one of local manifests, there is no such revision.
 */
export function syncedRevision(application: JsonObject): Revision | undefined {
  const entry = digList(application, "status", "history").at(-1);
  const synced = revisionOf(entry, entry);
  const { sync, result } = lastOperation(application);
  if (!synced || !result) return synced;
  if (digList(sync, "manifests").length > 0) return undefined;
  return sameRevision(synced, revisionOf(result, result)) ? synced : undefined;
}

/** The objects of the synced revision, where the last operation went through all of them. */
export function syncedResources(application: JsonObject): readonly Json[] | undefined {
  const { sync, result } = lastOperation(application);
  const succeeded = dig(application, "status", "operationState", "phase") === "Succeeded";
  const isSelective =
    digList(sync, "resources").length > 0 || digList(sync, "syncOptions").includes("ApplyOutOfSyncOnly=true");
  return result && succeeded && !isSelective ? digList(result, "resources") : undefined;
}

function lastOperation(application: JsonObject): { sync: Json | undefined; result: Json | undefined } {
  const state = dig(application, "status", "operationState");
  const sync = dig(state, "operation", "sync");
  return { sync, result: dig(sync, "dryRun") === true ? undefined : dig(state, "syncResult") };
}

export function sameRevision(a: Revision, b: Revision | undefined): boolean {
  return b !== undefined && jsonEqual(a.ids, b.ids) && sameButForZeroes(a.sources, b.sources);
}

/** The fields of a `SyncOperation` that hold it to this revision, wherever the branch and the spec move meanwhile. */
export function pinnedTo({ isMultiSource, sources, ids }: Revision): JsonObject {
  return isMultiSource ? { sources, revisions: ids } : { source: sources[0] ?? null, revision: ids[0] ?? null };
}

export function describeRevision({ ids }: Revision): string {
  return ids.map((id) => (/^[0-9a-f]{40,}$/.test(id) ? id.slice(0, 7) : id)).join(" and ");
}

function revisionOf(withSources: Json | undefined, withIds: Json | undefined): Revision | undefined {
  const isMultiSource = digList(withSources, "sources").length > 0;
  const sources = sourcesOf(withSources);
  const ids = isMultiSource ? digList(withIds, "revisions").map(String) : [digString(withIds, "revision") ?? ""];
  // Argo CD would take a blank revision for the head of the branch.
  return ids.length === sources.length && !ids.includes("") ? { isMultiSource, sources, ids } : undefined;
}

function sourcesOf(holder: Json | undefined): readonly Json[] {
  const several = digList(holder, "sources");
  const single = dig(holder, "source");
  if (several.length > 0) return several;
  return single ? [single] : [];
}

/** Go drops some empty fields and adds others, when it copies a source from the spec to the status. */
function sameButForZeroes(a: Json | undefined, b: Json | undefined): boolean {
  return jsonEqual(withoutZeroes(a ?? ""), withoutZeroes(b ?? ""));
}

function withoutZeroes(value: Json): Json {
  if (isList(value)) return value.map(withoutZeroes);
  if (!isObject(value)) return value;
  const fields = entriesOf(value).map(([key, field]) => [key, withoutZeroes(field)] as const);
  return Object.fromEntries(fields.filter(([, field]) => field && !isEmptyContainer(field)));
}
