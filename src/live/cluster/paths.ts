import type { ApiResource } from "../../object/live-source.js";

export function groupVersionPath(apiVersion: string): string {
  return `${apiVersion.includes("/") ? "/apis" : "/api"}/${apiVersion}`;
}

/** Only these go into a path: a manifest's `apiVersion` must not be able to name some other endpoint. */
export function isGroupVersion(apiVersion: string): boolean {
  return /^(?:[a-z0-9][a-z0-9.-]*\/)?[a-z0-9][a-z0-9-]*$/i.test(apiVersion);
}

export function collectionPath({ apiVersion, plural }: ApiResource, namespace: string | undefined): string {
  const scope = namespace === undefined ? "" : `/namespaces/${encodeURIComponent(namespace)}`;
  return `${groupVersionPath(apiVersion)}${scope}/${encodeURIComponent(plural)}`;
}

/** No object has any other name. The server decodes `%2F`, so asking for `web/log` would reach a subresource. */
export function isPathSegment(name: string): boolean {
  return !/^\.{0,2}$|[/%]|\p{Surrogate}/u.test(name);
}
