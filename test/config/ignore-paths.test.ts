import { expect, it } from "vitest";
import { diff } from "../../src/index.js";
import { scratchFolder } from "../cluster/loopback.js";

const { write } = scratchFolder();
const object = (properties) => ({ type: "object", properties });
const version = (name, spec) => ({
  name,
  served: true,
  storage: name === "v1",
  schema: { openAPIV3Schema: object({ spec: object(spec) }) },
});
const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [
      version("v1", { size: { type: "integer" }, free: { "x-kubernetes-preserve-unknown-fields": true } }),
      version("v2", { weight: { type: "integer" } }),
    ],
  },
};
const WIDGET = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" } };

async function warningsOf(kind, path, { objects = [WIDGET], items = [CRD] } = {}) {
  const config = write("k.yaml", `version: 1\nignore:\n- kind: ${kind}\n  path: '${path}'\n  reason: r\n`);
  const live = write("live.json", JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const { warnings } = await diff({ objects, live, config });
  return warnings.filter((warning) => warning.startsWith(config)).map((warning) => warning.slice(config.length));
}

it.each([
  ["deploy", "spec.replica", "Deployment has no spec.replica. Did you mean replicas?"],
  ["Deployment", "spec.containers[*].image", "Deployment has no spec.containers."],
  ["Pod", "spec.containers.image", "Pod has no spec.containers.image."],
  ["Pod", "spec.containers[nme=a]", "Pod has no spec.containers[nme=a]. Did you mean name?"],
  ["ConfigMap", "data.a.b", "ConfigMap has no data.a.b."],
  ["ConfigMap", "data[0]", "ConfigMap has no data[0]."],
  ["Widget", "spec.sise", "Widget has no spec.sise. Did you mean size?"],
  ["Widget", "metadata.lables", "Widget has no metadata.lables. Did you mean labels?"],
])("warns that %s has no %s", async (kind, path, clause) => {
  expect(await warningsOf(kind, path)).toEqual([`:4: this ignore rule has no effect, because ${clause}`]);
});

it.each([
  ["Deployment", "spec.template.spec.containers[name=web].resources.limits.cpu"],
  ["Deployment", "spec[*].metadata.annotations[*]"],
  ["Service", "spec.ports[0].targetPort"],
  ["hpa", "spec.targetCPUUtilizationPercentage"],
  ["ControllerRevision", "data.spec.anything[0]"],
  ["crd", "spec.versions[*].schema.openAPIV3Schema.properties.spec.default.size"],
  ["Widget", 'metadata.annotations["example.com/a"]'],
  ["Widget", "spec.free.any[0].thing"],
  ["Widget", "spec.weight"],
  ["Gadget", "spec.unknown"],
  ["Service.serving.knative.dev", "spec.template"],
])("takes %s with %s", async (kind, path) => {
  expect(await warningsOf(kind, path)).toEqual([]);
});

it("knows a CRD of the input", async () => {
  expect(await warningsOf("Widget", "spec.sise", { objects: [CRD], items: [] })).toHaveLength(1);
});

it("is silent when the name also fits a kind whose schema is not known", async () => {
  const service = { ...WIDGET, kind: "Service" };
  expect(await warningsOf("Service", "spec.template", { objects: [service], items: [] })).toEqual([]);
});
