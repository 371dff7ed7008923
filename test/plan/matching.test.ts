import { describe, expect, it } from "vitest";
import { plan, planExitCode } from "../../src/index.js";
import { remarksOf } from "../../src/render/diff/outline.js";
import { crdOfSpec, object } from "../upgrade/core/support.js";
import { actions, application, configMap, failed, kustomization, planOf } from "./repository.js";
import { hasTools, THIS_URL } from "./support.js";

const TWO = {
  "root/root.yaml": application("root", "apps"),
  "apps/one.yaml": application("one", "one"),
  "apps/two.yaml": application("two", "two"),
  "one/a.yaml": configMap("a"),
  "two/b.yaml": configMap("b"),
};
const CLAIM = {
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "data" },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
};
const WITH_CLAIM = { ...TWO, "one/claim.yaml": CLAIM };

const entriesOf = ({ resources }, name) => resources.filter((resource) => resource.name === name);
const noteOf = (kind, pattern) => ({ kind, message: expect.stringMatching(pattern) });
const deployingTo = (name, cluster, namespace) =>
  application(name, name, { destination: { name: cluster, namespace } });

describe("a removal beside an owner that fails", () => {
  const change = { head: { "two/claim.yaml": CLAIM, "two/broken.yaml": "kind: [" }, deleted: ["one/claim.yaml"] };

  it("is unknown, since that owner may take the object", async () => {
    const report = await planOf({ base: WITH_CLAIM, ...change });
    expect([failed(report), actions(report), planExitCode(report)]).toEqual([["two"], [], 2]);
    expect(entriesOf(report, "data")).toMatchObject([
      { notes: [noteOf("unknown", "moved to Application argocd/two")] },
    ]);
  });

  it("is a deletion when that owner deploys to another cluster", async () => {
    const base = { ...WITH_CLAIM, "apps/two.yaml": deployingTo("two", "far", "shop") };
    expect(actions(await planOf({ base, ...change }))).toEqual(["in-cluster: delete data"]);
  });
});

it.skipIf(!hasTools)("counts once what a root bootstraps and an owner holds", async () => {
  const folder = "clusters/prod/flux-system";
  const file = `${folder}/c.yaml`;
  const settings = (a) => configMap("c", { a }, { namespace: "flux-system" });
  const sync = kustomization("flux-system", "clusters/prod", { targetNamespace: undefined });
  const base = { [`${folder}/sync.yaml`]: sync, [file]: settings("1") };
  const listing = (...resources) => ({ [`${folder}/kustomization.yaml`]: { resources } });
  const listed = { ...base, ...listing("sync.yaml", "c.yaml") };
  const owner = "Kustomization flux-system/flux-system";
  const edited = await planOf({ base: listed, head: { [file]: settings("2") } });
  expect(edited.resources).toMatchObject([{ action: "update", owner, notes: [] }]);
  const removed = await planOf({ base: listed, head: listing("sync.yaml"), deleted: [file] });
  expect(removed.resources).toMatchObject([{ action: "delete", owner }]);
});

describe("renaming an owner", () => {
  const head = { "apps/one.yaml": application("uno", "one") };

  it("warns that its deletion may come before the adoption", async () => {
    const [claim] = entriesOf(await planOf({ base: WITH_CLAIM, head }), "data");
    const warning =
      /argocd\/one deletes it unless Application argocd\/uno adopts it first.*data on its volume.*finalizer/;
    expect(claim).toMatchObject({ movedFrom: "Application argocd/one", notes: [noteOf("conflict", warning)] });
  });

  it("is a plain move when its deletion does not cascade", async () => {
    const one = { ...application("one", "one"), metadata: { name: "one", namespace: "argocd" } };
    const report = await planOf({ base: { ...WITH_CLAIM, "apps/one.yaml": one }, head });
    expect(entriesOf(report, "data")).toMatchObject([{ movedFrom: "Application argocd/one", notes: [] }]);
  });
});

describe("an object of two owners", () => {
  const both = /argocd\/two .*also held by Application argocd\/one/;

  it("is no creation for the second, with or without --all", async () => {
    const { resources } = await planOf({ base: TWO, head: { "two/a.yaml": configMap("a", { a: "2" }) } });
    expect(resources).toMatchObject([
      { action: "update", changes: [{ after: "2" }], notes: [noteOf("conflict", both)] },
    ]);
    expect((await plan({ base: "main", all: true })).resources).toEqual(resources);
  });

  it("is no plain deletion when one gives it up, with or without --all", async () => {
    const { resources } = await planOf({ base: { ...TWO, "two/a.yaml": configMap("a") }, deleted: ["two/a.yaml"] });
    expect(resources).toMatchObject([{ action: "unchanged", notes: [noteOf("unknown", both)] }]);
    expect((await plan({ base: "main", all: true })).resources).toEqual(resources);
  });
});

it("shows a new apiVersion of a kind without a CRD", async () => {
  const widget = (version) => ({ apiVersion: `example.com/${version}`, kind: "Widget", metadata: { name: "w" } });
  const report = await planOf({ base: { ...TWO, "one/w.yaml": widget("v1") }, head: { "one/w.yaml": widget("v9") } });
  const changes = [{ path: "apiVersion", before: "example.com/v1", after: "example.com/v9" }];
  expect(report.resources).toMatchObject([{ action: "update", changes, notes: [noteOf("unknown", "serves")] }]);
  expect(planExitCode(report)).toBe(1);
});

it("lets an Application that is never updated deploy new files by its old manifest", async () => {
  const set = (namespace) => ({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "teams", namespace: "argocd" },
    spec: {
      syncPolicy: { applicationsSync: "create-only" },
      generators: [{ list: { elements: [{ team: "blue" }] } }],
      template: {
        metadata: { name: "{{team}}" },
        spec: { source: { repoURL: THIS_URL, path: "{{team}}" }, destination: { name: "in-cluster", namespace } },
      },
    },
  });
  const base = { ...TWO, "apps/set.yaml": set("old"), "blue/c.yaml": configMap("c") };
  const head = { "apps/set.yaml": set("new") };
  const report = await planOf({ base, head });
  expect(actions(report)).toEqual([]);
  expect(entriesOf(report, "blue")).toMatchObject([{ notes: [noteOf("ineffective", "create-only")] }]);
  const edited = await planOf({ base, head: { ...head, "blue/c.yaml": configMap("c", { a: "2" }) } });
  expect(entriesOf(edited, "c")).toMatchObject([{ action: "update", namespace: "old" }]);
});

describe("a custom resource that moves between owners with different namespaces", () => {
  async function move(kind, scope) {
    const resource = { apiVersion: "example.com/v1", kind, metadata: { name: "w" } };
    const crd = crdOfSpec(object({}), {}, "example.com");
    const crds = scope && {
      "apps/crds.yaml": application("crds", "crds"),
      "crds/crd.yaml": { ...crd, spec: { ...crd.spec, scope } },
    };
    const base = { ...TWO, ...crds, "apps/two.yaml": deployingTo("two", "in-cluster", "new"), "one/w.yaml": resource };
    return entriesOf(await planOf({ base, head: { "two/w.yaml": resource }, deleted: ["one/w.yaml"] }), "w");
  }
  const moved = { action: "unchanged", movedFrom: "Application argocd/one" };

  it("is a move only if its CRD says that it has no namespace", async () => {
    const entries = await move("Widget", "Cluster");
    expect(entries).toMatchObject([{ ...moved, notes: [] }]);
    expect(entries[0].namespace).toBeUndefined();
    expect((await move("Widget", "Namespaced")).map(({ action }) => action).sort()).toEqual(["create", "delete"]);
  });

  it("is matched by name without a CRD, with a doubt unless its kind tells the scope", async () => {
    expect(await move("Widget", undefined)).toMatchObject([{ ...moved, notes: [noteOf("unknown", "no CRD")] }]);
    expect(await move("ClusterIssuer", undefined)).toMatchObject([{ ...moved, notes: [] }]);
  });
});

it("says that an object goes because its owner is deleted", async () => {
  const report = await planOf({ base: TWO, deleted: ["apps/two.yaml"] });
  const remarks = (name) => entriesOf(report, name).flatMap(remarksOf);
  expect(remarks("b")).toMatchObject([{ message: "Application argocd/two is deleted, and takes it along" }]);
  expect(remarks("two")).toMatchObject([{ message: expect.stringContaining("the source no longer does") }]);
});
