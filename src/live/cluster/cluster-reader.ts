import type { ObjectName } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import {
  type ApiResource,
  collectPages,
  found,
  type LiveSource,
  type Lookup,
  unreadable,
} from "../../object/live-source.js";
import type { ApiClient } from "./api-client.js";
import { listPages } from "./list-pages.js";
import { isPathSegment } from "./paths.js";
import { whyUnread } from "./read-failure.js";
import { readObjects, type SharedLists } from "./read-objects.js";

/** Asks the server each time. */
export interface ClusterReader extends Pick<LiveSource, "list" | "stream"> {
  get(resource: ApiResource, names: readonly ObjectName[], lists?: SharedLists): Promise<Lookup<JsonObject>[]>;
}

export function createReader(client: ApiClient, onRead: (objects: number) => void): ClusterReader {
  const stream: ClusterReader["stream"] = async (resource, anyNamespace, onPage, { metadataOnly } = {}) => {
    const namespace = resource.namespaced ? anyNamespace : undefined;
    if (namespace !== undefined && !isPathSegment(namespace)) return found(0);
    const pages = listPages(client, resource, { namespace, metadataOnly });
    for (let total = 0; ; ) {
      const page = await pages.next().catch((error) => whyUnread(error, "list", resource, namespace));
      if (typeof page === "string") return unreadable(page);
      if (page.done) return found(total);
      await onPage(page.value.objects);
      total += page.value.objects.length;
      onRead(page.value.objects.length);
    }
  };

  return {
    stream,
    get: (resource, names, lists) => readObjects(client, resource, names, { ...lists, onAnswer: () => onRead(1) }),
    list: (resource, namespace) => collectPages((onPage) => stream(resource, namespace, onPage)),
  };
}
