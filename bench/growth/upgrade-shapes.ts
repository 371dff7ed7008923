import type { JsonObject } from "../../src/object/json.js";
import { crdOf, listOf, mapOf, objectSchema, type Shape } from "./shape.js";

/** The CRDs of the old release, which is 0, or of the new one. */
type Release = (size: number, release: number) => JsonObject[];

function upgradeOf(name: string, size: number, crds: Release): Shape {
  return {
    name: `upgrade: ${name}`,
    size,
    files: (count) => ({ "old.yaml": crds(count, 0), "new.yaml": crds(count, 1) }),
    args: ["upgrade", "old.yaml", "new.yaml"],
    exitCode: 1,
  };
}

function integers(size: number): JsonObject {
  return mapOf(size, () => ({ type: "integer" }));
}

function bounded(size: number, release: number): JsonObject {
  return objectSchema(mapOf(size, () => ({ type: "integer", maximum: 10 - release })));
}

export const UPGRADE_SHAPES: readonly Shape[] = [
  upgradeOf("changed CEL rules on one node", 30, (size, release) => {
    const rules = listOf(size, (index) => ({ rule: `!has(self.k${index}) || self.k${index} < ${10 - release}` }));
    return [crdOf([objectSchema(integers(size), { "x-kubernetes-validations": rules })])];
  }),
  upgradeOf("tightened properties", 200, (size, release) => [crdOf([bounded(size, release)])]),
  upgradeOf("removed properties", 200, (size, release) => [crdOf([objectSchema(integers(release ? 1 : size))])]),
  upgradeOf("newly required properties", 30, (size, release) => {
    const properties = integers(size);
    return [crdOf([objectSchema(properties, release ? { required: Object.keys(properties) } : {})])];
  }),
  upgradeOf("enum values, half of them removed", 2000, (size, release) => {
    const values = listOf(size / (release + 1), (index) => `v${index}`);
    return [crdOf([objectSchema({ mode: { type: "string", enum: values } })])];
  }),
  upgradeOf("versions of a CRD", 10, (size, release) => [crdOf(listOf(size, () => bounded(5, release)))]),
  upgradeOf("CRDs", 100, (size, release) => listOf(size, (index) => crdOf([bounded(1, release)], `g${index}.io`))),
];
