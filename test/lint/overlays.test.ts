import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { lint, lintFilter } from "../../src/index.js";
import { CHART_YAML, enterFolder } from "../helm/support.js";
import { findTool } from "../support/binaries.js";

const pod = (spec = "", container = "") =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  ${spec}\n  containers:\n  - name: c\n    image: x\n    ${container}\n`;
const PATCH = pod("hostNetwork: false");
const POLICY =
  "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: p}\nspec:\n  podSelector:\n    matchLabels: {}\n";
const builtin = (kind, rest) => `apiVersion: builtin\nkind: ${kind}\nmetadata: {name: t}\n${rest}\n`;
const jsonPatch = (operation, kind = "Pod") => `patches:\n- target: {kind: ${kind}}\n  patch: '- ${operation}'`;
const COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";
const REMOVE = "{op: remove, path: /spec/hostNetwork}";

function project(base, overlay, others = {}) {
  return {
    "base/kustomization.yaml": "resources: [p.yaml]\n",
    "base/p.yaml": base,
    "overlays/prod/kustomization.yaml": `resources: [../../base]\n${overlay}\n`,
    ...others,
  };
}

const input = (overlay, others = {}, file = "overlays/prod/x.yaml") => ({
  file,
  files: project(pod("hostNetwork: true"), overlay, { [file]: PATCH, ...others }),
});
const base = (text, overlay, others = {}) => ({ file: "base/p.yaml", files: project(text, overlay, others) });

const CASES = Object.entries({
  patches: input("patches: [{path: x.yaml}]"),
  patchesStrategicMerge: input("patchesStrategicMerge: [x.yaml]"),
  "a generator's file": input("configMapGenerator: [{name: g, files: [key=x.yaml]}]"),
  "a transformer's patch": input("transformers: [t.yaml]", {
    "overlays/prod/t.yaml": builtin("PatchTransformer", "path: x.yaml"),
  }),
  "the patch of a transformer in a folder": input("transformers: [t]", {
    "overlays/prod/t/kustomization.yaml": "resources: [t.yaml]\n",
    "overlays/prod/t/t.yaml": builtin("PatchStrategicMergeTransformer", "paths: [x.yaml]"),
  }),
  "a component's patch": input(
    "components: [../../part]",
    { "part/kustomization.yaml": `${COMPONENT}patches: [{path: x.yaml}]\n` },
    "part/x.yaml",
  ),
  "a patch in a subfolder": input("patches: [{path: a/b/x.yaml}]", {}, "overlays/prod/a/b/x.yaml"),
  "a patch in a sibling folder": input("patches: [{path: ../../common/x.yaml}]", {}, "common/x.yaml"),
  "a field that a JSON patch removes": base(PATCH, jsonPatch(REMOVE)),
  "a field that a component removes": base(PATCH, "components: [../../part]", {
    "part/kustomization.yaml": COMPONENT + jsonPatch(REMOVE),
  }),
  "a map that a JSON patch adds to": base(
    pod("nodeSelector: {}"),
    "patchesJson6902: [{path: x.json, target: {version: v1, kind: Pod, name: p}}]",
    { "overlays/prod/x.json": '[{"op": "add", "path": "/spec/nodeSelector/a", "value": "b"}]' },
  ),
  "a list that a JSON patch appends to": base(
    pod("", "args: []"),
    jsonPatch("{op: add, path: /spec/containers/0/args/-, value: a}"),
  ),
  "the source of a replacement": base(
    pod("", "resources: {limits: {cpu: 1000m}}"),
    `configMapGenerator: [{name: g, literals: [cpu=x]}]
replacements:
- source: {kind: Pod, fieldPath: "spec.containers.[name=c].resources.limits.cpu"}
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.cpu]}]`,
  ),
  "the target of a replacement": base(
    pod('hostname: ""'),
    "replacements: [{source: {kind: Pod}, targets: [{select: {kind: Pod}, fieldPaths: [spec.hostname]}]}]",
  ),
  "a selector that commonLabels fills in": base(POLICY, "commonLabels: {app: web}"),
  "a selector that labels fills in": base(POLICY, "labels: [{pairs: {app: web}, includeSelectors: true}]"),
  "the field of a field spec": base(
    pod("nodeSelector: {}"),
    "labels: [{pairs: {app: web}, fields: [{kind: Pod, path: spec/nodeSelector}]}]",
  ),
});

async function expectKept(file, reason) {
  const before = readFileSync(file, "utf8");
  const { findings, fixed } = await lint({ files: [file], fix: true });
  expect(readFileSync(file, "utf8")).toBe(before);
  expect(fixed).toEqual([]);
  expect(findings).toContainEqual(expect.objectContaining({ whyNotFixable: expect.stringContaining(reason) }));
}

it.each(CASES)("keeps %s", async (_, { file, files }) => {
  enterFolder(undefined, files);
  await expectKept(file, "kustomization.yaml");
});

describe.skipIf(!findTool("kustomize"))("the real kustomize", () => {
  /** What the server would store of the build, as far as lint can tell. Undefined when the build fails. */
  async function build() {
    const args = ["build", "--load-restrictor=LoadRestrictionsNone", "overlays/prod"];
    const { status, stdout } = spawnSync(join(findTool("kustomize"), "kustomize"), args);
    return status === 0 ? String((await lintFilter(stdout)).output) : undefined;
  }

  it.each(CASES)("builds something else after a fix of %s", async (_, { file, files }) => {
    enterFolder(undefined, files);
    const before = await build();
    expect(before).toBeDefined();
    writeFileSync(file, (await lintFilter(readFileSync(file))).output);
    expect(await build()).not.toBe(before);
  });
});

it.each([
  ["no patch", ""],
  ["a patch of another field", jsonPatch("{op: add, path: /spec/hostname, value: a}")],
  ["a patch that sets the field", jsonPatch("{op: add, path: /spec/hostNetwork, value: true}")],
  ["a patch of another kind", jsonPatch(REMOVE, "Deployment")],
])("fixes a base under an overlay with %s", async (_, overlay) => {
  enterFolder(undefined, project(PATCH, overlay));
  expect((await lint({ files: ["base/p.yaml"], fix: true })).fixed).toHaveLength(1);
  expect(readFileSync("base/p.yaml", "utf8")).not.toContain("hostNetwork");
});

it("finds an overlay from the base's own folder, and anywhere in a repository", async () => {
  enterFolder(undefined, {
    ".git/HEAD": "",
    "a/b/c/d/x.yaml": PATCH,
    "prod/Kustomization": "patches: [{path: ../a/b/c/d/x.yaml}]\n",
  });
  process.chdir("a/b/c/d");
  await expectKept("x.yaml", "prod/Kustomization uses the file in patches");
});

it("knows a patch through a link", async () => {
  enterFolder(undefined, input("patches: [{path: x.yaml}]").files);
  symlinkSync("overlays/prod/x.yaml", "link.yaml");
  await expectKept("link.yaml", "in patches");
});

it("ends on kustomizations that include each other", async () => {
  enterFolder(undefined, project(PATCH, "components: [.]\ntransformers: [.]"));
  await expectKept("base/p.yaml", "uses the file in transformers");
});

it.each([
  ["app/templates/p.yaml", { "app/Chart.yaml": CHART_YAML }, "part of the chart"],
  ["app/p.yaml", { "app/kustomization.yaml": "patches: [" }, "cannot be read"],
  ["patches/p.yaml", {}, "named like a patch"],
  ["pod_patch.yaml", {}, "named like a patch"],
  ["p.yaml", { "p.yaml": pod("hostNetwork: false", "$patch: replace") }, "$patch"],
  ["base/p.yaml", project(PATCH, 'transformers: ["{apiVersion: example.com/v1, kind: Plugin}"]'), "may depend"],
])("keeps %s beside %j", async (file, others, reason) => {
  enterFolder(undefined, { [file]: PATCH, ...others });
  await expectKept(file, reason);
});

it.each([
  ["app/crds/p.yaml", { "app/Chart.yaml": CHART_YAML }],
  ["app/patch-job.yaml", { "app/kustomization.yaml": "resources: [patch-job.yaml]\n" }],
  ["dispatcher.yaml", {}],
])("fixes %s", async (file, others) => {
  enterFolder(undefined, { [file]: PATCH, ...others });
  expect((await lint({ files: [file], fix: true })).fixed).toHaveLength(1);
});
