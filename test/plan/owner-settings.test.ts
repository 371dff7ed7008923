import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { planBasisLines } from "../../src/render/plan/verdict.js";
import { actions, application, configMap, kustomization, planOf } from "./repository.js";
import { hasTools, scratchFolder, writeFiles } from "./support.js";

const deployment = ({ replicas = 2, app = "web", image = "web:1", annotations = {} } = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", annotations },
  spec: {
    replicas,
    selector: { matchLabels: { app } },
    template: { metadata: { labels: { app } }, spec: { containers: [{ name: "web", image }] } },
  },
});
const edit = (owner, after, before = {}) => ({
  base: { "clusters/prod/web.yaml": owner, "web/web.yaml": deployment(before) },
  head: { "web/web.yaml": deployment({ ...before, ...after }) },
});
const entryOf = async (change) => (await planOf(change)).resources.find(({ kind }) => kind === "Deployment");

describe("a field in ignoreDifferences", () => {
  const ignoring = (rule, syncOptions = ["RespectIgnoreDifferences=true"]) =>
    application("web", "web", {
      ignoreDifferences: [{ group: "apps", kind: "Deployment", ...rule }],
      syncPolicy: { syncOptions },
    });
  const REPLICAS = { jsonPointers: ["/spec/replicas"] };

  it.each([REPLICAS, { jqPathExpressions: [".spec.replicas"] }])("is ineffective with %j", async (rule) => {
    expect(await entryOf(edit(ignoring(rule), { replicas: 9 }))).toMatchObject({
      action: "unchanged",
      notes: [{ kind: "ineffective", path: "spec.replicas" }],
    });
  });

  it("hides no other change", async () => {
    expect(await entryOf(edit(ignoring(REPLICAS), { replicas: 9, image: "web:2" }))).toMatchObject({
      action: "update",
      changes: [{ after: "web:2" }],
    });
  });

  it("is applied without RespectIgnoreDifferences", async () => {
    expect(await entryOf(edit(ignoring(REPLICAS, []), { replicas: 9 }))).toMatchObject({ action: "update" });
  });

  it("needs no recreate when it is immutable", async () => {
    const owner = ignoring({ jsonPointers: ["/spec/selector", "/spec/template/metadata"] });
    expect(await entryOf(edit(owner, { app: "other" }))).toMatchObject({ action: "unchanged", reasons: [] });
  });
});

describe.skipIf(!hasTools)("a changed immutable field", () => {
  it.each([
    [kustomization("web", "web"), {}, "blocks the whole Kustomization"],
    [kustomization("web", "web", { force: true }), {}, "Flux deletes the object"],
    [kustomization("web", "web"), { "kustomize.toolkit.fluxcd.io/force": "Enabled" }, "Flux deletes the object"],
    [application("web", "web"), {}, "Argo CD's sync fails"],
    [application("web", "web"), { "argocd.argoproj.io/sync-options": "Force=true,Replace=true" }, "Argo CD deletes"],
  ])("says what the tool does: %#", async (owner, annotations, outcome) => {
    expect(await entryOf(edit(owner, { app: "other" }, { annotations }))).toMatchObject({
      action: "recreate",
      reasons: [{ message: expect.stringContaining(outcome) }],
    });
  });
});

it.each([
  [{ automated: { prune: true } }, true],
  [{ automated: { prune: true, allowEmpty: true } }, false],
  [{}, false],
])("an Application with %j that loses its last manifest is warned of: %s", async (syncPolicy, isRefused) => {
  const base = {
    "root/web.yaml": application("web", "web", { syncPolicy }),
    "web/a.yaml": configMap("a"),
    "web/README.md": "Keeps the folder.",
  };
  const report = await planOf({ base, head: {}, deleted: ["web/a.yaml"] });
  expect(actions(report)).toEqual(["in-cluster: delete a"]);
  expect(report.warnings.join().includes("allowEmpty")).toBe(isRefused);
});

describe.skipIf(!hasTools)("a Kustomization below another", () => {
  const below = (name, spec = {}) => kustomization(name, name, spec);
  const repository = (spec = {}) => ({
    "clusters/prod/apps.yaml": kustomization("apps", "apps", { targetNamespace: "flux-system", ...spec }),
    "apps/db.yaml": below("db"),
    "apps/web.yaml": below("web", { dependsOn: [{ name: "db" }] }),
    "db/a.yaml": configMap("a"),
    "web/b.yaml": configMap("b"),
  });
  const LOST = "Kustomization flux-system/web in prod depends on Kustomization flux-system/db";
  const remarkOnWeb = ({ owners }) => owners.find(({ name }) => name === "web").message;

  it.each([true, false])("loses a removed dependency if that is pruned: %s", async (prune) => {
    const { warnings } = await planOf({ base: repository({ prune }), head: {}, deleted: ["apps/db.yaml"] });
    expect(warnings.join().includes(LOST)).toBe(prune);
  });

  it("waits with an edit to itself while the other is suspended", async () => {
    const head = { "apps/web.yaml": below("web", { namePrefix: "x-" }) };
    const report = await planOf({ base: repository({ suspend: true }), head });
    expect(remarkOnWeb(report)).toBe("The change waits, since Kustomization flux-system/apps is suspended.");
  });

  it("does not wait with an edit to its files", async () => {
    const head = { "web/b.yaml": configMap("b", { a: "2" }) };
    expect(remarkOnWeb(await planOf({ base: repository({ suspend: true }), head }))).toBe("");
  });
});

it("says that the way of applying comes from the Application", async () => {
  const folder = scratchFolder();
  const items = [configMap("other", {}, { namespace: "shop" })];
  writeFiles(folder, { "live.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
  const snapshots = { "": join(folder, "live.json") };
  const report = await planOf(edit(application("web", "web"), { replicas: 9 }), { snapshots });
  expect(planBasisLines(report)).toContain("Predicted client-side apply by argocd-controller (from the Application).");
});
