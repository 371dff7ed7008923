import { describe, expect, it } from "vitest";
import { withValue } from "../../src/object/json.js";
import { MAX_DEPTH } from "../../src/object/limits.js";
import { diffAgainst, snapshotOf } from "../support/offline.js";
import { widgetCrd } from "../support/widgets.js";

const serverVersion = "v1.34.3";
const metadata = { name: "one", namespace: "shop" };

/** The object with the managedFields that a server-side apply by kubectl leaves. */
function applied(object, fieldsV1) {
  const entry = { manager: "kubectl", operation: "Apply", apiVersion: object.apiVersion, fieldsV1 };
  return withValue(object, ["metadata", "managedFields"], [entry]);
}

const entryOf = async (snapshot, manifest) => (await diffAgainst(snapshot, [manifest])).resources[0];

describe("an apply that only seems to change nothing", () => {
  it("is unchecked where a snapshot withholds the values of a ConfigMap", async () => {
    const labels = { owner: "helm" };
    const manifest = { apiVersion: "v1", kind: "ConfigMap", metadata: { ...metadata, labels }, data: { release: "" } };
    const live = applied(manifest, { "f:metadata": { "f:labels": { "f:owner": {} } }, "f:data": { "f:release": {} } });
    const actionWith = async (secretValues) =>
      (await entryOf(snapshotOf({ serverVersion, manifest, live, secretValues }), manifest)).action;
    expect(await actionWith("included")).toBe("unchanged");
    expect(await actionWith("withheld")).toBe("unchecked");
  });

  it("keeps its note where only OpenAPI describes the kind", async () => {
    const kind = { apiVersion: "meters.example.com/v1", kind: "Meter" };
    const manifest = { ...kind, metadata, spec: { limit: "1000m" } };
    const live = applied({ ...manifest, spec: { limit: "1" } }, { "f:spec": { "f:limit": {} } });
    const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
    const quantity = "io.k8s.apimachinery.pkg.api.resource.Quantity";
    const objectMeta = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
    const text = { type: "string" };
    const gvk = { group: "meters.example.com", version: "v1", kind: "Meter" };
    const schemas = {
      [quantity]: { oneOf: [text, { type: "number" }] },
      [objectMeta]: { type: "object", properties: { name: text, namespace: text } },
      "meters.v1.MeterSpec": { type: "object", properties: { limit: ref(quantity) } },
      "meters.v1.Meter": {
        type: "object",
        properties: { apiVersion: text, kind: text, metadata: ref(objectMeta), spec: ref("meters.v1.MeterSpec") },
        "x-kubernetes-group-version-kind": [gvk],
      },
    };
    const requestBody = { content: { "application/strategic-merge-patch+json": {} } };
    const patch = { "x-kubernetes-group-version-kind": gvk, requestBody };
    const paths = { "/apis/meters.example.com/v1/namespaces/{namespace}/meters/{name}": { patch } };
    const document = { paths, components: { schemas } };
    const header = { format: "kubedelta-snapshot", version: 1, capturedAt: "2026-01-01T00:00:00Z", serverVersion };
    const records = [
      { type: "resource", state: "found", ...kind, plural: "meters", namespaced: true },
      { type: "openapi", state: "found", apiVersion: kind.apiVersion, document },
      { type: "object", object: live },
    ];
    const lines = [
      { ...header, context: "test", defaultNamespace: "shop", secretValues: "included" },
      ...records,
      { type: "end", records: records.length },
    ];
    const snapshot = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
    const { action, notes } = await entryOf(snapshot, manifest);
    expect(action).toBe("unchanged");
    expect(notes).toContainEqual(expect.objectContaining({ kind: "unknown", path: "spec" }));
  });

  it("is unchecked where the managedFields alone are too deep", async () => {
    let spec = { leaf: 1 };
    let owned = { "f:leaf": {} };
    for (let depth = 2; depth < MAX_DEPTH - 4; depth++) {
      spec = { inner: spec };
      owned = { "f:inner": owned };
    }
    const manifest = { apiVersion: "example.com/v1", kind: "Widget", metadata, spec };
    const crd = widgetCrd({}, { root: { properties: {}, "x-kubernetes-preserve-unknown-fields": true } });
    const live = applied(manifest, { "f:spec": owned });
    const entry = await entryOf(snapshotOf({ serverVersion, manifest, live, crd }), manifest);
    expect(entry.action).toBe("unchecked");
    expect(entry.reasons[0].message).toContain("levels deep");
  });
});
