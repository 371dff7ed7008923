import type { Json, JsonObject } from "../../src/object/json.js";

/** An input that is large in one dimension, and the command that reads it. */
export interface Shape {
  readonly name: string;
  /** The smaller of the two sizes that are measured. */
  readonly size: number;
  /** The documents of each file, by the name that `args` has for it. */
  files(size: number): Readonly<Record<string, readonly JsonObject[]>>;
  readonly args: readonly string[];
  readonly exitCode: number;
}

export function listOf<T>(size: number, make: (index: number) => T): T[] {
  return Array.from({ length: size }, (_, index) => make(index));
}

/** An object with the keys `k0`, `k1` and so on. */
export function mapOf(size: number, make: (index: number) => Json): JsonObject {
  return Object.fromEntries(listOf(size, (index) => [`k${index}`, make(index)]));
}

/** A CRD with one version for each schema of `spec`. */
export function crdOf(specs: readonly JsonObject[], group = "example.com"): JsonObject {
  const versions = specs.map((spec, index) => ({
    name: `v${index + 1}`,
    served: true,
    storage: index === 0,
    schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
  }));
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${group}` },
    spec: { group, scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions },
  };
}

export function objectSchema(properties: JsonObject, keywords: JsonObject = {}): JsonObject {
  return { type: "object", properties, ...keywords };
}
