import { execFile } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { kustomizationFiles } from "../../src/manifests/kustomize/inputs.js";
import { namesRepository, remoteBaseOf } from "../../src/manifests/kustomize/remote.js";
import { parseManifests } from "../../src/manifests/parse.js";
import type { RepoTree } from "../../src/system/repo-tree.js";
import { findBinaries, findTool } from "../support/binaries.js";
import { startGitServer } from "./git-server.js";
import { commit, type Files, git, hasTools, link, renderersOf, scratchFolder, treeOf } from "./support.js";

const KUSTOMIZE = join(findTool("kustomize") ?? "", "kustomize");
const HELM = join(findTool("helm3") ?? "", "helm");
const KUBECTL = findBinaries()?.kubectl;

const configMap = (name: string, data = {}) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });
const builtin = (kind: string, fields: object) => ({
  apiVersion: "builtin",
  kind,
  metadata: { name: "it" },
  ...fields,
});
const patch = (key: string) => configMap("a", { [key]: "set" });
const objectsOf = ({ manifests }) => manifests.map(({ object }) => object);
const build = (files: Files, more = {}) => renderersOf().kustomize({ tree: treeOf(files), path: "app", ...more });

async function realBuild(tree: RepoTree, path: string, command = [KUSTOMIZE, "build"]) {
  const [program, verb] = command;
  const args = [verb, "--load-restrictor=LoadRestrictionsNone", "--enable-helm", path];
  const { stdout } = await promisify(execFile)(program, args, { cwd: tree.root });
  return objectsOf(parseManifests(stdout, path));
}

/** A PATH that holds only these programs. */
function onlyPrograms(programs: Record<string, string>) {
  const folder = scratchFolder();
  for (const [name, file] of Object.entries(programs)) symlinkSync(file, join(folder, name));
  vi.stubEnv("PATH", folder);
}

afterEach(() => vi.unstubAllEnvs());

const EVERY_FIELD = {
  "app/kustomization.yaml": {
    namePrefix: "p-",
    Resources: ["../shared/b.yaml"],
    bases: ["../base"],
    components: ["../component"],
    patches: [{ path: "patch.yaml" }, { patch: JSON.stringify(patch("inline")) }],
    patchesStrategicMerge: ["merge.yaml", JSON.stringify(patch("inlineMerge"))],
    patchesJson6902: [{ path: "operations.json", target: { version: "v1", kind: "ConfigMap", name: "a" } }],
    configMapGenerator: [
      { name: "made", files: ["text", "key=../shared/text", "kustomization.yaml"], envs: ["a.env"] },
    ],
    secretGenerator: [{ name: "secret", env: "b.env", literals: ["odd=\u00e9\u{1f600}"] }],
    generators: ["../shared/generator.yaml"],
    transformers: ["../plugins", JSON.stringify(builtin("PatchStrategicMergeTransformer", { paths: ["inner.yaml"] }))],
    configurations: ["fields.yaml"],
    crds: ["crd.json"],
    replacements: [{ path: "replacement.yaml" }],
  },
  "app/patch.yaml": patch("patch"),
  "app/merge.yaml": patch("merge"),
  "app/inner.yaml": patch("inner"),
  "app/plugin-patch.yaml": patch("plugin"),
  "app/operations.json": '[{"op": "add", "path": "/data/operation", "value": "set"}]',
  "app/text": "own",
  "app/generated": "generated",
  "app/a.env": "A=1\n",
  "app/b.env": "B=2\n",
  "app/fields.yaml": "nameReference: []\n",
  "app/crd.json": "{}",
  "app/replacement.yaml": {
    source: { name: "b", fieldPath: "data.from" },
    targets: [{ select: { name: "a" }, fieldPaths: ["data.patch"] }],
  },
  "base/kustomization.yml": "resources: [a.yaml]\n",
  "base/a.yaml": configMap("a", { base: "set" }),
  "component/Kustomization": { kind: "Component", commonAnnotations: { component: "used" } },
  "plugins/kustomization.yaml": "resources: [list.yaml]\n",
  "plugins/list.yaml": {
    kind: "List",
    apiVersion: "v1",
    items: [builtin("PatchTransformer", { path: "plugin-patch.yaml" })],
  },
  "shared/b.yaml": configMap("b", { from: "b" }),
  "shared/text": "shared",
  "shared/generator.yaml": builtin("ConfigMapGenerator", { files: ["generated"] }),
};

const LINKED = {
  "app/kustomization.yaml": "resources: [linked]\n",
  "app/linked": link("../deep/base"),
  "deep/base/kustomization.yaml": "resources: [../a.yaml]\n",
  "deep/a.yaml": configMap("a"),
};

const CHARTS = {
  "app/kustomization.yaml": "resources: [../one, ../two]\n",
  "one/kustomization.yaml": "resources: [../base]\nnamespace: one\nnamePrefix: one-\n",
  "two/kustomization.yaml": "resources: [../base]\nnamespace: two\nnamePrefix: two-\n",
  "base/kustomization.yaml": {
    helmGlobals: { chartHome: "../charts" },
    helmCharts: ["override", "merge", "replace"].map((valuesMerge) => ({
      name: "web",
      releaseName: valuesMerge,
      valuesMerge,
      valuesFile: "values.yaml",
      valuesInline: { a: "inline", c: "inline" },
      additionalValuesFiles: ["more.yaml"],
    })),
  },
  "base/values.yaml": "{a: file, b: file}",
  "base/more.yaml": "c: more",
  "charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "charts/web/values.yaml": "{a: chart, b: chart, c: chart}",
  "charts/web/templates/map.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {in: {{ .Release.Namespace }}, a: {{ .Values.a }}, b: {{ .Values.b }}, c: {{ .Values.c }}}
`,
};

describe("kustomizationFiles", () => {
  it.each([EVERY_FIELD, CHARTS])("lists what each field names, and nothing else", (files) => {
    const tree = treeOf({ ...files, "app/unused.yaml": "", "other/kustomization.yaml": "" });
    expect(kustomizationFiles(tree, "app")).toEqual(Object.keys(files).sort());
  });

  it("lists missing files, and no address", () => {
    const kustomization = { resources: ["gone.yaml", "github.com/a/b//c?ref=v1"], openapi: { path: "schema.json" } };
    expect(kustomizationFiles(treeOf({ "app/x": "" }), "app", kustomization)).toEqual([
      "app/gone.yaml",
      "app/kustomization.yaml",
      "app/schema.json",
    ]);
  });

  it("starts from where a linked folder really is", () => {
    expect(kustomizationFiles(treeOf(LINKED), "app")).toContain("deep/a.yaml");
  });

  it("ends in a cycle, and at a kustomization that cannot be read", () => {
    const tree = treeOf({ "a/kustomization.yaml": "resources: [../a, ../b]", "b/kustomization.yaml": "[" });
    expect(kustomizationFiles(tree, "a")).toEqual(tree.files);
  });
});

describe.skipIf(!hasTools)("a build", () => {
  it.each([
    ["every field", EVERY_FIELD],
    ["a linked base", LINKED],
    ["charts", CHARTS],
    [
      "origins that are asked for",
      { ...LINKED, "app/kustomization.yaml": "{resources: [../deep/base], buildMetadata: [originAnnotations]}" },
    ],
  ])("gives what Kustomize itself does for %s", async (_, files) => {
    const tree = treeOf(files);
    const before = readdirSync(tree.root, { recursive: true });
    const built = await renderersOf().kustomize({ tree, path: "app", enableHelm: true });
    expect(readdirSync(tree.root, { recursive: true })).toEqual(before);
    expect(built.manifests.length).toBeGreaterThan(0);
    expect(objectsOf(built)).toEqual(await realBuild(tree, "app"));
  });

  it.skipIf(!KUBECTL)("falls back to kubectl, and follows its Kustomize", async () => {
    onlyPrograms({ kubectl: KUBECTL, helm: HELM });
    const tree = treeOf(CHARTS);
    const built = await renderersOf().kustomize({ tree, path: "app", enableHelm: true });
    expect(objectsOf(built)).toEqual(await realBuild(tree, "app", [KUBECTL, "kustomize"]));
  });

  it("says so when no Kustomize is installed", async () => {
    onlyPrograms({});
    await expect(build(LINKED)).rejects.toThrow(/neither kustomize nor kubectl is on PATH\. Install one: https:/);
  });

  it("runs once for each content, in a run and in the next", async () => {
    const folder = scratchFolder();
    const script = `#!/bin/sh\necho "$1" >> ${folder}/calls\nexec ${KUSTOMIZE} "$@"\n`;
    writeFileSync(join(folder, "kustomize"), script, { mode: 0o755 });
    vi.stubEnv("PATH", folder);
    vi.stubEnv("XDG_CACHE_HOME", scratchFolder());
    const builds = () => readFileSync(join(folder, "calls"), "utf8").match(/build/g).length;
    const renderers = renderersOf();
    await Promise.all([1, 2].map(() => renderers.kustomize({ tree: treeOf(LINKED), path: "app" })));
    await build({ ...LINKED, "app/unused": "" });
    expect(builds()).toBe(1);
    await build({ ...LINKED, "deep/a.yaml": configMap("changed") });
    expect(builds()).toBe(2);
  });

  it("finds the line that each object came from", async () => {
    const text = ["web", "web-more"].map((name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`);
    const kustomization = { nameSuffix: "-x", resources: ["../maps.yaml"], configMapGenerator: [{ name: "z" }] };
    const { manifests } = await build(
      { "app/kustomization.yaml": "", "maps.yaml": text.join("---\n") },
      { kustomization },
    );
    expect(manifests.map(({ location }) => ({ ...location }))).toEqual([
      { file: "maps.yaml", line: 6 },
      { file: "maps.yaml", line: 1 },
      { file: "app/kustomization.yaml" },
    ]);
    expect(manifests[0].lineOf(["metadata", "name"])).toBe(9);
    expect(manifests[0].object.metadata).toEqual({ name: "web-more-x" });
  });

  it.each([
    ["", "app/kustomization.yaml is empty"],
    ["kind: Kustomization", "app/kustomization.yaml is empty"],
    ["a: 1\nb: [", "app/kustomization.yaml:"],
    ["resource: []", "app/kustomization.yaml has an unknown field resource"],
    ["resources: [gone.yaml]", "app/kustomization.yaml names gone.yaml: no such file"],
    ["resources: [..]", "the kustomizations include each other"],
    ["resources: [../bad]", "the folder bad has no kustomization.yaml"],
    ["resources: [../bad/a.yaml]", "kustomize fails at bad/a.yaml:2: malformed YAML"],
    ["secretGenerator: [{name: a, files: [key=hunter2]}]", "the file at secretGenerator.0.files.0: no such file"],
    ["secretGenerator: [{name: a, files: [key=/hunter2]}]", "leads out of the repository"],
    ["secretGenerator: [{name: a, literals: [hunter2]}]", "at app/kustomization.yaml: a generator has a literal"],
    ["helmCharts: [{name: a}]", "builds without --enable-helm"],
    ["generators: ['{apiVersion: viaduct.ai/v1, kind: ksops}']", "needs the plugin ksops, and no plugin is run"],
    ["transformers: [../patched]", "patched/kustomization.yaml lists plugins, and may then have only resources"],
    [`transformers: ['{apiVersion: builtin, "<<": {path: a}}']`, "uses << in quotes"],
  ])("fails for %j, with the repository's paths and no value", async (kustomization, expected) => {
    const files = {
      "app/kustomization.yaml": kustomization,
      "bad/a.yaml": "a: 1\nb: hunter2: c\n",
      "patched/kustomization.yaml": "patches: []",
    };
    const { message } = await build(files).catch((error) => error);
    expect(message).toContain(expected);
    expect(message).not.toMatch(/hunter2|kubedelta-kustomize/);
  });

  it("passes on Kustomize's own words when asked to", async () => {
    const tree = treeOf({ "kustomization.yaml": "secretGenerator: [{name: a, literals: [hunter2]}]" });
    await expect(renderersOf({ showSecrets: true }).kustomize({ tree, path: "." })).rejects.toThrow("hunter2");
  });

  it.each([
    (path) => ({ resources: [path] }),
    (path) => ({ PATCHES: [{ Path: path }] }),
    (path) => ({ configMapGenerator: [{ name: "a", files: [`key=${path}`] }] }),
    (path) => ({ generators: [JSON.stringify(builtin("SecretGenerator", { envs: [path] }))] }),
    (path) => ({ helmGlobals: { chartHome: path }, helmCharts: [{ name: "a" }] }),
    (path) => ({ helmCharts: [{ name: "a", additionalValuesFiles: [path] }] }),
  ])("reads nothing outside the repository, case %#", async (naming) => {
    const outside = join(treeOf({ "a.yaml": configMap("outside") }).root, "a.yaml");
    const tree = treeOf({ "app/linked": link(outside), "app/charts/a/Chart.yaml": "name: a" });
    for (const kustomization of [outside, "../../a.yaml", "linked"].map(naming)) {
      const leaves = /leads out of the repository|leads to nothing in the repository/;
      expect(() => kustomizationFiles(tree, "app", kustomization)).toThrow(leaves);
      const request = { tree, path: "app", kustomization, enableHelm: true };
      await expect(renderersOf().kustomize(request)).rejects.toThrow(leaves);
    }
  });
});

describe.skipIf(!hasTools)("a transformation", () => {
  const hook = {
    object: configMap("a", { odd: "a\u2028 b" }),
    location: { file: "a.yaml" },
    helmRole: "hook",
  } as const;
  const plain = { object: configMap("b", { n: "1" }), unknown: [{ path: ["data", "n"], reason: "is random" }] };

  it("keeps each manifest's location, role and unknown fields", async () => {
    const { manifests } = await renderersOf().transform([hook, plain], { namePrefix: "p-" });
    expect(manifests).toEqual([
      { ...hook, object: configMap("p-a", hook.object.data), rendered: true },
      { ...plain, object: configMap("p-b", plain.object.data), rendered: true },
    ]);
  });

  it("keeps a role when a patch replaces all annotations", async () => {
    const operations = JSON.stringify([{ op: "add", path: "/metadata/annotations", value: { a: "b" } }]);
    const patches = [{ target: { kind: "ConfigMap" }, patch: operations }];
    const { manifests } = await renderersOf().transform([hook, plain], { patches });
    expect(manifests.map(({ helmRole }) => helmRole)).toEqual(["hook", undefined]);
  });

  it("fails for a patch that has no target", async () => {
    const patches = [{ patch: JSON.stringify(configMap("absent")) }];
    await expect(renderersOf().transform([plain], { patches })).rejects.toThrow(
      "kustomize fails: a patch has no target",
    );
  });
});

describe.skipIf(!hasTools)("remote resources", () => {
  let server: Awaited<ReturnType<typeof startGitServer>>;
  beforeAll(async () => {
    server = await startGitServer();
  });
  afterAll(() => server.close());

  it("are fetched as Kustomize would, and then serve offline", async () => {
    const { folder, url } = server.repository("team/bases");
    commit(folder, { "web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": configMap("a") });
    git(folder, "tag", "v1");
    commit(folder, { "web/a.yaml": configMap("later") });
    server.files.set("/b.yaml", JSON.stringify(configMap("b")));
    server.files.set("/latest", JSON.stringify(configMap("c")));
    server.files.set("/patch", JSON.stringify(patch("fetched")));
    const resources = [`${url}//web?ref=v1`, `${url}/web`, `${server.address}/b.yaml`, `${server.address}/latest`];
    const tree = treeOf({ "app/kustomization.yaml": { resources, patches: [{ path: `${server.address}/patch` }] } });
    const offline = () => renderersOf({ offline: true }).kustomize({ tree, path: "app" });
    await expect(offline()).rejects.toThrow("Run once without --offline");

    const built = await renderersOf().kustomize({ tree, path: "app" });
    expect(objectsOf(built)).toEqual(await realBuild(tree, "app"));
    expect(built.manifests.map(({ location }) => location.file)).toEqual(Array(4).fill("app/kustomization.yaml"));
    const before = server.requests.length;
    expect(await offline()).toEqual(built);
    expect(server.requests.length).toBe(before);
  });

  it("cannot reach into the repository that uses them", async () => {
    const { folder, url } = server.repository("team/reaching.git");
    commit(folder, { "kustomization.yaml": "resources: [../repository/a.yaml]" });
    const files = { "app/kustomization.yaml": { resources: ["../a.yaml", url] }, "a.yaml": configMap("a") };
    await expect(build(files)).rejects.toThrow("leads out of the repository");
  });

  it("fail with the server's status, and without a token", async () => {
    const resources = [`${server.address}/gone.yaml?token=hunter2`];
    await expect(build({ "app/kustomization.yaml": { resources } })).rejects.toThrow(
      /gone.yaml\?\*\*\*:? the server answers with status 404/,
    );
  });

  it.each([
    ["github.com/a/b/c/d?ref=v1", "https://github.com/a/b", "c/d", "v1"],
    ["git::https://example.com/a/b/c.git/d?version=v1", "https://example.com/a/b/c.git", "d", "v1"],
    ["git@example.com:a/b/c//d", "git@example.com:a/b/c", "d", undefined],
    ["ssh://git@example.com:22/a/b", "ssh://git@example.com:22/a/b", "", undefined],
    ["https://example.com/a/b/_git/c/d", "https://example.com/a/b/_git/c", "d", undefined],
  ])("know the address %s", (address, url, path, ref) => {
    expect(namesRepository(address)).toBe(true);
    expect(remoteBaseOf(address)).toEqual({ url, path, ref });
  });
});
