import { describe, expect, it } from "vitest";
import { diffAgainst } from "../support/offline.js";

const manifest = (name) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "default" },
  data: { a: "1", b: "2" },
});

function liveWith(name, ...owners) {
  const managedFields = owners.map(([manager, operation, ...keys]) => ({
    manager,
    operation,
    apiVersion: "v1",
    fieldsV1: { "f:data": Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
  }));
  return {
    ...manifest(name),
    metadata: { name, namespace: "default", managedFields },
    data: { a: "1", b: "edited", c: "3" },
  };
}

const entryWith = async (owners, flags = {}) =>
  (await diffAgainst([liveWith("app", ...owners)], [manifest("app")], flags)).resources[0];
const EDIT = ["kubectl-edit", "Update", "b"];

describe("without flags", () => {
  it.each([
    [[["argocd-controller", "Apply", "a"], EDIT], "server-side argocd-controller object"],
    [[["helm", "Update", "a"], EDIT], "client-side helm object"],
    [
      [
        ["other-team", "Apply", "c"],
        ["pipeline", "Apply", "a"],
      ],
      "server-side pipeline object",
    ],
    [[["other-team", "Apply", "c"], EDIT], "client-side kubectl-client-side-apply default"],
    [
      [
        ["widget-operator", "Apply", "a"],
        ["kubectl-patch", "Update", "b"],
      ],
      "client-side kubectl-client-side-apply default",
    ],
  ])("%j is applied %s", async (owners, expected) => {
    const { mode, manager, chosenBy } = (await entryWith(owners)).applier;
    expect(`${mode} ${manager} ${chosenBy}`).toBe(expected);
  });

  it("gives a new object the applier that most others have", async () => {
    const live = [
      ["a", "helm"],
      ["b", "kustomize-controller"],
      ["c", "kustomize-controller"],
    ].map(([name, manager]) => liveWith(name, [manager, "Apply", "a", "b"]));
    const { resources } = await diffAgainst(live, ["a", "b", "c", "new"].map(manifest));
    expect(resources[0].applier.manager).toBe("helm");
    expect(resources[3].applier).toMatchObject({ manager: "kustomize-controller", chosenBy: "majority" });
  });

  it("takes drift for an update with a conflict note", async () => {
    expect(await entryWith([["kubectl", "Apply", "a"], EDIT])).toMatchObject({
      action: "update",
      notes: [{ kind: "conflict", path: "data.b" }],
    });
  });

  it("takes drift for a refusal where the applier is known to fail on it", async () => {
    const owners = [["helm", "Apply", "a"], EDIT];
    expect(await entryWith(owners)).toMatchObject({
      action: "rejected",
      reasons: [{ cause: "conflict", path: "data.b" }],
    });
    expect((await entryWith(owners, { forceConflicts: true })).action).toBe("update");
  });
});

describe("with flags", () => {
  const owners = [["pipeline", "Apply", "a"], EDIT];

  it("forces conflicts only when told to", async () => {
    expect(await entryWith(owners, { serverSide: true })).toMatchObject({
      action: "rejected",
      applier: { manager: "kubectl", chosenBy: "flags" },
      reasons: [{ cause: "conflict", path: "data.b", message: expect.stringContaining("kubectl-edit") }],
    });
    expect((await entryWith(owners, { serverSide: true, forceConflicts: true })).action).toBe("update");
    await expect(entryWith(owners, { serverSide: false, forceConflicts: true })).rejects.toThrow(
      "only works with --server-side",
    );
  });

  it("takes the mode of a named manager from its entry", async () => {
    expect((await entryWith(owners, { fieldManager: "pipeline" })).applier).toMatchObject({
      mode: "server-side",
      manager: "pipeline",
    });
    expect((await entryWith(owners, { fieldManager: "new" })).applier).toMatchObject({
      mode: "client-side",
      manager: "new",
    });
  });
});
