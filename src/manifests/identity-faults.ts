import { basename } from "node:path";
import { dig, digString, isObject, type Json, type JsonObject, typeNameOf } from "../object/json.js";
import type { Path } from "../object/path.js";
import { UNRENDERED_TEMPLATE } from "../yaml/error.js";

export interface Fault {
  readonly path: Path;
  readonly message: string;
}

const KUSTOMIZATION = "this is a kustomization, not a manifest. Render it: kubectl kustomize DIR | kubedelta diff -";
const CHART = "this is part of a Helm chart, not a manifest. Render it: helm template NAME DIR | kubedelta diff -";
const REQUIRED = [["apiVersion"], ["kind"], ["metadata", "name"]] as const;

/** Why an object cannot be looked up in a cluster, if so. */
export function identityFault(object: JsonObject, file: string): Fault | undefined {
  if (digString(object, "apiVersion")?.startsWith("kustomize.config.k8s.io/"))
    return { path: [], message: KUSTOMIZATION };
  if (isAbsent(object.kind)) {
    if (/^kustomization(?:\.ya?ml)?$/i.test(basename(file))) return { path: [], message: KUSTOMIZATION };
    if (/^(?:Chart|values)\.ya?ml$/.test(basename(file))) return { path: [], message: CHART };
  }
  if (!isAbsent(object.metadata) && !isObject(object.metadata)) {
    return { path: ["metadata"], message: `metadata must be a mapping, not ${describeType(object.metadata)}` };
  }
  for (const path of [...REQUIRED, ["metadata", "namespace"]]) {
    const value = dig(object, ...path);
    if (isAbsent(value)) continue;
    if (typeof value !== "string") {
      const advice = typeof value === "object" ? "" : ". Quote it";
      return { path, message: `${path.join(".")} must be a string, not ${describeType(value)}${advice}` };
    }
    if (/\{\{.*\}\}/.test(value)) return { path, message: UNRENDERED_TEMPLATE };
  }
  const missing = REQUIRED.filter((path) => isAbsent(dig(object, ...path))).map((path) => path.join("."));
  if (missing.length > 0) return { path: [], message: describeMissing(object, missing) };
  if (!/^[^/]+(?:\/[^/]+)?$/.test(digString(object, "apiVersion") ?? "")) {
    return { path: ["apiVersion"], message: "apiVersion must be VERSION or GROUP/VERSION" };
  }
  return addressFault(object, "name") ?? addressFault(object, "namespace");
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
  return `a ${type === "array" ? "list" : type === "object" ? "mapping" : type === "integer" ? "number" : type}`;
}
