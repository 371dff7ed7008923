import { describe, expect, it } from "vitest";
import { plan } from "../../src/index.js";
import { planExitCode } from "../../src/report/plan-report.js";
import { ciphertext, encrypted } from "./flux-support.js";
import { actions, application, configMap, enter, failed, kustomization, planOf } from "./repository.js";
import { commit, git, hasTools, link, scratchFolder, writeFiles } from "./support.js";

describe.skipIf(!hasTools)("a change that cannot be followed", () => {
  it("fails a parent that cannot be rendered, when an owner below it reads the file", async () => {
    const base = {
      "clusters/prod/apps.yaml": kustomization("apps", "apps"),
      "apps/kustomization.yaml": "resources: [web.yaml]\ngenerators: [plugin.yaml]\n",
      "apps/plugin.yaml": { apiVersion: "example.com/v1", kind: "Plugin", metadata: { name: "plugin" } },
      "apps/web.yaml": kustomization("web", "web"),
      "web/kustomization.yaml": "configMapGenerator: [{name: web, files: [nginx.conf]}]\n",
      "web/nginx.conf": "gzip on;\n",
    };
    const report = await planOf({ base, head: { "web/nginx.conf": "gzip off;\n" } });
    expect(failed(report)).toEqual(["apps"]);
    expect(report.owners.find(({ name }) => name === "apps").message).toContain("below it reads web/nginx.conf");
    git(process.cwd(), "reset", "--hard", "main");
    commit(process.cwd(), { "README.md": "words\n" });
    expect(failed(await plan({ base: "main" }))).toEqual([]);
  });

  it("fails an owner that reads a submodule which moves", async () => {
    const library = scratchFolder();
    commit(library, { "base/kustomization.yaml": "resources: []\n" });
    const folder = enter({
      base: {
        "apps/web.yaml": application("web", "web"),
        "web/kustomization.yaml": "resources: [../vendor/base]\n",
      },
    });
    git(folder, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor");
    git(folder, "branch", "--force", "main", commit(folder, {}));
    commit(`${folder}/vendor`, { "base/new.yaml": configMap("new") });
    commit(folder, {});
    const report = await plan({ base: "main" });
    expect(failed(report)).toEqual(["web"]);
    expect(report.warnings.join()).toContain("The submodule vendor changes");
  });

  it("counts a changed values file that is encrypted whole", async () => {
    const values = (text) =>
      encrypted({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "values", namespace: "flux-system" },
        stringData: { "values.yaml": ciphertext(text) },
      });
    const chart = { spec: { chart: "./chart", sourceRef: { kind: "GitRepository", name: "flux-system" } } };
    const base = {
      "clusters/prod/web.yaml": {
        apiVersion: "helm.toolkit.fluxcd.io/v2",
        kind: "HelmRelease",
        metadata: { name: "web", namespace: "flux-system" },
        spec: { chart, valuesFrom: [{ kind: "Secret", name: "values" }] },
      },
      "clusters/prod/values.yaml": values("YQ=="),
      "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "chart/templates/map.yaml": configMap("web"),
    };
    const report = await planOf({ base, head: { "clusters/prod/values.yaml": values("Yg==") } });
    expect(report.owners.find(({ name }) => name === "web")).toMatchObject({
      state: "changed",
      changesUnreadValues: true,
    });
    expect(planExitCode({ ...report, resources: [] })).toBeGreaterThan(0);
  });
});

it("takes the target of a link as read", async () => {
  const base = {
    "apps/web.yaml": application("web", "web"),
    "common/map.yaml": configMap("web"),
    "web/map.yaml": link("../common/map.yaml"),
  };
  const report = await planOf({ base, head: { "common/map.yaml": configMap("web", { a: "2" }) } });
  expect(actions(report)).toEqual(["in-cluster: update web"]);
  expect(report.warnings.join()).not.toContain("No owner reads");
});

it("fails a source whose path is mistyped, and deletes nothing", async () => {
  const config = (path) => `version: 1\nsources: [{name: web, files: [${path}]}]\n`;
  const base = { "kubedelta.yaml": config("web"), "web/map.yaml": configMap("web") };
  const report = await planOf({ base, head: { "kubedelta.yaml": config("wbe") } });
  expect(failed(report)).toEqual(["web"]);
  expect(actions(report)).toEqual([]);
});

describe("a configuration under review", () => {
  const url = "https://git.example.com/other.git";
  const other = () => {
    const folder = scratchFolder();
    commit(folder, { "web/map.yaml": configMap("other") });
    return folder;
  };
  const mapping = (path) => ({ "kubedelta.yaml": `version: 1\nrepositories: [{url: "${url}", path: "${path}"}]\n` });
  const base = { "apps/own.yaml": application("own", "own"), "own/map.yaml": configMap("own") };
  const added = { "apps/web.yaml": application("web", "web", {}, { repoURL: url }) };

  it("cannot add a clone, unless --config names the file", async () => {
    const report = await planOf({ base, head: { ...added, ...mapping(other()) } }, { offline: true });
    expect(failed(report)).toEqual(["web"]);
    expect(report.warnings.join()).toContain(`names the clone of ${url}`);
    const trusted = await plan({ base: "main", offline: true, config: "kubedelta.yaml" });
    expect(actions(trusted)).toEqual(["in-cluster: create other"]);
  });

  it("keeps a clone that the base names", async () => {
    const config = mapping(other());
    const head = { ...added, "kubedelta.yaml": `# edited\n${config["kubedelta.yaml"]}` };
    const report = await planOf({ base: { ...base, ...config }, head }, { offline: true });
    expect(actions(report)).toEqual(["in-cluster: create other"]);
  });

  it("leaves the user's uncommitted edit alone", async () => {
    writeFiles(enter({ base, head: added }), mapping(other()));
    expect(actions(await plan({ base: "main", offline: true }))).toEqual(["in-cluster: create other"]);
  });

  it("cannot add a cluster's live state", async () => {
    const config = "version: 1\nclusters: [{name: in-cluster, snapshot: absent.snapshot}]\n";
    const report = await planOf({ base, head: { "kubedelta.yaml": config, "own/map.yaml": configMap("new") } });
    expect(report.clusters[0].against.type).toBe("revision");
    expect(report.warnings.join()).toContain("names the live state of in-cluster");
  });

  it("never takes the repository's own files for a clone", async () => {
    const head = { ...added, ...mapping("inner"), "inner/HEAD": "ref: refs/heads/main\n" };
    await expect(planOf({ base, head }, { config: "kubedelta.yaml" })).rejects.toThrow("part of this repository");
  });
});
