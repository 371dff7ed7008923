// Turns an OpenAPI v3 document into rows of the same form as the generated facts.

import type { KindRef } from "../../object/identity.js";
import {
  dig,
  digList,
  digObject,
  digString,
  entriesOf,
  isList,
  isObject,
  type Json,
  type JsonObject,
} from "../../object/json.js";
import { GROUP_VERSION_KIND, namesKind, oneOf } from "../openapi.js";
import type { PatchStrategy } from "../schema.js";
import type { KindRow, Row, Rows } from "./table.js";

const GO_PACKAGE = /^io\.k8s\.(?:api|[\w-]+\.pkg(?:\.apis)?)\./;

/** The named types of an OpenAPI v3 document. */
export function typeRowsOf(document: JsonObject): Rows {
  const schemas = entriesOf(digObject(document, "components", "schemas") ?? {});
  return Object.fromEntries(schemas.map(([name, schema]) => [shortName(name), toRow(schema)]));
}

/** How a document serves a kind. Undefined unless its objects can be patched by name, as an apply needs. */
export function kindRowOf(document: JsonObject, kind: KindRef): KindRow | undefined {
  const paths = digObject(document, "paths") ?? {};
  const endpoint = entriesOf(paths).find(
    ([path, operations]) => path.endsWith("/{name}") && namesKind(dig(operations, "patch", GROUP_VERSION_KIND), kind),
  )?.[0];
  const root = entriesOf(digObject(document, "components", "schemas") ?? {}).find(([, schema]) =>
    digList(schema, GROUP_VERSION_KIND).some((entry) => namesKind(entry, kind)),
  )?.[0];
  if (endpoint === undefined || root === undefined) return undefined;
  return {
    ref: shortName(root),
    plural: endpoint.split("/").at(-2) ?? "",
    namespaced: endpoint.includes("/{namespace}/"),
    status: `${endpoint}/status` in paths,
    scale: `${endpoint}/scale` in paths,
  };
}

function shortName(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1).replace(GO_PACKAGE, "");
}

function toRow(schema: Json): Row {
  // A reference with keywords of its own is wrapped in allOf.
  const ref = digString(schema, "$ref") ?? digString(digList(schema, "allOf")[0], "$ref");
  const [items, values, fields, choices] = ["items", "additionalProperties", "properties", "enum"].map((keyword) =>
    dig(schema, keyword),
  );
  return {
    ref: ref === undefined ? undefined : shortName(ref),
    type: oneOf(dig(schema, "type"), ["object", "array", "string", "integer", "number", "boolean"]),
    format: dig(schema, "x-kubernetes-int-or-string") === true ? "int-or-string" : digString(schema, "format"),
    default: dig(schema, "default"),
    enum: isList(choices) ? choices : undefined,
    required: strings(dig(schema, "required")),
    items: isObject(items) ? toRow(items) : undefined,
    values: isObject(values) || values === true ? toRow(values) : undefined,
    listType: oneOf(dig(schema, "x-kubernetes-list-type"), ["atomic", "set", "map"]),
    listMapKeys: strings(dig(schema, "x-kubernetes-list-map-keys")),
    mapType: oneOf(dig(schema, "x-kubernetes-map-type"), ["atomic", "granular"]),
    preserveUnknownFields: dig(schema, "x-kubernetes-preserve-unknown-fields") === true || undefined,
    patch: patchStrategyOf(schema),
    fields: isObject(fields)
      ? Object.fromEntries(entriesOf(fields).map(([name, field]) => [name, toRow(field)]))
      : undefined,
  };
}

function patchStrategyOf(schema: Json): PatchStrategy | undefined {
  const strategies = digString(schema, "x-kubernetes-patch-strategy")?.split(",");
  const mergeKey = digString(schema, "x-kubernetes-patch-merge-key");
  if (strategies === undefined && mergeKey === undefined) return undefined;
  const has = (strategy: string): true | undefined => strategies?.includes(strategy) || undefined;
  return { merge: has("merge"), mergeKey, retainKeys: has("retainKeys"), replace: has("replace") };
}

function strings(value: Json | undefined): string[] | undefined {
  return isList(value) ? value.filter((item) => typeof item === "string") : undefined;
}
