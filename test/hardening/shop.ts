import { expect } from "vitest";
import { untilCrdsServed } from "../support/crds.js";
import { widget, widgetCrd } from "../support/widgets.js";

const metadata = (name) => ({ name, namespace: "default", labels: { app: "shop" } });
const configMap = (name, value) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: metadata(name), data: { value } });
const sized = (name, spec) => ({ ...widget(name, spec), metadata: metadata(name) });
export const asText = (objects) => objects.map((object) => JSON.stringify(object)).join("\n");

function crdWith(size) {
  const status = { type: "object", properties: { replicas: { type: "integer" } } };
  const crd = widgetCrd({ replicas: { type: "integer" }, size: { type: "integer", default: 1, ...size } });
  const [version] = crd.spec.versions;
  version.schema.openAPIV3Schema.properties.status = status;
  version.subresources = {
    status: {},
    scale: { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" },
  };
  return crd;
}

function deployment(name, more = {}) {
  const labels = { pod: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image: "web:1" }] } };
  const spec = { replicas: 3, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { ...metadata(name), ...more }, spec };
}

/** More than are fetched one by one. */
const SETTLED = Array.from({ length: 12 }, (_, index) => configMap(`same-${index}`, "x"));
const KEPT = [...SETTLED, sized("large", { size: 9 }), deployment("web")];

/** It breaks the Widget `large`. */
export const NEW_CRD = crdWith({ maximum: 5 });
/** Against the shop, they update two objects, create one and leave two out. */
export const MANIFESTS = [
  ...KEPT,
  configMap("edited", "new"),
  configMap("added", "x"),
  sized("stuck", { replicas: 6 }),
];

/** Fills a cluster with something for each command to find. */
export async function stockShop(plane) {
  const apply = async (objects) => (await plane.kubectl(["apply", "-f-"], asText(objects))).code;
  const secret = { apiVersion: "v1", kind: "Secret", metadata: metadata("gone") };
  expect(await apply([crdWith({})])).toBe(0);
  const objects = [
    ...KEPT,
    configMap("edited", "old"),
    configMap("gone", "x"),
    secret,
    sized("stuck", { replicas: 5 }),
  ];
  await untilCrdsServed(plane);
  expect(await apply(objects)).toBe(0);
  const path = "/apis/example.com/v1/namespaces/default/widgets/stuck/status";
  const { body } = await plane.request("PATCH", path, { status: { replicas: 2 } }, "application/merge-patch+json");
  const owner = {
    apiVersion: "example.com/v1",
    kind: "Widget",
    name: "stuck",
    uid: body.metadata.uid,
    controller: true,
  };
  const owned = deployment("stuck-pods", { labels: {}, ownerReferences: [owner] });
  expect(await apply([owned])).toBe(0);
}
