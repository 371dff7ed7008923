import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { hasRegistry, helm, PASSWORD, startChartRepository, startRegistry, USER } from "./chart-servers.js";
import {
  ciphertext,
  configMap,
  encrypted,
  generator,
  helmRelease,
  kustomization,
  named,
  namesOf,
  prepare,
  render,
  secret,
  source,
  THIS_SOURCE,
  unknownOf,
  variable,
} from "./flux-support.js";
import { hasTools, scratchFolder, writeFiles } from "./support.js";

const annotated = (name, annotation) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}, annotations: {${annotation}}}\n`;
const files = {
  "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "web/values.yaml": "greeting: default\npassword: none\n",
  "web/small.yaml": "password: small\n",
  "web/crds/widget.yaml":
    "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: crd}\n",
  "web/templates/hook.yaml": annotated("hook", "helm.sh/hook: pre-upgrade"),
  "web/templates/test.yaml": annotated("test", "helm.sh/hook: test"),
  "web/templates/kept.yaml": annotated("kept", "helm.sh/resource-policy: keep"),
  "web/templates/main.yaml": `apiVersion: example.com/v1
kind: Widget
metadata: {name: main}
release: {{ .Release.Namespace }}/{{ .Release.Name }}
version: {{ .Chart.Version }}
checksum: {{ .Values.password | toString | sha256sum | quote }}
values: {{ toJson .Values }}
`,
};
const fromGit = (chart = {}) => ({ chart: { spec: { chart: "./web", sourceRef: THIS_SOURCE, ...chart } } });
const release = (spec = {}) => helmRelease({ ...fromGit(), ...spec });
const mainOf = async (owner, ...objects) => named(await render(owner, { files, objects }), "main");
const reference = (kind, name, rest = {}) => ({ kind, name, ...rest });

describe.skipIf(!hasTools)("values", () => {
  it("merges valuesFrom in order, and then the inline values", async () => {
    const valuesFrom = [
      reference("ConfigMap", "first"),
      reference("ConfigMap", "first", { valuesKey: "more" }),
      reference("ConfigMap", "first", { valuesKey: "missing", optional: true }),
      reference("Secret", "missing", { optional: true }),
    ];
    const first = configMap("first", { "values.yaml": "a: {b: 1, c: 1, d: 1}", more: "a: {c: 2, d: 2}" });
    const main = await mainOf(release({ valuesFrom, values: { a: { d: 3 } } }), first);
    expect(main.object.values.a).toEqual({ b: 1, c: 2, d: 3 });
    expect(main.unknown).toBeUndefined();
  });

  it("reads the value for a targetPath as --set does", async () => {
    const data = { "a.count": "3", "a.text": '"3"', "a.list": "{x,true}", "b[1].c": "x\\,y", "d\\.e": "007" };
    const valuesFrom = Object.keys(data).map((key) =>
      reference("ConfigMap", "set", { valuesKey: key, targetPath: key }),
    );
    const main = await mainOf(release({ valuesFrom, values: { a: { count: 1 } } }), configMap("set", data));
    const expected = { a: { count: 3, text: "3", list: ["x", true] }, b: [null, { c: "x,y" }], "d.e": "007" };
    expect(main.object.values).toMatchObject(expected);
  });

  it("names a key that is missing", async () => {
    const owner = release({ valuesFrom: [reference("ConfigMap", "empty")] });
    await expect(mainOf(owner, configMap("empty"))).rejects.toThrow("flux-system/empty has no key values.yaml");
  });

  it("puts valuesFiles in place of the chart's values", async () => {
    const main = await mainOf(
      release(fromGit({ valuesFiles: ["web/small.yaml", "none"], ignoreMissingValuesFiles: true })),
    );
    expect(main.object.values).toEqual({ password: "small" });
  });

  const whole = reference("Secret", "private");
  const single = { ...whole, valuesKey: "word", targetPath: "password" };
  const sopsFile = JSON.stringify(encrypted({ password: ciphertext("YQ==") }));

  it.each([
    ["a plain Secret", whole, [secret("private", { "values.yaml": "password: hunter2" })]],
    ["a plain Secret's number", single, [secret("private", { word: "7654321" })]],
    ["an encrypted Secret", single, [encrypted(secret("private", { word: ciphertext("YQ==") }))]],
    ["an encrypted file", whole, [secret("private", { "values.yaml": sopsFile })]],
    ["an absent Secret", single, []],
  ])("finds the fields that a value of %s reaches", async (_, valuesFrom, objects) => {
    const owner = release({ valuesFrom: [valuesFrom], values: { greeting: "hello" } });
    const main = await mainOf(owner, ...objects);
    expect(unknownOf(main)).toEqual(["checksum", "values.password"]);
    expect(main.object.values.greeting).toBe("hello");
    expect(JSON.stringify(main.object)).not.toMatch(/hunter2|7654321|ENC\[|sops/);
  });

  it("follows a variable from a Kustomization through the chart", async () => {
    const parent = kustomization({ postBuild: { substituteFrom: [whole] } });
    const stated = release({ values: { password: `x-${variable("WORD")}` } });
    const { manifests } = await render(parent, { files: { "apps/web.yaml": stated } });
    expect(unknownOf(await mainOf(manifests[0]))).toEqual(["checksum", "values.password"]);
  });

  it("warns of a values file of which nothing is known, and notices its change", async () => {
    const recipeFor = (text) =>
      prepare(release({ valuesFrom: [whole] }), {
        files,
        objects: [encrypted(secret("private", { "values.yaml": ciphertext(text) }))],
      });
    const [before, after] = await Promise.all(["YQ==", "Yg=="].map(recipeFor));
    expect(after.fingerprint).not.toBe(before.fingerprint);
    expect(after.unseen).not.toBe(before.unseen);
    expect((await after.render()).warnings.join()).toContain("without a values file that comes from Secret");
  });
});

describe.skipIf(!hasTools)("a release", () => {
  it.each([
    [{}, "flux-system/web"],
    [{ targetNamespace: "shop" }, "shop/shop-web"],
    [{ targetNamespace: "shop", releaseName: "own" }, "shop/own"],
  ])("is named by %j", async (spec, expected) => expect((await mainOf(release(spec))).object.release).toBe(expected));

  it("runs post-renderers in order, and adds commonMetadata to all but crds/", async () => {
    const renderer = (op, value) => ({
      kustomize: { patches: [{ target: { kind: "Widget" }, patch: JSON.stringify([{ op, path: "/x", value }]) }] },
    });
    const postRenderers = [renderer("add", 1), renderer("replace", 2)];
    const input = await render(release({ postRenderers, commonMetadata: { labels: { team: "shop" } } }), { files });
    expect(named(input, "main").object).toMatchObject({ x: 2, metadata: { labels: { team: "shop" } } });
    expect(named(input, "crd").object.metadata.labels).toBeUndefined();
    expect(named(input, "hook").helmRole).toBe("hook");
  });

  it.each([
    [{}, ["crd", "hook", "kept", "main"]],
    [{ test: { enable: true }, install: { crds: "Skip" } }, ["hook", "kept", "main", "test"]],
    [{ install: { disableHooks: true }, upgrade: { disableHooks: true } }, ["crd", "kept", "main"]],
  ])("with %j has %j", async (spec, names) => expect(namesOf(await render(release(spec), { files }))).toEqual(names));

  it("says what Helm leaves alone", async () => {
    const recipe = await prepare(release(), { files });
    const input = await recipe.render();
    const spared = input.manifests.filter((manifest) => recipe.spares(manifest, true));
    expect(namesOf({ manifests: spared })).toEqual(["crd", "hook", "kept"]);
    expect(recipe.whyNotUpdated(named(input, "crd"))).toContain("crds: Create");
    const replacing = await prepare(release({ upgrade: { crds: "CreateReplace" }, suspend: true }), { files });
    expect(replacing.whyNotUpdated(named(input, "crd"))).toBeUndefined();
    expect(replacing.spares(named(input, "main"), true)).toContain("is suspended");
  });

  it("takes its chart from a generated artifact", async () => {
    const copy = [
      { from: "@repo/web/**", to: "@artifact/chart/" },
      { from: "@repo/web/small.yaml", to: "@artifact/chart/values.yaml", strategy: "Merge" },
    ];
    const main = await mainOf(helmRelease({ chartRef: reference("ExternalArtifact", "part") }), generator(copy));
    expect(main.object.values).toEqual({ greeting: "default", password: "small" });
    expect(main.location.file).toBe("web/templates/main.yaml");
  });

  it("asks no address that is a stand-in", async () => {
    const repository = source("OCIRepository", "web", { url: "oci://127.0.0.1:1/unknown-0123456789/web" });
    const owner = helmRelease({ chartRef: reference("OCIRepository", "web") });
    await expect(mainOf(owner, repository)).rejects.toThrow("address or version of OCIRepository flux-system/web");
  });
});

describe.skipIf(!hasTools || !hasRegistry)("packaged charts", () => {
  let repository: Awaited<ReturnType<typeof startChartRepository>>;
  let registry: Awaited<ReturnType<typeof startRegistry>>;
  beforeAll(async () => {
    const folder = scratchFolder();
    writeFiles(folder, files);
    [repository, registry] = await Promise.all([startChartRepository(folder), startRegistry(scratchFolder())]);
    for (const name of ["HELM_CONFIG_HOME", "DOCKER_CONFIG"]) vi.stubEnv(name, scratchFolder());
    await helm("registry", "login", registry.host, "--plain-http", "--username", USER, "--password", PASSWORD);
    for (const version of ["1.0.0", "1.1.0"]) {
      await helm("package", join(folder, "web"), `--version=${version}`, `--destination=${folder}`);
      await helm("push", join(folder, `web-${version}.tgz`), `oci://${registry.host}/charts`, "--plain-http");
    }
    await helm("repo", "index", folder);
  });
  afterAll(() => {
    repository.stop();
    registry.stop();
  });

  const spec = (rest) => ({ chart: "web", sourceRef: reference("HelmRepository", "charts"), ...rest });

  it("come from a HelmRepository of either type", async () => {
    const http = source("HelmRepository", "charts", { url: repository.url });
    const oci = source("HelmRepository", "charts", { type: "oci", url: `oci://${registry.host}/charts` });
    const newest = await mainOf(helmRelease({ chart: { spec: spec({}) } }), http);
    const ranged = await mainOf(helmRelease({ chart: { spec: spec({ version: "1.0.x" }) } }), oci);
    expect([newest.object.version, ranged.object.version]).toEqual(["1.1.0", "1.0.0"]);
  });

  it("come from a HelmChart, with its valuesFiles", async () => {
    const objects = [
      source("HelmRepository", "charts", { url: repository.url }),
      source("HelmChart", "web", spec({ version: "1.0.0", valuesFiles: ["small.yaml"] })),
    ];
    const main = await mainOf(helmRelease({ chartRef: reference("HelmChart", "web") }), ...objects);
    expect(main.object.values).toEqual({ password: "small" });
  });

  it.each([
    [{ tag: "1.0.0" }, "1.0.0"],
    [{ tag: "1.0.0", semver: "1.x" }, "1.1.0"],
  ])("come from an OCIRepository at %j", async (ref, version) => {
    const chart = source("OCIRepository", "web", { url: `oci://${registry.host}/charts/web`, ref });
    const main = await mainOf(helmRelease({ chartRef: reference("OCIRepository", "web") }), chart);
    expect(main.object.version).toBe(version);
  });
});
