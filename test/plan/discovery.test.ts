import { describe, expect, it } from "vitest";
import { plan, planExitCode } from "../../src/index.js";
import { actions, application, configMap, enter, failed, kustomization, planOf } from "./repository.js";
import { git, hasTools, THIS_URL, writeFiles } from "./support.js";

const EDITED = configMap("a", { a: "2" });
const clustersOf = ({ clusters }) => clusters.map(({ name }) => name);
const parentOf = (name, path) => application(name, path, { destination: { name: "in-cluster", namespace: "argocd" } });
const fluxParent = (name, path, spec = {}) => kustomization(name, path, { targetNamespace: undefined, ...spec });
const gitRepository = (ref, name = "flux-system", url = THIS_URL) => ({
  apiVersion: "source.toolkit.fluxcd.io/v1",
  kind: "GitRepository",
  metadata: { name, namespace: "flux-system" },
  spec: { url, ref },
});

describe("an owner whose manifest moves to where nothing deploys it", () => {
  const db = application("db", "db");
  const base = {
    "bootstrap/root.yaml": parentOf("root", "apps"),
    "apps/db.yaml": db,
    "apps/other.yaml": configMap("other"),
    "db/a.yaml": configMap("a"),
  };

  it("is removed", async () => {
    const report = await planOf({ base, head: { "disabled/db.yaml": db }, deleted: ["apps/db.yaml"] });
    expect(actions(report)).toEqual(["in-cluster: delete a"]);
  });

  it("is removed when it joins others in a file", async () => {
    const old = application("old", "old");
    const report = await planOf({
      base: { ...base, "disabled/all.yaml": old, "old/b.yaml": configMap("b") },
      head: { "disabled/all.yaml": [old, db] },
      deleted: ["apps/db.yaml"],
    });
    expect(actions(report)).toEqual(["in-cluster: delete a"]);
  });

  it.skipIf(!hasTools)("makes no new cluster", async () => {
    const moved = kustomization("db", "db");
    const report = await planOf({
      base: {
        "clusters/prod/flux-system/sync.yaml": fluxParent("flux-system", "clusters/prod"),
        "clusters/prod/db.yaml": moved,
        "db/a.yaml": configMap("a"),
      },
      head: { "archive/db.yaml": moved },
      deleted: ["clusters/prod/db.yaml"],
    });
    expect([clustersOf(report), actions(report)]).toEqual([["prod"], ["prod: delete a"]]);
  });
});

describe("two owners of one name", () => {
  const below = {
    "envs/prod/web.yaml": application("web", "web/prod"),
    "envs/staging/web.yaml": application("web", "web/staging"),
    "web/prod/a.yaml": configMap("a"),
    "web/staging/a.yaml": configMap("a"),
  };
  const prod = parentOf("root-prod", "envs/prod");
  const staging = parentOf("root-staging", "envs/staging");
  const head = { "web/staging/a.yaml": EDITED };

  it("make separate clusters of their roots", async () => {
    const base = { ...below, "roots/prod/root.yaml": prod, "roots/staging/root.yaml": staging };
    expect(actions(await planOf({ base, head }))).toEqual(["roots/staging: update a"]);
  });

  it("fail by name below one root", async () => {
    const report = await planOf({ base: { ...below, "roots/all.yaml": [prod, staging] }, head });
    expect([failed(report), planExitCode(report)]).toEqual([["web"], 2]);
    expect(report.owners.find(({ state }) => state === "failed").message).toContain("Application argocd/root-prod");
  });
});

describe.skipIf(!hasTools)("variables whose name no file holds", () => {
  const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "prod-vars", optional: true }] };
  const variables = (value) => configMap("vars", { value }, { namespace: "flux-system" });
  const consumer = (key) => configMap("a", { [key]: `\${value:=none}` });
  const baseWith = (naming, spec = {}) => ({
    "clusters/prod/all.yaml": [fluxParent("config", "config", spec), kustomization("web", "web", { postBuild })],
    "config/kustomization.yaml": { resources: ["vars.yaml"], ...naming },
    "config/vars.yaml": variables("one"),
    "web/a.yaml": consumer("a"),
  });
  const head = { "config/vars.yaml": variables("two") };

  it("are found behind a name prefix", async () => {
    const report = await planOf({ base: baseWith({ namePrefix: "prod-" }), head: { "web/a.yaml": consumer("b") } });
    expect(JSON.stringify(report.resources)).toContain('"one"');
  });

  it("change their consumer once a render brings them", async () => {
    const report = await planOf({ base: baseWith({}, { namePrefix: "prod-" }), head });
    expect(actions(report)).toEqual(["prod: update a", "prod: update prod-vars"]);
  });

  it("change a consumer that was rendered without them", async () => {
    const base = {
      ...baseWith({}, { namePrefix: "prod-" }),
      "web/a.yaml": kustomization("child", `\${value:=none}`),
      "one/b.yaml": configMap("b"),
      "two/c.yaml": configMap("c"),
    };
    expect(actions(await planOf({ base, head }))).toEqual([
      "prod: create c",
      "prod: delete b",
      "prod: update prod-vars",
    ]);
  });
});

describe("a change to the roots", () => {
  const web = application("web", "web");

  it("creates nothing when a new owner takes over what was applied by hand", async () => {
    const base = {
      "apps/web.yaml": web,
      "apps/b.yaml": configMap("b", {}, { namespace: "argocd" }),
      "web/a.yaml": configMap("a"),
    };
    const report = await planOf({ base, head: { "bootstrap/root.yaml": parentOf("root", "apps") } });
    const created = report.resources.filter(({ action }) => action === "create");
    expect([created.map(({ name }) => name), actions(report)]).toEqual([["root"], []]);
  });

  const base = { "envs/prod/web.yaml": web, "envs/stg/web.yaml": web, "web/a.yaml": configMap("a") };

  it("keeps a cluster whose folder is renamed", async () => {
    const report = await planOf({ base, head: { "envs/staging/web.yaml": web }, deleted: ["envs/stg"] });
    expect([clustersOf(report), actions(report)]).toEqual([["envs/prod", "envs/staging"], []]);
    expect(report.warnings).toContainEqual(expect.stringMatching(/envs\/stg .* envs\/staging .* same cluster/));
  });

  it("does not take a cluster with other owners for the same", async () => {
    const head = { "envs/dev/web.yaml": [web, application("db", "db")], "db/b.yaml": configMap("b") };
    expect(actions(await planOf({ base, head, deleted: ["envs/stg"] }))).toContain("envs/stg: delete a");
  });
});

describe.skipIf(!hasTools)("what an owner reads is no root", () => {
  const base = { "apps/web.yaml": kustomization("web", "web"), "web/a.yaml": configMap("a") };

  it.each(["tag", "semver"])("when it reads it at a %s", async (field) => {
    const pinned = (version) => ({
      "clusters/prod/flux-system/sync.yaml": [gitRepository({ [field]: version }), fluxParent("self", "clusters/prod")],
      "clusters/prod/apps.yaml": fluxParent("apps", "apps"),
    });
    const folder = enter({ base: { ...base, ...pinned("1.0.0") }, head: { "web/a.yaml": EDITED } });
    git(folder, "tag", "1.0.0", "main");
    git(folder, "tag", "2.0.0");
    writeFiles(folder, pinned("2.0.0"));
    const report = await plan({ base: "main", offline: true });
    expect([clustersOf(report), actions(report)]).toEqual([["prod"], ["prod: update a"]]);
  });

  it("when the nearest source of that name is this repository", async () => {
    const apps = fluxParent("apps", "apps", { sourceRef: { kind: "GitRepository", name: "fleet" } });
    const sources = {
      "clusters/dev/source.yaml": gitRepository({ branch: "main" }, "fleet", "https://git.example.invalid/other.git"),
      "clusters/prod/sources/source.yaml": gitRepository({ branch: "main" }, "fleet"),
      "clusters/prod/apps.yaml": apps,
    };
    const report = await planOf({ base: { ...base, ...sources }, head: { "web/a.yaml": EDITED } }, { offline: true });
    expect(actions(report)).toEqual(["prod: update a"]);
  });
});

it("names the charts that may be the root", async () => {
  const base = {
    "charts/apps/Chart.yaml": { apiVersion: "v2", name: "apps", version: "1.0.0" },
    "charts/apps/templates/web.yaml": application("web", "{{ .Values.path }}"),
    "charts/web/Chart.yaml": { apiVersion: "v2", name: "web", version: "1.0.0" },
    "charts/web/templates/a.yaml": configMap("a"),
  };
  await expect(planOf({ base })).rejects.toThrow(/templates of charts\/apps seem.*kubedelta plan charts\/apps/);
});
