import { CRD_KIND, kindKey, objectKey, refOf } from "../../object/identity.js";
import { dig, digList, digString, isObject, type JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";
import type { Answer, ApiClient } from "./api-client.js";
import { collectionPath } from "./paths.js";
import { failedWith, RequestFailure } from "./request-failure.js";

export interface Page {
  readonly objects: readonly JsonObject[];
  /** How many objects follow: 0 after the last page, and undefined where the server does not say. */
  readonly remaining: number | undefined;
  /** A watch from that of the first page misses nothing. */
  readonly resourceVersion: string;
}

export interface ListQuery {
  readonly namespace?: string | undefined;
  /** Lists only the object of this name. */
  readonly name?: string;
  /** Keeps the first page small, for a caller that may not want a second. */
  readonly firstPageAtMost?: number;
  /** For a caller that takes more at once than kubectl does. A page is bounded in bytes too. */
  readonly laterPagesAtMost?: number;
  readonly metadataOnly?: boolean | undefined;
}

const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const MAX_RESTARTS = 3;
const MAX_PAGE_OBJECTS = 500;
const PAGE_BYTES = 8 << 20;
/** Objects of these kinds can reach a megabyte each, so their first page is cautious. */
const FIRST_PAGE = new Map([
  [kindKey(CRD_KIND), 20],
  ["Secret", 50],
  ["ConfigMap", 50],
]);

/** Yields each object once, even when an expired continue token makes the list start again. */
export async function* listPages(client: ApiClient, resource: ApiResource, query: ListQuery): AsyncGenerator<Page> {
  const path = collectionPath(resource, query.namespace);
  const accept = query.metadataOnly ? METADATA_ONLY : undefined;
  const isNew = firstSightings();
  let limit = firstPageLimit(resource, query);
  let token = "";
  let restarts = 0;
  for (;;) {
    let answer: Answer;
    try {
      answer = await client.get(`${path}?${parameters(query, limit, token)}`, accept);
    } catch (error) {
      const hasExpired = token !== "" && failedWith(error, 410);
      if (!hasExpired || restarts === MAX_RESTARTS) throw error;
      restarts++;
      token = "";
      continue;
    }
    const { items, next, ...position } = readPage(answer.body, token);
    const objects = items.map((item) => withType(item, resource, query)).filter(isNew);
    yield { objects, ...position };
    if (!next) return;
    token = next;
    limit = limitAfter(items.length, answer.bytes, query) ?? limit;
  }
}

/** Gives a test that each object passes only the first time. */
function firstSightings(): (object: JsonObject) => boolean {
  const seen = new Set<string>();
  return (object) => {
    const key = objectKey(refOf(object));
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  };
}

function firstPageLimit(resource: ApiResource, { metadataOnly, firstPageAtMost = Infinity }: ListQuery): number {
  const cautious = metadataOnly ? undefined : FIRST_PAGE.get(kindKey(resource));
  return Math.min(cautious ?? MAX_PAGE_OBJECTS, firstPageAtMost);
}

/** As many objects as fill a page, going by the size of the last ones. */
function limitAfter(
  objects: number,
  bytes: number,
  { laterPagesAtMost = MAX_PAGE_OBJECTS }: ListQuery,
): number | undefined {
  if (objects === 0) return undefined;
  return Math.min(Math.ceil((PAGE_BYTES * objects) / bytes), laterPagesAtMost);
}

/** `token` is the continue token that asked for this page, and `next` the one for the page after it. */
function readPage(list: JsonObject, token: string): Omit<Page, "objects"> & { items: JsonObject[]; next: string } {
  if (dig(list, "items") === undefined) throw new RequestFailure("the answer is not a list");
  const next = digString(list, "metadata", "continue") ?? "";
  if (next && next === token) throw new RequestFailure("the server repeats a page of the list");
  return {
    items: digList(list, "items").filter(isObject),
    next,
    resourceVersion: digString(list, "metadata", "resourceVersion") ?? "",
    remaining: next ? remainingItemCount(list) : 0,
  };
}

function remainingItemCount(list: JsonObject): number | undefined {
  const count = dig(list, "metadata", "remainingItemCount");
  return typeof count === "number" && count > 0 ? count : undefined;
}

/** The items of a built-in list have no apiVersion and kind, and metadata alone has those of PartialObjectMetadata. */
function withType(item: JsonObject, { apiVersion, kind }: ApiResource, { metadataOnly }: ListQuery): JsonObject {
  return metadataOnly ? { ...item, apiVersion, kind } : { apiVersion, kind, ...item };
}

function parameters({ name }: ListQuery, limit: number, token: string): URLSearchParams {
  const query = new URLSearchParams({ limit: String(limit) });
  if (name !== undefined) query.set("fieldSelector", `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`);
  if (token) query.set("continue", token);
  return query;
}
