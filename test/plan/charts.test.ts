import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { formatPath } from "../../src/object/path.js";
import { FACTS_VERSION } from "../../src/schema/builtin/index.js";
import { Cache } from "../../src/system/cache.js";
import { chartFiles } from "../../src/tools/helm/chart-inputs.js";
import { createChartRenderer } from "../../src/tools/helm/chart-renderer.js";
import { settingArguments } from "../../src/tools/helm/chart-values.js";
import { parseRendered } from "../../src/tools/helm/rendered.js";
import { findTool } from "../support/binaries.js";
import {
  hasRegistry,
  helm,
  PASSWORD,
  startChartRepository,
  startRegistry,
  treeAt,
  USER,
  writeFiles,
} from "./chart-servers.js";

const root = mkdtempSync(join(tmpdir(), "kubedelta-charts-"));
const scratch = (files = {}) => writeFiles(mkdtempSync(join(root, "s")), files);
const treeOf = (files) => treeAt(scratch(files));
const renderers = [];
afterAll(() => {
  for (const renderer of renderers) renderer.close();
  rmSync(root, { recursive: true });
});

const chartYaml = (name, more = {}) => JSON.stringify({ apiVersion: "v2", name, version: "1.0.0", ...more });
const configMap = (name, data = "") => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${data}\n`;
const ECHO = configMap("{{ .Chart.Name }}", "  version: {{ .Chart.Version }}\n  values: {{ toJson .Values | quote }}");
const dataOf = ({ manifests }) => manifests[0].object.data;
const objectsOf = ({ manifests }) => manifests.map(({ object }) => object);

/** One run of kubedelta. `programs` counts the times that it starts Helm. */
function startRun({ offline = false, showSecrets = false, cache = new Cache(scratch()) } = {}) {
  const run = { programs: 0, cache };
  const limit = (work) => {
    run.programs++;
    return work();
  };
  const renderer = createChartRenderer({ offline, showSecrets, cache, limit });
  renderers.push(renderer);
  const render = (chart, more = {}) => renderer.chart({ chart, release: "r", namespace: "shop", values: [], ...more });
  const renderTree = (tree, more = {}) => render({ type: "folder", tree, path: "app" }, more);
  return Object.assign(run, { render, renderTree, template: renderer.template });
}

const appWith = (template, files = {}) =>
  treeOf({ "app/Chart.yaml": chartYaml("app"), "app/templates/a.yaml": template, ...files });
const dependingOn = (dependencies, files = {}) =>
  treeOf({ "app/Chart.yaml": chartYaml("app", { dependencies }), ...files });

describe("the files of a chart", () => {
  it("are its own and those of its file:// dependencies", () => {
    const others = { "lib/Chart.yaml": chartYaml("lib"), "other/Chart.yaml": chartYaml("other") };
    const tree = dependingOn([{ name: "lib", repository: "file://../lib" }], others);
    expect(chartFiles(tree, "./app/")).toEqual(["app/Chart.yaml", "lib/Chart.yaml"]);
  });

  it.each(["file://../../lib", "file:///lib"])("never come from %s", (repository) => {
    expect(() => chartFiles(dependingOn([{ name: "lib", repository }]), "app")).toThrow("leads out of the repository");
  });

  it("never come through a link that leaves the repository", () => {
    const folder = scratch({ "app/Chart.yaml": chartYaml("app") });
    symlinkSync(join(scratch({ outside: "a: 1" }), "outside"), join(folder, "app/values.yaml"));
    expect(() => chartFiles(treeAt(folder), "app")).toThrow("the link app/values.yaml leads to nothing");
  });
});

it("keeps the text of a setting out of Helm's arguments", () => {
  const settings = [
    { flag: "set", text: "db.password=hunter2" },
    { flag: "set-literal", text: "token=a,b" },
  ] as const;
  expect(settingArguments(settings, () => "file")).toEqual(["--set-file=db.password=file", "--set-file=token=file"]);
});

describe.each(["helm3", "helm4"] as const)("with %s", (tool) => {
  const test = it.skipIf(!findTool(tool));
  const archives = scratch();
  const archive = (version) => join(archives, `web-${version}.tgz`);
  let repository: Awaited<ReturnType<typeof startChartRepository>>;
  const web = (version, url = repository.url) => ({ type: "repository", url, name: "web", version });

  beforeAll(async () => {
    repository = await startChartRepository(archives);
    if (!findTool(tool)) return;
    vi.stubEnv("PATH", `${findTool(tool)}${delimiter}${process.env.PATH}`);
    for (const name of ["HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"])
      vi.stubEnv(name, scratch());
    const chart = scratch({
      "Chart.yaml": chartYaml("web"),
      "values.yaml": "size: 1",
      "large.yaml": "size: 9",
      "templates/a.yaml": ECHO,
    });
    const versions = ["1.0.0", "1.1.0", "2.0.0"];
    await Promise.all(versions.map((version) => helm("package", chart, "--version", version, "-d", archives)));
    await helm("repo", "index", archives);
  });
  afterAll(() => {
    repository.stop();
    vi.unstubAllEnvs();
  });

  test("renders what helm dependency build and helm template do, and leaves the repository alone", async () => {
    const dependencies = [
      { name: "lib", version: "1.x", repository: "file://../lib", alias: "first" },
      { name: "lib", version: "1.x", repository: "file://../lib", alias: "second" },
      { name: "web", version: "1.0.0", repository: repository.url, alias: "old" },
      { name: "web", version: ">=1.1, <2", repository: repository.url, alias: "new" },
    ];
    const tree = dependingOn(dependencies, {
      "app/.helmignore": "# drafts\n*.draft.yaml\ntests/\n",
      "app/values.yaml": "second: {size: 2}",
      "app/crds/a.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n",
      "app/templates/a.draft.yaml": configMap("draft"),
      "app/templates/hook.yaml": configMap("hook\n  annotations: {helm.sh/hook: pre-install}"),
      "lib/Chart.yaml": chartYaml("lib"),
      "lib/.helmignore": "/templates/b.yaml",
      "lib/templates/tests/a.yaml": ECHO,
      "lib/templates/b.yaml": configMap("ignored"),
    });
    const input = await startRun().renderTree(tree);
    expect(treeAt(tree.root).files).toEqual(tree.files);
    expect(input.manifests.map(({ location, helmRole, rendered }) => [location.file, helmRole, rendered])).toEqual([
      ["app/crds/a.yaml", "crd", true],
      ["lib/templates/tests/a.yaml", undefined, true],
      ["app/charts/new/templates/a.yaml", undefined, true],
      ["app/charts/old/templates/a.yaml", undefined, true],
      ["lib/templates/tests/a.yaml", undefined, true],
      ["app/templates/hook.yaml", "hook", true],
    ]);
    await helm("dependency", "update", join(tree.root, "app"));
    const real = await helm("template", "r", join(tree.root, "app"), "--include-crds");
    expect(objectsOf(input)).toEqual(objectsOf(parseRendered(real, "app")));
  });

  test("takes a dependency from charts/, or else at its locked version", async () => {
    const needed = { name: "web", version: "1.x", repository: repository.url };
    const lock = { "app/Chart.lock": JSON.stringify({ dependencies: [{ ...needed, version: "1.0.0" }] }) };
    expect(dataOf(await startRun().renderTree(dependingOn([needed], lock))).version).toBe("1.0.0");
    const stale = startRun().renderTree(dependingOn([{ ...needed, version: "2.0.0" }], lock));
    await expect(stale).rejects.toThrow("the dependency web of app: the lock file does not match Chart.yaml");
    const tree = dependingOn([needed], { "app/charts/web.tgz": readFileSync(archive("1.0.0")) });
    const offline = startRun({ offline: true });
    expect(dataOf(await offline.renderTree(tree)).version).toBe("1.0.0");
    expect(dataOf(await offline.render({ type: "folder", tree, path: "app/charts/web.tgz" })).version).toBe("1.0.0");
  });

  test("layers values and settings as Helm does", async () => {
    const tree = appWith(ECHO, {
      "app/values.yaml": "own: 1",
      "app/more.yaml": "a: 1\nb: 1",
      "env.yaml": "b: 2\nc: 2",
    });
    const values = [
      { type: "chart-file", path: "more.yaml", isOptional: false },
      { type: "chart-file", path: "absent.yaml", isOptional: true },
      { type: "file", tree, path: "env.yaml" },
      { type: "object", values: { c: 3, list: [{ x: 1 }] } },
    ];
    const settings = {
      set: ["n=5", "list[0].y=a\\,b", "twice=set", "p=1,q=r"],
      setString: ["s=5", "twice=string"],
      setLiteral: ["literal=a,b={c}\\"],
    };
    const input = await startRun().renderTree(tree, { values, ...settings, withoutDefaultValues: true });
    expect(JSON.parse(dataOf(input).values)).toEqual({
      ...{ a: 1, b: 2, c: 3, list: [{ x: 1, y: "a,b" }] },
      ...{ n: 5, p: 1, q: "r", s: "5", twice: "string", literal: "a,b={c}\\" },
    });
  });

  test("starts Helm once for a render, and not at all for the same content again", async () => {
    const data =
      '  kube: {{ .Capabilities.KubeVersion }}\n  has: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }}';
    const run = startRun();
    await run.template({}, {});
    run.programs = 0;
    const [input] = await Promise.all([1, 2].map(() => run.renderTree(appWith(configMap("a", data)))));
    expect(dataOf(input)).toEqual({ kube: `v${FACTS_VERSION}.0`, has: true });
    expect(run.programs).toBe(1);
    const next = startRun({ cache: run.cache });
    expect(objectsOf(await next.renderTree(appWith(configMap("a", data))))).toEqual(objectsOf(input));
    expect(next.programs).toBe(0);
    const other = await next.renderTree(appWith(configMap("a", data)), { kubeVersion: "1.30.1", apiVersions: [] });
    expect(dataOf(other)).toEqual({ kube: "v1.30.1", has: false });
  });

  test("gives random values and times a fixed stand-in, and keeps what is around them", async () => {
    const template = `{{- $ca := genCA "ca" 1 }}
apiVersion: v1
kind: Secret
metadata:
  name: test-{{ randAlphaNum 8 | lower }}
  annotations:
    year: {{ now | date "2006" | quote }}
    at: {{ now | date "2006-01-02T15:04:05Z07:00" | quote }}
    id: {{ uuidv4 }}
    fromValues: {{ tpl .Values.day . | quote }}
    passedOn: {{ .Values.day | quote }}
    escaped: {{ \`{{ now }}\` | quote }}
data:
  cert: {{ $ca.Cert | b64enc }}
  bytes: {{ randBytes 32 }}
  config: {{ printf "host: db\\npassword: %s\\n" (randAlphaNum 20) | b64enc }}`;
    const values = [{ type: "object", values: { day: '{{ now | date "Mon" }}' } }];
    const { manifests } = await startRun().renderTree(appWith(template), { values });
    const [{ object, unknown }] = manifests;
    expect(object.metadata).toEqual({
      name: "test-randomly",
      annotations: {
        year: "1",
        at: "2000-01-01T00:00:00Z",
        id: "00000000-0000-4000-8000-000000000000",
        fromValues: "randomly",
        passedOn: '{{ now | date "Mon" }}',
        escaped: "{{ now }}",
      },
    });
    expect(Object.values(object.data).map(atob)).toEqual([
      "randomly made certificate CN=ca by CN=ca for 1 days\n",
      "randomly".padEnd(32, "y"),
      "host: db\npassword: randomlyyyyyyyyyyyyy\n",
    ]);
    expect(unknown.map(({ path }) => formatPath(path))).toEqual([
      "metadata.name",
      ...["year", "at", "id", "fromValues"].map((key) => `metadata.annotations.${key}`),
      ...["cert", "bytes", "config"].map((key) => `data.${key}`),
    ]);
  });

  test("renders again only for a helper that is both random and used", async () => {
    const helpers = {
      "app/templates/_helpers.tpl": `{{ define "plain" }}a{{ end }}
{{ define "outer" }}{{ include "inner" . }}{{ end }}
{{ define "inner" }}{{ randAlpha 20 }}{{ end }}`,
    };
    const run = startRun();
    const using = (name) => run.renderTree(appWith(configMap("a", `  a: {{ include ${name} . }}`), helpers));
    expect(dataOf(await using('"outer"'))).toEqual({ a: "randomlyyyyyyyyyyyyy" });
    expect(dataOf(await using('(print "in" "ner")'))).toEqual({ a: "randomlyyyyyyyyyyyyy" });
    run.programs = 0;
    expect(dataOf(await using('"plain"'))).toEqual({ a: "a" });
    expect(run.programs).toBe(1);
  });

  test("names the place of a failure, and quotes no value unless asked to", async () => {
    const tree = appWith('{{ fail (printf "bad password %s" .Values.password) }}', { "env.yaml": "a: [hunter2" });
    const values = [{ type: "object", values: { password: "hunter2" } }];
    const masked = await startRun().renderTree(tree, { values }).catch(String);
    expect(masked).toContain("cannot render app: helm fails at app/templates/a.yaml:1:3");
    expect(masked).not.toContain("hunter2");
    await expect(startRun({ showSecrets: true }).renderTree(tree, { values })).rejects.toThrow("hunter2");
    const malformed = startRun().renderTree(tree, { values: [{ type: "file", tree, path: "env.yaml" }] });
    await expect(malformed).rejects.toThrow(/at env\.yaml:\d: malformed YAML/);
  });

  test("reads no file outside the chart for its schema", async () => {
    const outside = join(scratch({ "schema.json": '{"required": ["absent"]}' }), "schema.json");
    const tree = appWith(ECHO, { "app/values.schema.json": JSON.stringify({ $ref: `file://${outside}` }) });
    expect((await startRun().renderTree(tree)).warnings).toEqual([expect.stringContaining("are not checked")]);
  });

  test("runs templates that are given as texts", async () => {
    const text = await startRun().template({ "templates/a.yaml": "a: {{ upper .Values.x }}" }, { x: "b" });
    expect(text).toContain("\na: B\n");
  });

  test("fetches an index once and a range once, and then works offline", async () => {
    const run = startRun();
    repository.requests.length = 0;
    const values = [{ type: "chart-file", path: "large.yaml", isOptional: false }];
    const [ranged] = await Promise.all([run.render(web("1.x"), { values }), run.render(web("1.x"))]);
    expect(dataOf(ranged)).toEqual({ version: "1.1.0", values: '{"size":9}' });
    expect(ranged.manifests[0].location).toEqual({ file: "web/templates/a.yaml" });
    await expect(run.render(web("3.0.0"))).rejects.toThrow(/web 3\.0\.0 of .* has no such chart or version/);
    await run.render(web("1.0.0"));
    const offline = startRun({ offline: true, cache: run.cache });
    expect((await offline.render(web("1.x"))).warnings).toEqual([expect.stringContaining("taken to be 1.1.0")]);
    expect(dataOf(await offline.render(web("1.0.0"))).version).toBe("1.0.0");
    await expect(offline.render(web("2.0.0"))).rejects.toThrow("not in the cache. Run once without --offline");
    expect(repository.requests.map(({ file }) => file)).toEqual(["index.yaml", "web-1.1.0.tgz", "web-1.0.0.tgz"]);
  });

  test("uses the credentials of helm repo add, for that repository alone", async ({ onTestFinished }) => {
    const folder = scratch({ "web-2.0.0.tgz": readFileSync(archive("2.0.0")) });
    const guarded = await startChartRepository(folder, true);
    onTestFinished(() => void guarded.stop());
    await helm("repo", "index", folder, "--url", repository.url);
    await expect(startRun().render(web("2.0.0", guarded.url))).rejects.toThrow("wants credentials");
    await helm("repo", "add", "own", guarded.url, "--username", USER, "--password", PASSWORD);
    repository.requests.length = 0;
    expect(dataOf(await startRun().render(web("2.0.0", `${guarded.url}/`))).version).toBe("2.0.0");
    expect(repository.requests).toEqual([{ file: "web-2.0.0.tgz", hasLogin: false }]);
  });

  test("runs no plugin for an address in the repository or in an index", async ({ onTestFinished }) => {
    const mark = join(scratch(), "ran");
    const plugins = scratch({
      "own/plugin.yaml": "name: own\nversion: 1.0.0\ndownloaders: [{command: get, protocols: [own]}]",
      "own/get": `#!/bin/sh\ntouch ${mark}`,
    });
    chmodSync(join(plugins, "own/get"), 0o755);
    vi.stubEnv("HELM_PLUGINS", plugins);
    const folder = scratch({ "web-1.0.0.tgz": readFileSync(archive("1.0.0")) });
    await helm("repo", "index", folder, "--url", "own://charts");
    const server = await startChartRepository(folder);
    onTestFinished(() => void server.stop());
    await expect(startRun().render(web("1.0.0", "own://charts"))).rejects.toThrow("no Helm plugin is run");
    await expect(startRun().render(web("1.0.0", server.url))).rejects.toThrow("needs a Helm plugin");
    expect(existsSync(mark)).toBe(false);
    await helm("pull", "web", "--repo", server.url, "-d", scratch()).catch(String);
    expect(existsSync(mark)).toBe(true);
  });

  it.skipIf(!findTool(tool) || !hasRegistry)("pulls from a registry with Helm's login", async ({ onTestFinished }) => {
    const { host, stop } = await startRegistry(scratch());
    onTestFinished(() => void stop());
    const url = `oci://${host}/charts`;
    await expect(startRun().render(web("1.0.0", url))).rejects.toThrow("wants credentials");
    await helm("registry", "login", host, "--plain-http", "--username", USER, "--password", PASSWORD);
    const [digest] = /sha256:\w+/.exec(await helm("push", archive("1.0.0"), url, "--plain-http"));
    await helm("push", archive("1.1.0"), url, "--plain-http");
    const run = startRun();
    const versionAt = async (ref) => dataOf(await run.render({ type: "oci", url: `${url}/web`, ...ref })).version;
    expect(await versionAt({ digest, tag: "1.1.0" })).toBe("1.0.0");
    expect(await versionAt({ semver: "~1", tag: "1.0.0" })).toBe("1.1.0");
    expect(await versionAt({ tag: "1.0.0" })).toBe("1.0.0");
    await expect(versionAt({ tag: "3.0.0" })).rejects.toThrow("no such chart or version");
    const parent = dependingOn([{ name: "web", version: "1.1.0", repository: url }]);
    expect(dataOf(await run.renderTree(parent)).version).toBe("1.1.0");
    await expect(versionAt({ tag: "latest" })).rejects.toThrow("only a version, a range or a digest");
  });
});
