import { groupOf, type KindRef, versionOf } from "../object/identity.js";
import { dig, digList, digObject, entriesOf, isObject, type Json, type JsonObject } from "../object/json.js";
import type { ApiResource } from "../object/live-source.js";
import { schemaFromJson } from "./from-json-schema.js";
import type { ResourceType } from "./schema.js";

const KIND_EXTENSION = "x-kubernetes-group-version-kind";

/**
 * A custom kind as a group version's OpenAPI v3 document describes it, for users who may not read CRDs.
 * Undefined when the document lacks the kind, or when the kind is not a custom one.
 */
export function customTypeFromOpenApi(resource: ApiResource, document: JsonObject): ResourceType | undefined {
  const root = Object.values(digObject(document, "components", "schemas") ?? {}).find((schema) =>
    digList(schema, KIND_EXTENSION).some((entry) => names(entry, resource)),
  );
  const routes = entriesOf(digObject(document, "paths") ?? {}).filter(([, route]) =>
    names(dig(route, "patch", KIND_EXTENSION), resource),
  );
  const takesStrategicPatches = routes.some(([, route]) =>
    dig(route, "patch", "requestBody", "content", "application/strategic-merge-patch+json"),
  );
  if (!isObject(root) || takesStrategicPatches) return undefined;
  return {
    ...resource,
    origin: "custom",
    schema: schemaFromJson(root),
    hasStatusSubresource: routes.some(([path]) => path.endsWith("/{name}/status")),
  };
}

function names(entry: Json | undefined, { apiVersion, kind }: KindRef): boolean {
  return (
    dig(entry, "kind") === kind &&
    dig(entry, "group") === groupOf(apiVersion) &&
    dig(entry, "version") === versionOf(apiVersion)
  );
}
