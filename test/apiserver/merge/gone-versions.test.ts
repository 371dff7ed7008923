import { expect, it } from "vitest";
import { diffAgainst } from "../../support/offline.js";
import { widget, widgetCrd } from "../../support/widgets.js";

const DEPLOYER = { serverSide: true, fieldManager: "deployer" };

/** The object with `spec.<field>` owned by another manager, at some version. */
function ownedAt(apiVersion, object, field) {
  const fieldsV1 = { "f:spec": { [`f:${field}`]: {} } };
  const managedFields = [{ manager: "ci", operation: "Apply", apiVersion, fieldsType: "FieldsV1", fieldsV1 }];
  return { ...object, metadata: { ...object.metadata, managedFields } };
}

it.each([
  ["policy/v1", "rejected"],
  ["policy/v1beta1", "update"],
])("forgets an owner of a built-in kind only at a version that is gone: %s", async (apiVersion, action) => {
  const budget = (minAvailable) => ({
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "web", namespace: "default" },
    spec: { minAvailable },
  });
  const { resources } = await diffAgainst([ownedAt(apiVersion, budget(1), "minAvailable")], [budget(2)], DEPLOYER);
  expect(resources[0].action).toBe(action);
});

it("refuses a server-side apply to a custom resource with an owner at a version that its CRD has dropped", async () => {
  const live = [widgetCrd({ size: { type: "integer" } }), ownedAt("example.com/v0", widget("a", { size: 1 }), "size")];
  const entryFor = async (flags) => (await diffAgainst(live, [widget("a", { size: 2 })], flags)).resources[0];

  expect(await entryFor({ ...DEPLOYER, forceConflicts: true })).toMatchObject({
    action: "rejected",
    reasons: [{ message: expect.stringContaining("has an entry of ci at example.com/v0") }],
  });
  expect((await entryFor({ serverSide: false })).action).toBe("update");
});
