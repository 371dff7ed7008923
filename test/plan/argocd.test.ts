import { describe, expect, it } from "vitest";
import { chart, configMap, FILES } from "./argocd-examples.js";
import { repositoryOf } from "./argocd-support.js";
import { hasTools } from "./support.js";

const hook = (phase) => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: { generateName: "notify-", annotations: { "argocd.argoproj.io/hook": phase } },
});
const repository = repositoryOf({
  "hooks/notify.yaml": [hook("PreSync"), hook("PostSync")],
  ...FILES,
  "jsonnet/main.jsonnet": "import '../lib/web.libsonnet'",
  "lib/web.libsonnet": "{}",
  "inflated/kustomization.yaml": "helmCharts:\n- name: web\n",
  ...chart("inflated/charts/web"),
  "overridden/.argocd-source-team_shop.yaml": "{helm: {releaseName: of-the-team}}",
});
const prepare = (sources, spec = {}, metadata = {}, context = {}) =>
  repository.prepare(repository.application(sources, spec, metadata), context);
const objectsOf = async (recipe) => (await recipe.render()).manifests.map(({ object }) => object);
const valuesOf = async (recipe) => JSON.parse((await objectsOf(recipe))[0].data.values);
const CHART = Object.keys(chart("chart")).concat("chart/near.yaml");
const argocdCm = (data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "argocd-cm", namespace: "argocd" },
  data,
});

describe("the files of an Application", () => {
  it.each([
    [[{ path: "plain", directory: { include: "*.json" } }], ["plain/b.json"]],
    [[{ path: "chart", helm: { valueFiles: ["../values/named.yaml"] } }], [...CHART, "values/named.yaml"]],
    [
      [{ path: "chart", helm: { fileParameters: [{ name: "a", path: "/values/text.txt" }] } }],
      [...CHART, "values/text.txt"],
    ],
    [
      [{ repoURL: "http://charts.invalid", chart: "web", helm: { valueFiles: ["$v/layers/*.yaml"] } }, { ref: "v" }],
      ["layers/b.yaml", "layers/z.yaml"],
    ],
    [
      [{ path: "base", kustomize: { components: ["../component"] } }],
      ["base/kustomization.yaml", "base/web.json", "component/kustomization.yaml"],
    ],
    [[{ path: "plain", targetRevision: "v1" }], []],
    [[{ path: "plain", repoURL: "https://git.invalid/other" }], []],
  ])("%j", async (sources, files) => {
    expect((await prepare(sources)).files.toSorted()).toEqual(files.toSorted());
  });
});

describe("the values files of others, inside a shared chart", () => {
  const remote =
    "{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: a, repository: 'oci://a.invalid'}]}";

  it.each([
    ["are not read", {}, false],
    ["may be read by a template", { "web/templates/a.yaml": '{{ .Files.Glob "*" }}' }, true],
    ["may be read by a value", { "web/values-a.yaml": `a: '{{ .Files.Get "values-b.yaml" }}'` }, true],
    ["may be read by a library", { "web/Chart.yaml": remote }, true],
  ])("%s", async (_, more, isRead) => {
    const shared = repositoryOf({ ...chart("web"), "web/values-a.yaml": "{}", "web/values-b.yaml": "{}", ...more });
    const source = { path: "web", helm: { valueFiles: ["values-a.yaml"] } };
    const { files } = await shared.prepare(shared.application([source]));
    expect(files).toEqual(expect.arrayContaining([...Object.keys(chart("web")), "web/values-a.yaml"]));
    expect(files.includes("web/values-b.yaml")).toBe(isRead);
  });
});

describe("what cannot be rendered", () => {
  it.each([
    [{ path: "jsonnet" }, "main.jsonnet is Jsonnet", "lib/web.libsonnet"],
    [{ path: "second", plugin: {} }, "runs no plugins", "second/a.yaml"],
    [{ path: "second", kustomize: { namePrefix: "a" } }, "has no kustomization.yaml", "second/a.yaml"],
    [{ path: "chart", helm: { valueFiles: ["secrets://a.yaml"] } }, "secrets:// URL", "chart/Chart.yaml"],
    [{ path: "chart", helm: { values: "a: [" } }, "helm.values is not valid YAML", "chart/Chart.yaml"],
  ])("%j fails, and still has its files", async (source, cause, file) => {
    const recipe = await prepare([source]);
    expect(recipe.files).toContain(file);
    await expect(recipe.render()).rejects.toThrow(cause);
  });

  it("follows a plugin's manifest-generate-paths", async () => {
    const annotations = { "argocd.argoproj.io/manifest-generate-paths": "../lib; /values/n*.yaml" };
    const { files } = await prepare([{ path: "second", plugin: { name: "a" } }], {}, { annotations });
    expect(files).toEqual(["second/a.yaml", "lib/web.libsonnet", "values/named.yaml"]);
  });

  it("keeps a path inside the repository", async () => {
    await expect((await prepare([{ path: "../other" }])).render()).rejects.toThrow("leads out of the repository");
  });
});

describe.skipIf(!hasTools)("sources", () => {
  it("takes a chart from another repository, and its values from this one", async () => {
    const other = repositoryOf(chart("web"));
    const helm = { valueFiles: ["$values/values/named.yaml"] };
    const repoURL = "https://git.invalid/charts";
    const sources = [{ repoURL, path: "web", targetRevision: "main", helm }, { ref: "values" }];
    const recipe = await prepare(sources, {}, {}, { repositories: [{ url: repoURL, path: other.folder }] });
    expect(recipe.files).toEqual(["values/named.yaml"]);
    expect(await valuesOf(recipe)).toEqual({ kept: "default", last: "named", named: true });
    expect((await recipe.render()).manifests[0].location.file).toBe("apps/shop.yaml");
  });

  it.each([
    [
      { repoURL: "https://charts.invalid", chart: "web", targetRevision: "1.*" },
      { type: "repository", url: "https://charts.invalid", name: "web", version: "1.*" },
    ],
    [
      { repoURL: "registry.invalid/charts", chart: "web", targetRevision: "1.0.0" },
      { type: "repository", url: "oci://registry.invalid/charts", name: "web", version: "1.0.0" },
    ],
    [
      { repoURL: "oci://registry.invalid/web", path: ".", targetRevision: "^1.0.0" },
      { type: "oci", url: "oci://registry.invalid/web", semver: "^1.0.0" },
    ],
  ])("asks for the chart of %j", async (source, location) => {
    const requests = [];
    const record = async (request) => {
      requests.push(request);
      return { manifests: [], problems: [] };
    };
    const helm = { valueFiles: ["/ci/a.yaml"], skipCrds: true, skipTests: true };
    await (await prepare([{ ...source, helm }], {}, {}, { renderers: { chart: record } })).render();
    expect(requests).toMatchObject([{ chart: location, skipCrds: true, skipTests: true, skipSchemaValidation: false }]);
    expect(requests[0].values[0]).toEqual({ type: "chart-file", path: "ci/a.yaml", isOptional: false });
  });

  it("renders a hydrator's dry source", async () => {
    const sourceHydrator = { drySource: { repoURL: repository.url, path: "second" }, syncSource: { path: "out" } };
    expect((await prepare([{ path: "plain" }], { sourceHydrator })).files).toEqual(["second/a.yaml"]);
  });

  it("warns of an object that two sources hold", async () => {
    const { warnings } = await (await prepare([{ path: "plain" }, { path: "second" }])).render();
    expect(warnings).toEqual([expect.stringContaining("ConfigMap a more than once")]);
  });

  it("keeps each of two hooks with one generateName", async () => {
    expect(await objectsOf(await prepare([{ path: "hooks" }]))).toHaveLength(2);
  });

  it("takes the commit for unknown, and for another at each change", async () => {
    const source = { path: "chart", helm: { parameters: [{ name: "tag", value: "$ARGOCD_APP_REVISION_SHORT" }] } };
    const recipe = await prepare([source]);
    expect((await recipe.render()).manifests[0].unknown).toMatchObject([{ path: ["data", "values"] }]);
    const later = repositoryOf({ ...FILES, "README.md": configMap("unrelated") });
    const next = await later.prepare(repository.application([source]), { isThisRepository: () => true });
    expect(next.settings).not.toEqual(recipe.settings);
  });
});

describe.skipIf(!hasTools)("argocd-cm", () => {
  it.each([[[]], [[argocdCm({ "kustomize.buildOptions": "--enable-helm" })]]])(
    "allows helmCharts: %j",
    async (objects) => {
      expect(await objectsOf(await prepare([{ path: "inflated" }], {}, {}, { objects }))).toHaveLength(1);
    },
  );

  it("refuses helmCharts without --enable-helm", async () => {
    const recipe = await prepare([{ path: "inflated" }], {}, {}, { objects: [argocdCm({})] });
    await expect(recipe.render()).rejects.toThrow("add --enable-helm");
  });

  it("shows that an Application is outside Argo CD's namespace", async () => {
    const recipe = await prepare([{ path: "overridden" }], {}, { namespace: "team" }, { objects: [argocdCm({})] });
    expect((await objectsOf(recipe))[0].metadata.name).toBe("of-the-team");
  });
});

describe("the destination", () => {
  const secret = (name, server) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "cluster" } },
    data: { name: btoa(name), server: btoa(server) },
  });
  const context = {
    clusters: [{ name: "staging", server: "https://staging.invalid" }],
    objects: [secret("production", "https://production.invalid/"), secret("hub", "https://kubernetes.default.svc")],
  };

  it.each([
    [{ name: "in-cluster" }, undefined],
    [{ name: "hub" }, undefined],
    [{ name: "edge" }, "edge"],
    [{ server: "https://staging.invalid/" }, "staging"],
    [{ server: "https://production.invalid" }, "production"],
    [{ server: "https://user:password@other.invalid" }, "https://other.invalid"],
  ])("%j", async (destination, cluster) => {
    expect((await prepare([{ path: "second" }], { destination }, {}, context)).cluster).toBe(cluster);
  });

  it("must be one", async () => {
    await expect(prepare([{ path: "second" }], { destination: {} })).rejects.toThrow("either a server or a name");
  });

  it("is rendered where Argo CD manages its metadata, and is never deleted", async () => {
    const syncOptions = ["CreateNamespace=true", "ServerSideApply=true"];
    const plain = await prepare([{ path: "second" }], { syncPolicy: { syncOptions } });
    expect(plain).toMatchObject({ namespace: "shop", serverSide: true });
    expect(await objectsOf(plain)).toHaveLength(1);
    const managedNamespaceMetadata = { labels: { team: "a" } };
    const managed = await prepare([{ path: "second" }], { syncPolicy: { syncOptions, managedNamespaceMetadata } });
    const [namespace] = (await managed.render()).manifests;
    expect(namespace.object).toMatchObject({ kind: "Namespace", metadata: { name: "shop", labels: { team: "a" } } });
    expect(plain.spares(namespace, false)).toContain("CreateNamespace");
  });
});

describe("what is spared", () => {
  const finalizers = ["resources-finalizer.argocd.argoproj.io/background"];
  const object = (annotations = {}) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", annotations } });
  const withOption = (option) => object({ "argocd.argoproj.io/sync-options": option });
  const crd = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata: { name: "a" } };
  const reason = (text) => text && expect.stringContaining(text);

  it.each([
    [{ automated: { prune: true } }, object(), undefined],
    [{ automated: { prune: true } }, withOption("Delete=false"), undefined],
    [{ automated: { prune: true } }, withOption("Validate=false, Prune=false"), "Prune=false"],
    [{ automated: {} }, object(), "does not prune"],
    [{ automated: { enabled: false } }, object(), undefined],
    [{ syncOptions: ["Prune=false"] }, object(), "Prune=false"],
  ])("from pruning: %j %j", async (syncPolicy, object, why) => {
    const recipe = await prepare([{ path: "second" }], { syncPolicy });
    expect(recipe.spares({ object }, false)).toEqual(reason(why));
  });

  it.each([
    [[], object(), "no resources finalizer"],
    [finalizers, object(), undefined],
    [finalizers, withOption("Prune=false"), undefined],
    [finalizers, withOption("Delete=false"), "Delete=false"],
    [finalizers, object({ "helm.sh/resource-policy": "keep" }), "keep"],
    [finalizers, crd, "CRD"],
  ])("from the deletion of its Application: %j %j", async (finalizers, object, why) => {
    const recipe = await prepare([{ path: "second" }], { syncPolicy: { automated: {} } }, { finalizers });
    expect(recipe.spares({ object }, true)).toEqual(reason(why));
  });
});
