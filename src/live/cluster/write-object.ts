import type { ObjectName } from "../../object/identity.js";
import type { Json, JsonObject } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import type { ApiResource } from "../../object/live-source.js";
import type { ApiClient } from "./api-client.js";
import { collectionPath, isPathSegment } from "./paths.js";
import { RequestFailure } from "./request-failure.js";

export interface WriteCall {
  /** A POST goes to the collection. */
  readonly method: "POST" | "PUT" | "PATCH" | "DELETE";
  readonly subresource?: "status";
  readonly contentType?: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly body: Json;
}

export async function writeObject(
  client: ApiClient,
  resource: ApiResource,
  { namespace, name }: ObjectName,
  call: WriteCall,
): Promise<JsonObject> {
  const { method, subresource, contentType = "application/json", query, body } = call;
  if (![name, namespace ?? "-"].every(isPathSegment)) throw new RequestFailure("no object can have this name");
  const collection = collectionPath(resource, resource.namespaced ? namespace : undefined);
  const object = `${collection}/${encodeURIComponent(name)}`;
  const target = subresource ? `${object}/${subresource}` : object;
  const path = method === "POST" ? collection : target;
  const answer = await client.send(`${path}?${new URLSearchParams(query)}`, {
    method,
    contentType,
    body: stringifyJson(body),
  });
  return answer.body;
}
