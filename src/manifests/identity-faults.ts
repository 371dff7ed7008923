import { basename } from "node:path";
import { dig, digString, isObject, type Json, type JsonObject, typeNameOf } from "../object/json.js";
import type { Path } from "../object/path.js";
import { UNRENDERED_TEMPLATE } from "../yaml/error.js";

export interface Fault {
  readonly path: Path;
  readonly message: string;
}

const KUSTOMIZATION = "this is a kustomization, not a manifest. Give its folder with -k DIR";
const CHART = "this is part of a Helm chart, not a manifest. Give the chart with --chart DIR --release NAME";
const REQUIRED = [["apiVersion"], ["kind"], ["metadata", "name"]] as const;
const YAML_TYPE_NAMES: Readonly<Record<string, string>> = { array: "list", object: "mapping", integer: "number" };

/** Why an object cannot be looked up in a cluster, if so. */
export function identityFault(object: JsonObject, file: string): Fault | undefined {
  return (
    notAManifest(object, file) ??
    metadataFault(object) ??
    stringFault(object, ["apiVersion"]) ??
    stringFault(object, ["kind"]) ??
    stringFault(object, ["metadata", "name"]) ??
    stringFault(object, ["metadata", "namespace"]) ??
    missingFault(object) ??
    apiVersionFault(object) ??
    addressFault(object, "name") ??
    addressFault(object, "namespace")
  );
}

function notAManifest(object: JsonObject, file: string): Fault | undefined {
  const apiVersion = digString(object, "apiVersion");
  if (apiVersion?.startsWith("kustomize.config.k8s.io/")) return { path: [], message: KUSTOMIZATION };
  if (!isAbsent(object.kind)) return undefined;
  const name = basename(file);
  if (/^kustomization(?:\.ya?ml)?$/i.test(name)) return { path: [], message: KUSTOMIZATION };
  if (/^(?:Chart|values)\.ya?ml$/.test(name)) return { path: [], message: CHART };
  return undefined;
}

function metadataFault({ metadata }: JsonObject): Fault | undefined {
  if (isAbsent(metadata) || isObject(metadata)) return undefined;
  return { path: ["metadata"], message: `metadata must be a mapping, not ${describeType(metadata)}` };
}

function stringFault(object: JsonObject, path: readonly string[]): Fault | undefined {
  const value = dig(object, ...path);
  if (isAbsent(value)) return undefined;
  if (typeof value === "string") return /\{\{.*\}\}/.test(value) ? { path, message: UNRENDERED_TEMPLATE } : undefined;
  const advice = typeof value === "object" ? "" : ". Quote it";
  return { path, message: `${path.join(".")} must be a string, not ${describeType(value)}${advice}` };
}

function missingFault(object: JsonObject): Fault | undefined {
  const missing = REQUIRED.filter((path) => isAbsent(dig(object, ...path))).map((path) => path.join("."));
  return missing.length > 0 ? { path: [], message: describeMissing(object, missing) } : undefined;
}

function apiVersionFault(object: JsonObject): Fault | undefined {
  if (/^[^/]+(?:\/[^/]+)?$/.test(digString(object, "apiVersion") ?? "")) return undefined;
  return { path: ["apiVersion"], message: "apiVersion must be VERSION or GROUP/VERSION" };
}

function describeMissing(object: JsonObject, missing: readonly string[]): string {
  if (missing.length === REQUIRED.length) return "not a Kubernetes object: it has no apiVersion, kind or metadata.name";
  if (missing[0] === "metadata.name" && digString(object, "metadata", "generateName")) {
    return "the object has metadata.generateName but no metadata.name, so it can be created but not applied";
  }
  return `the object has no ${missing.join(" and no ")}`;
}

/** kubectl refuses a name that would change the URL of its request. */
function addressFault(object: JsonObject, field: string): Fault | undefined {
  if (!/^\.\.?$|[/%]/.test(digString(object, "metadata", field) ?? "")) return undefined;
  return { path: ["metadata", field], message: `metadata.${field} may not be "." or "..", nor contain "/" or "%"` };
}

export function isAbsent(value: Json | undefined): value is undefined | null | "" {
  return value === undefined || value === null || value === "";
}

export function describeType(value: Json): string {
  const type = typeNameOf(value);
  if (type === "null") return type;
  return `a ${YAML_TYPE_NAMES[type] ?? type}`;
}
