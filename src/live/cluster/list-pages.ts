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
  const { apiVersion, kind } = resource;
  const seen = new Set<string>();
  const isNew = (object: JsonObject): boolean => seen.size < seen.add(objectKey(refOf(object))).size;
  let limit = Math.min(
    (query.metadataOnly ? undefined : FIRST_PAGE.get(kindKey(resource))) ?? MAX_PAGE_OBJECTS,
    query.firstPageAtMost ?? Infinity,
  );
  let token = "";
  for (let restarts = 0; ; ) {
    let answer: Answer;
    try {
      answer = await client.get(
        `${collectionPath(resource, query.namespace)}?${parameters(query, limit, token)}`,
        query.metadataOnly ? METADATA_ONLY : undefined,
      );
    } catch (error) {
      if (!token || !failedWith(error, 410) || ++restarts > MAX_RESTARTS) throw error;
      token = "";
      continue;
    }
    const { body, bytes } = answer;
    const next = digString(body, "metadata", "continue") ?? "";
    if (dig(body, "items") === undefined) throw new RequestFailure("the answer is not a list");
    if (next && next === token) throw new RequestFailure("the server repeats a page of the list");
    token = next;
    const items = digList(body, "items").filter(isObject);
    const count = dig(body, "metadata", "remainingItemCount");
    // The items of a built-in list come without their apiVersion and kind.
    const objects = items
      .map((item) => (query.metadataOnly ? { ...item, apiVersion, kind } : { apiVersion, kind, ...item }))
      .filter(isNew);
    const resourceVersion = digString(body, "metadata", "resourceVersion") ?? "";
    yield {
      objects,
      resourceVersion,
      remaining: !token ? 0 : typeof count === "number" && count > 0 ? count : undefined,
    };
    if (!token) return;
    if (items.length > 0) limit = Math.min(Math.ceil((PAGE_BYTES * items.length) / bytes), MAX_PAGE_OBJECTS);
  }
}

function parameters({ name }: ListQuery, limit: number, token: string): URLSearchParams {
  const query = new URLSearchParams({ limit: String(limit) });
  if (name !== undefined) query.set("fieldSelector", `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`);
  if (token) query.set("continue", token);
  return query;
}
