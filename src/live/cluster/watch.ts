import { dig, digObject, digString, type Json, type JsonObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import type { ApiResource } from "../../object/live-source.js";
import type { ApiClient } from "./api-client.js";
import { collectionPath } from "./paths.js";
import { httpFailure, networkFailure, RequestFailure } from "./request-failure.js";

export interface WatchRequest {
  readonly resource: ApiResource;
  readonly namespace: string | undefined;
  readonly metadataOnly: boolean;
  readonly resourceVersion: string;
  /** The server is asked to end the watch after this long. A connection that stays silent much longer is dead. */
  readonly seconds: number;
  readonly signal: AbortSignal;
  onOpen(): void;
  onEvent(object: JsonObject, deleted: boolean): void;
}

const METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const EVENT_TYPES = new Set(["ADDED", "MODIFIED", "DELETED", "BOOKMARK"]);
const SILENCE_FACTOR = 1.25;

/**
 * One watch request, until the server ends it. Gives the resourceVersion from which to go on.
 * @throws RequestFailure, with the code 410 when the server no longer has the changes since `resourceVersion`.
 */
export async function watchOnce(client: ApiClient, request: WatchRequest): Promise<string> {
  const { resource, namespace, metadataOnly, seconds, signal } = request;
  const { apiVersion, kind } = resource;
  let { resourceVersion } = request;
  signal.throwIfAborted();
  const query = new URLSearchParams({
    watch: "true",
    allowWatchBookmarks: "true",
    resourceVersion,
    timeoutSeconds: String(seconds),
  });
  const accept = metadataOnly ? METADATA_ONLY : undefined;
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const silence = setTimeout(end, seconds * SILENCE_FACTOR * 1000);
  signal.addEventListener("abort", end);
  try {
    const path = `${collectionPath(resource, namespace)}?${query}`;
    const chunks = await client.open(path, accept, ending.signal);
    request.onOpen();
    for await (const lines of wholeLines(chunks)) {
      silence.refresh();
      for (const line of lines) {
        const { type, object } = eventIn(line);
        resourceVersion = digString(object, "metadata", "resourceVersion") ?? resourceVersion;
        if (type !== "BOOKMARK") request.onEvent({ ...object, apiVersion, kind }, type === "DELETED");
      }
    }
    return resourceVersion;
  } catch (error) {
    if (ending.signal.aborted) throw new RequestFailure("the connection went silent");
    throw error instanceof RequestFailure ? error : networkFailure(error);
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", end);
  }
}

/** For each chunk, the lines that it completes, less the blank ones. */
async function* wholeLines(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = "";
  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield lines.filter((line) => line.trim() !== "");
  }
  if (rest.trim() !== "") throw new RequestFailure("the answer was cut off");
}

function eventIn(line: string): { type: string; object: JsonObject } {
  let event: Json | undefined;
  try {
    event = parseJson(line);
  } catch {
    // The parser's message would quote the line, which may be a Secret.
  }
  const type = digString(event, "type") ?? "";
  const object = digObject(event, "object");
  if (type === "ERROR") throw httpFailure(Number(dig(object, "code")) || 500, object);
  if (!object || !EVENT_TYPES.has(type)) throw new RequestFailure("the answer is not a stream of events");
  return { type, object };
}
