import { expect, test } from "vitest";
import { builtinKinds, builtinResource, builtinType, objectMetaSchema } from "../../../src/schema/builtin/index.js";

const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
const at = (schema, path) =>
  path
    .split(".")
    .reduce((node, name) => (node.items ?? node.additionalProperties ?? node).properties.get(name), schema);

test("kinds are known by version", () => {
  expect(builtinResource(DEPLOYMENT)).toEqual({ ...DEPLOYMENT, plural: "deployments", namespaced: true });
  expect(builtinResource({ apiVersion: "v1", kind: "Namespace" })).toMatchObject({ namespaced: false });
  expect(builtinKinds().filter(({ kind }) => kind === "Event" || kind === "HorizontalPodAutoscaler")).toHaveLength(4);
});

test.each([
  { apiVersion: "apps/v1beta1", kind: "Deployment" },
  { apiVersion: "v1", kind: "Binding" },
  { apiVersion: "", kind: "constructor" },
])("$apiVersion $kind is not stored", (kind) => {
  expect([builtinResource(kind), builtinType(kind)]).toEqual([undefined, undefined]);
});

test("a type keeps its identity, and says which subresources it has", () => {
  expect(builtinType({ ...DEPLOYMENT })).toBe(builtinType(DEPLOYMENT));
  expect(objectMetaSchema()).toBe(objectMetaSchema());
  expect(builtinType(DEPLOYMENT).hasStatusSubresource).toBe(true);
  expect(builtinType(DEPLOYMENT).scale.specReplicasPath).toBe(".spec.replicas");
  expect(builtinType({ apiVersion: "apps/v1", kind: "DaemonSet" }).scale).toBeUndefined();
});

test("schemas carry what merging needs", () => {
  const { schema } = builtinType(DEPLOYMENT);
  const container = "spec.template.spec.containers";
  expect(at(schema, `${container}.ports`).listMapKeys).toEqual(["containerPort", "protocol"]);
  expect(at(schema, `${container}.ports`).patch).toEqual({ merge: true, mergeKey: "containerPort" });
  expect(at(schema, `${container}.ports.protocol`).default).toBe("TCP");
  expect(at(schema, `${container}.name`).default).toBe("");
  expect(at(schema, `${container}.resources.limits`).additionalProperties.mergesAs).toBe("scalar");
  expect(at(schema, "spec.selector").mapType).toBe("atomic");
  expect(at(schema, "spec.strategy").patch).toEqual({ retainKeys: true });
  expect(at(schema, "spec.strategy.rollingUpdate.maxSurge").intOrString).toBe(true);
});

test("a field may override the map type of the struct that it refers to", () => {
  const claimRef = at(builtinType({ apiVersion: "v1", kind: "PersistentVolume" }).schema, "spec.claimRef");
  const involved = at(builtinType({ apiVersion: "v1", kind: "Event" }).schema, "involvedObject");
  expect([claimRef.mapType, involved.mapType]).toEqual(["granular", "atomic"]);
});

test("one kind's facts do not leak into another that shares the struct", () => {
  const pod = builtinType({ apiVersion: "v1", kind: "Pod" }).schema;
  expect(at(pod, "spec.enableServiceLinks").facts.absent).toBe(true);
  expect(at(builtinType(DEPLOYMENT).schema, "spec.template.spec.enableServiceLinks").facts.absent).toBeUndefined();
});
