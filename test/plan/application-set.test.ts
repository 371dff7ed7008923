import { describe, expect, it, vi } from "vitest";
import { parseManifests } from "../../src/manifests/parse.js";
import { prepareApplicationSet } from "../../src/tools/argocd/application-set/prepare.js";
import { applicationSet, CLUSTERS, clusterSecret, FILES, list, matrix } from "./application-set-examples.js";
import { commit, contextOf, hasTools, link, scratchFolder, THIS_URL } from "./support.js";

const LOCATION = { file: "sets.yaml", line: 3 };
const ONE = [list({ a: "1" })];

const git = (settings) => ({ git: { repoURL: THIS_URL, revision: "HEAD", ...settings } });
const prepare = (spec, context = contextOf()) =>
  prepareApplicationSet({ object: applicationSet("set", spec), location: LOCATION }, context);
const render = async (spec, context = contextOf()) => (await prepare(spec, context)).render();
const namesOf = ({ manifests }) => manifests.map(({ object }) => object.metadata.name);
const controllerFlags = (data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "argocd-cmd-params-cm", namespace: "argocd" },
  data,
});

describe("what an ApplicationSet depends on", () => {
  async function inputsOf(spec, given) {
    const context = contextOf(given);
    const { files, settings } = await prepare(spec, context);
    return { digest: context.tree.digest(files), settings };
  }

  async function isReachedBy(spec, change) {
    const before = await inputsOf(spec, { files: FILES });
    const after = await inputsOf(spec, { files: { ...FILES, ...change } });
    return JSON.stringify(before) !== JSON.stringify(after);
  }

  it("is the list of folders, and not what they hold", async () => {
    const spec = { generators: [git({ directories: [{ path: "teams/*" }] })] };
    expect(await isReachedBy(spec, { "teams/new/web.yaml": "{}" })).toBe(true);
    expect(await isReachedBy(spec, { "teams/shop/web.yaml": "a: 1", "teams/shop/more/a.yaml": "{}" })).toBe(false);
  });

  it.each(["envs/{{env}}/config.yaml", "{{dir}}/config.yaml", "envs/**/config.yaml"])(
    "is the files at %s",
    async (path) => {
      const spec = { generators: [matrix(...ONE, git({ repoURL: "{{url}}", files: [{ path }] }))] };
      expect(await isReachedBy(spec, { "envs/test/eu/config.yaml": "env: other" })).toBe(true);
      expect(await isReachedBy(spec, { "envs/prod/README.md": "Hello" })).toBe(false);
    },
  );

  it("is the labels of clusters, and never their credentials", async () => {
    const spec = { generators: [{ clusters: {} }] };
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2" };
    const of = (env) => inputsOf(spec, { objects: [clusterSecret("prod", { env }, annotations)] });
    expect(await of("a")).not.toEqual(await of("b"));
    expect(JSON.stringify(await of("a"))).not.toContain("hunter2");
  });

  it("includes what its Applications may deploy, where they cannot be known", async () => {
    const source = { repoURL: THIS_URL, path: "teams/{{name}}", helm: { valueFiles: ["/envs/{{name}}.yaml"] } };
    const spec = { generators: [{ plugin: {} }], source };
    expect(await isReachedBy(spec, { "teams/shop/web.yaml": "a: 1" })).toBe(true);
    expect(await isReachedBy(spec, { "envs/shop.yaml": "a: 1" })).toBe(true);
    expect(await isReachedBy(spec, { "README.md": "Hello" })).toBe(false);
    expect((await prepare(spec, contextOf({ files: FILES }))).files).toEqual([]);
  });
});

it("points from a field of an Application to its line in the template", async () => {
  const text = "spec:\n  generators: [list: {elements: [a: b]}]\n  template:\n    metadata:\n      name: '{{a}}'\n";
  const head = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\n";
  const [owner] = parseManifests(head + text, "set.yaml").manifests;
  const { manifests } = await (await prepareApplicationSet(owner, contextOf())).render();
  expect(manifests[0].lineOf(["metadata", "name"])).toBe(8);
});

describe("a git generator", () => {
  it("locates an Application at its file, or else at the ApplicationSet", async () => {
    const generators = [list({ env: "listed" }), matrix(git({ files: [{ path: "envs/old/*" }] }), ...ONE)];
    const { manifests } = await render({ generators, id: "{{env}}" }, contextOf({ files: FILES }));
    expect(manifests.map(({ location }) => location)).toEqual([LOCATION, { file: "envs/old/config.yaml" }]);
  });

  it("reads another repository", async () => {
    const folder = scratchFolder();
    commit(folder, { "envs/far.yaml": "env: far" });
    const repoURL = "https://git.example.com/other.git";
    const context = contextOf({ files: FILES, offline: true, repositories: [{ url: repoURL, path: folder }] });
    const spec = { generators: [git({ repoURL, files: [{ path: "envs/*" }] })], id: "{{env}}" };
    expect((await prepare(spec, context)).files).toEqual([]);
    expect((await render(spec, context)).manifests).toMatchObject([
      { object: { metadata: { name: "set-far" } }, location: LOCATION },
    ]);
  });

  it.each([
    ["envs/*/config.yaml", ["set-old", "set-prod"]],
    ["envs/**/config.yaml", ["set-top", "set-old", "set-prod", "set-test"]],
    ["envs/{old,test/eu}/*", ["set-old", "set-test"]],
  ])("follows the controller's new globbing for %s", async (path, names) => {
    const objects = [controllerFlags({ "applicationsetcontroller.enable.new.git.file.globbing": "true" })];
    const spec = { generators: [git({ files: [{ path }] })], id: "{{env}}" };
    expect(namesOf(await render(spec, contextOf({ files: FILES, objects })))).toEqual(names);
  });

  it("fails on a file that is broken, or a link out of the repository", async () => {
    const spec = { generators: [git({ files: [{ path: "*.yaml" }] })] };
    await expect(render(spec, contextOf({ files: { "a.yaml": "a: [" } }))).rejects.toThrow(/^a\.yaml: line/);
    await expect(render(spec, contextOf({ files: { "a.yaml": link("..") } }))).rejects.toThrow("the link a.yaml");
  });
});

describe("a clusters generator", () => {
  const selecting = { generators: [{ clusters: { selector: { matchLabels: { env: "prod" } } } }], id: "{{name}}" };

  it("takes clusters from the configuration too", async () => {
    const clusters = [{ name: "edge", server: "https://edge.invalid", labels: { env: "prod" } }, { name: "lab" }];
    expect(namesOf(await render(selecting, contextOf({ objects: CLUSTERS, clusters })))).toEqual([
      "set-prod",
      "set-edge",
    ]);
  });

  it("fails where it selects and no cluster is known", async () => {
    await expect(render(selecting)).rejects.toThrow(/nothing deploys a cluster Secret.*kubedelta\.yaml/);
  });

  it("warns where it can give only the local cluster", async () => {
    const rendered = await render({ generators: [{ clusters: {} }], id: "{{name}}" });
    expect(namesOf(rendered)).toEqual(["set-in-cluster"]);
    expect(rendered.warnings).toEqual([expect.stringContaining("only the local cluster")]);
  });

  it("fails on an encrypted Secret, unless the configuration describes that cluster", async () => {
    const objects = [{ ...CLUSTERS[0], data: {}, stringData: { name: "ENC[AES256_GCM,data:x]" } }];
    await expect(render(selecting, contextOf({ objects, clusters: [{ name: "lab" }] }))).rejects.toThrow(
      "Secret argocd/prod cannot be read",
    );
    const clusters = [{ name: "prod", labels: { env: "prod" } }];
    expect(namesOf(await render(selecting, contextOf({ objects, clusters })))).toEqual(["set-prod"]);
  });
});

it.each(["scmProvider", "pullRequest", "plugin", "clusterDecisionResource"])(
  "fails on a %s generator",
  async (type) => {
    const recipe = await prepare({ generators: [matrix(...ONE, { [type]: {} })] });
    await expect(recipe.render()).rejects.toThrow(new RegExp(`its ${type} generator asks .*kubectl get applications`));
  },
);

it.each([
  [{}, "no spec.generators"],
  [{ generators: [{ lists: {} }] }, "has none of list"],
  [{ generators: ONE, metadata: { name: "" } }, "without a name"],
  [{ generators: ONE, templatePatch: "spec: {$patch: replace}" }, "not supported"],
  [{ generators: ONE, goTemplate: true, goTemplateOptions: ["strict"] }, "goTemplateOptions takes only"],
])("refuses %j", async (spec, message) => {
  await expect(render(spec)).rejects.toThrow(message);
});

describe("the policy applicationsSync", () => {
  async function effectsOf(applicationsSync, { objects = [], finalizers = [] } = {}) {
    const object = applicationSet("set", { generators: ONE, syncPolicy: { applicationsSync } });
    const owner = { object: { ...object, metadata: { ...object.metadata, finalizers } } };
    const recipe = await prepareApplicationSet(owner, contextOf({ objects }));
    const [application] = (await recipe.render()).manifests;
    return {
      updates: !recipe.whyNotUpdated(application),
      deletes: !recipe.spares(application, false),
      cascades: !recipe.spares(application, true),
    };
  }

  it.each([
    ["sync", true, true],
    ["create-only", false, false],
    ["create-update", true, false],
    ["create-delete", false, true],
  ])("%s", async (policy, updates, deletes) => {
    expect(await effectsOf(policy)).toEqual({ updates, deletes, cascades: true });
    expect(await effectsOf(policy, { finalizers: ["resources-finalizer.argocd.argoproj.io"] })).toMatchObject({
      cascades: deletes,
    });
  });

  it("gives way to the controller's own", async () => {
    const objects = [controllerFlags({ "applicationsetcontroller.policy": "create-update" })];
    expect(await effectsOf("create-delete", { objects })).toMatchObject({ updates: true, deletes: false });
  });
});

describe.skipIf(!hasTools)("Go templates", () => {
  const holding = (b) => ({ b, map: { b }, items: ["", b] });
  const generators = [
    matrix(list({ a: "x" }, { a: "y" }), list(holding("1"), holding("2"))),
    list({ a: "z", ...holding("3") }),
  ];

  it.each([
    ["{{.a}}{{ .b }}", 0],
    ['{{.a}}{{index .map "b"}}', 0],
    ["{{.a}}{{index .items 1}}", 0],
    ["{{.a | lower}}{{.b}}", 1],
  ])("such as %s run Helm %i times", async (id, runs) => {
    const context = contextOf();
    const template = vi.spyOn(context.renderers, "template");
    const rendered = await render({ goTemplate: true, generators, id, shows: [`${id}!`] }, context);
    expect(namesOf(rendered)).toEqual(["set-x1", "set-x2", "set-y1", "set-y2", "set-z3"]);
    expect(template).toHaveBeenCalledTimes(runs);
  });

  // Argo CD 3.4.3 fills them from the second generator alone. This is as the source of 3.6 has it.
  it("in the values of a matrix's second generator name the parameters of either", async () => {
    const values = { first: "{{.a | upper}}", second: "{{.name | upper}}", guarded: "{{if .a}}{{.name}}{{end}}" };
    const clusters = { selector: { matchLabels: { env: "prod" } }, values };
    const spec = { goTemplate: true, generators: [matrix(list({ a: "x" }), { clusters })] };
    const rendered = await render(
      { ...spec, id: "{{.values.first}}-{{.values.second}}" },
      contextOf({ objects: CLUSTERS }),
    );
    expect(namesOf(rendered)).toEqual(["set-X-PROD"]);
  });

  it("are named when they fail, without the text around them", async () => {
    const spec = { goTemplate: true, generators, shows: ["one\npassword: hunter2 {{.a | nonsense}}"] };
    const { message } = await render(spec).catch((error) => error);
    expect(message).toContain("the Go template {{.a | nonsense}} cannot be evaluated");
    expect(message).not.toMatch(/hunter2|\.tpl|helm template/);
  });
});
