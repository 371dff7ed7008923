import { expect, it } from "vitest";
import { upgrade } from "../../src/index.js";
import { upgradeExitCode } from "../../src/report/upgrade-exit.js";
import { configMap, enterFolder } from "../helm/support.js";

const schema = { openAPIV3Schema: { type: "object" } };
const V1 = { name: "v1", served: true, storage: true, schema };
const V0 = { name: "v0", served: false, storage: false, schema };

const crd = (versions, metadata = {}, storedVersions = []) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com", ...metadata },
  spec: { group: "example.com", scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions },
  status: { storedVersions },
});

it.each([
  [{ uid: "1" }, ["v0", "v1"], "version-removed", 1],
  [{}, ["v0", "v1"], "version-removed", 1],
  [{ uid: "1" }, ["v1"], "unused-version-removed", 0],
  [{}, ["v1"], "unserved-version-removed", 0],
])("judges the removal of v0 from an old file with %j that stores %j", async (metadata, stored, rule, code) => {
  enterFolder(undefined, { "old.json": JSON.stringify(crd([V0, V1], metadata, stored)), "app.yaml": configMap("a") });
  const report = await upgrade({ old: "old.json", new: [crd([V1])], objects: ["app.yaml"] });
  expect(report.crds[0].findings).toMatchObject([{ rule }]);
  expect(report.crds[0].impact.lostVersions).toEqual(stored.filter((version) => version === "v0"));
  expect(upgradeExitCode(report, ["affected"])).toBe(code);
});
