import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { plan, planExitCode } from "../../src/index.js";
import { joinShards } from "../../src/report/join-shards.js";
import { crdOfSpec, object } from "../upgrade/core/support.js";
import { actions, application, configMap, enter, failed, kustomization, planOf } from "./repository.js";
import { hasTools } from "./support.js";

const TWO = {
  "root/root.yaml": application("root", "apps"),
  "apps/one.yaml": application("one", "one"),
  "apps/two.yaml": application("two", "two"),
  "one/a.yaml": configMap("a"),
  "one/stays.yaml": configMap("stays"),
  "two/b.yaml": configMap("b"),
};
const EDIT = { "one/a.yaml": configMap("a", { a: "2" }) };
const MOVE = { base: TWO, head: { "two/a.yaml": configMap("a") }, deleted: ["one/a.yaml"] };
const PLUGIN = application("two", "two", {}, { plugin: { name: "cue" } });

it("lists what changes with its owner and line, and only counts the rest", async () => {
  const report = await planOf({ base: TWO, head: EDIT });
  expect(report.resources).toMatchObject([
    {
      action: "update",
      owner: "Application argocd/one",
      namespace: "shop",
      changes: [{ file: "one/a.yaml", line: 9 }],
    },
  ]);
  expect(report.summary).toMatchObject({ update: 1, unchanged: 1 });
  const changed = report.owners.filter(({ state }) => state === "changed");
  expect(changed).toMatchObject([{ name: "one", changedFiles: ["one/a.yaml"], parent: "Application argocd/root" }]);
});

describe("an object that leaves its owner", () => {
  it("is a move when another takes it", async () => {
    const report = await planOf(MOVE);
    expect(report.resources).toMatchObject([
      { name: "a", action: "unchanged", owner: "Application argocd/two", movedFrom: "Application argocd/one" },
    ]);
  });

  it("is no move when the other is in another cluster", async () => {
    const far = application("two", "two", { destination: { name: "far", namespace: "shop" } });
    const report = await planOf({ ...MOVE, base: { ...TWO, "apps/two.yaml": far } });
    expect(actions(report)).toEqual(["far: create a", "in-cluster: delete a"]);
  });

  it("goes with a removed owner, unless nothing prunes that", async () => {
    const deleted = ["apps/two.yaml"];
    expect(actions(await planOf({ base: TWO, deleted }))).toEqual(["in-cluster: delete b"]);
    const root = application("root", "apps", { syncPolicy: { automated: {} } });
    const report = await planOf({ base: { ...TWO, "root/root.yaml": root }, deleted });
    expect(actions(report)).toEqual([]);
    expect(report.owners.find(({ name }) => name === "two").message).toContain("stays in the cluster");
  });

  it("is deleted in the old namespace when the owner's namespace changes", async () => {
    const head = {
      "apps/two.yaml": application("two", "two", { destination: { name: "in-cluster", namespace: "new" } }),
    };
    const { resources } = await planOf({ base: TWO, head });
    const entries = resources
      .filter(({ name }) => name === "b")
      .map(({ action, namespace }) => `${action} ${namespace}`);
    expect(entries).toEqual(["create new", "delete shop"]);
  });
});

describe("an owner that cannot be rendered", () => {
  it("fails only a change that may touch it", async () => {
    const base = { ...TWO, "apps/two.yaml": PLUGIN };
    const untouched = await planOf({ base, head: EDIT });
    expect([failed(untouched), planExitCode(untouched)]).toEqual([[], 1]);
    expect(failed(await plan({ base: "main", all: true }))).toEqual(["two"]);
    const touched = await planOf({ base, head: { ...EDIT, "two/b.yaml": configMap("b", { a: "2" }) } });
    expect([failed(touched), actions(touched), planExitCode(touched)]).toEqual([["two"], ["in-cluster: update a"], 2]);
  });

  it("is no deletion of what it held, at any depth", async () => {
    const report = await planOf({ base: TWO, head: { "apps/broken.yaml": "apiVersion: v1\nkind: [" } });
    expect([failed(report), report.resources]).toEqual([["root"], []]);
  });
});

it("counts a change to a hook", async () => {
  const hook = (value) => configMap("migrate", { value }, { annotations: { "argocd.argoproj.io/hook": "PreSync" } });
  const report = await planOf({ base: { ...TWO, "one/hook.yaml": hook("1") }, head: { "one/hook.yaml": hook("2") } });
  expect(report.hooks).toMatchObject([
    { phases: ["PreSync"], owner: "Application argocd/one", changes: [{ after: "2" }] },
  ]);
  expect([report.resources, planExitCode(report)]).toEqual([[], 1]);
});

it("holds an object against a CRD of an owner that the change leaves alone, and judges a changed CRD", async () => {
  const crd = (maximum) => crdOfSpec(object({ size: { type: "integer", maximum } }), {}, "example.com");
  const widget = (size) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec: { size } });
  const base = { ...TWO, "two/crd.yaml": crd(5), "one/w.yaml": widget(1) };
  expect(actions(await planOf({ base, head: { "one/w.yaml": widget(9) } }))).toEqual(["in-cluster: rejected w"]);
  const { resources } = await planOf({ base, head: { "two/crd.yaml": crd(3) } });
  expect(resources).toMatchObject([{ upgrade: { verdict: "breaking" } }]);
});

it("gives the same answer in shards, a move across them included", async () => {
  enter({ ...MOVE, head: { ...MOVE.head, "two/b.yaml": configMap("b", { a: "2" }), "one/c.yaml": configMap("c") } });
  const sorted = ({ resources, owners, summary }) => [
    resources.toSorted((a, b) => a.name.localeCompare(b.name)),
    owners.toSorted((a, b) => `${a.kind}${a.name}`.localeCompare(`${b.kind}${b.name}`)),
    summary,
  ];
  const whole = await plan({ base: "main" });
  for (const count of [2, 5]) {
    const shards = [];
    for (let index = 1; index <= count; index++)
      shards.push({ name: `${index}.json`, report: await plan({ base: "main", shard: { index, count } }) });
    expect(sorted(joinShards(shards))).toEqual(sorted(whole));
  }
  await expect(plan({ base: "main", shard: { index: 3, count: 2 } })).rejects.toThrow("K from 1 to N");
});

it("never guesses which cluster a snapshot is for", async () => {
  enter({ base: { ...TWO, "apps/two.yaml": application("two", "two", { destination: { name: "far" } }) }, head: EDIT });
  await expect(plan({ base: "main", snapshots: { "": "a.snapshot" } })).rejects.toThrow(
    "several clusters (far, in-cluster)",
  );
  await expect(plan({ base: "main", snapshots: { fra: "a.snapshot" } })).rejects.toThrow("no cluster fra");
});

it.skipIf(!hasTools)("finds a setting in an owner that the change leaves alone", async () => {
  const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "settings" }] };
  const base = {
    "clusters/prod/web.yaml": kustomization("web", "web", { postBuild }),
    "clusters/prod/settings.yaml": kustomization("settings", "settings", { targetNamespace: "flux-system" }),
    "settings/settings.yaml": configMap("settings", { ZONE: "eu" }),
    "web/a.yaml": configMap("a"),
  };
  const { resources } = await planOf({ base, head: { "web/a.yaml": configMap("a", { a: "$" + "{ZONE}" }) } });
  expect(resources).toMatchObject([{ changes: [{ before: "1", after: "eu" }] }]);
});

it("plans the example", () => {
  const script = fileURLToPath(new URL("../../scripts/plan-example.js", import.meta.url));
  const report = JSON.parse(execFileSync(process.execPath, [script, "-o", "json"], { encoding: "utf8" }));
  expect(actions(report)).toEqual(["production: delete orders", "production: recreate web", "staging: update web"]);
});
