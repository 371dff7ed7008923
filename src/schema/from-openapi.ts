// Reads a custom kind back from what BuildOpenAPIV3 in k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder
// publishes.

import { dig, digList, digObject, entriesOf, isObject, type JsonObject } from "../object/json.js";
import type { ApiResource } from "../object/live-source.js";
import { schemaFromJson } from "./from-json-schema.js";
import { GROUP_VERSION_KIND, namesKind } from "./openapi.js";
import type { ResourceType } from "./schema.js";

/**
 * A custom kind as a group version's OpenAPI v3 document describes it, for users who may not read CRDs.
 * Undefined when the document lacks the kind, or when the kind is not a custom one.
 */
export function customTypeFromOpenApi(resource: ApiResource, document: JsonObject): ResourceType | undefined {
  const root = Object.values(digObject(document, "components", "schemas") ?? {}).find((schema) =>
    digList(schema, GROUP_VERSION_KIND).some((entry) => namesKind(entry, resource)),
  );
  const routes = entriesOf(digObject(document, "paths") ?? {}).filter(([, route]) =>
    namesKind(dig(route, "patch", GROUP_VERSION_KIND), resource),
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
