// Holds the rendering of a Kustomization against the Flux CLI, which runs the controller's own build.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseManifests } from "../../src/manifests/parse.js";
import { withMarks } from "../../src/tools/common/model/marks.js";
import { ownerLabels } from "../../src/tools/flux/model/owner.js";
import { findTool } from "../support/binaries.js";
import { byTitle, configMap, kustomization, render, variable } from "./flux-support.js";
import { hasTools, scratchFolder, writeFiles } from "./support.js";

function fluxBuild(owner, files) {
  const folder = scratchFolder();
  writeFiles(folder, { ...files, "owner.yaml": owner });
  const args = ["build", "ks", "apps", "--dry-run", "--path=apps", "--kustomization-file=owner.yaml"];
  const env = { HOME: folder, KUBECONFIG: join(folder, "none") };
  const text = execFileSync(join(findTool("flux"), "flux"), args, { cwd: folder, env, stdio: "pipe" });
  return byTitle(parseManifests(text.toString(), "flux"));
}

async function expectSame(spec, files, count) {
  const owner = kustomization(spec);
  const { manifests } = await render(owner, { files });
  const labelled = manifests.map(({ object }) => ({ object: withMarks(object, ownerLabels(owner)) }));
  expect(byTitle({ manifests: labelled })).toEqual(fluxBuild(owner, files));
  expect(manifests).toHaveLength(count);
}

const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    template: {
      spec: { containers: [{ name: "main", image: "example.com/web:1", envFrom: [{ configMapRef: { name: "a" } }] }] },
    },
  },
};
const component = { apiVersion: "kustomize.config.k8s.io/v1alpha1", kind: "Component", resources: ["extra.yaml"] };
const substituting = (texts) => ({
  "apps/a.yaml": {
    apiVersion: "example.com/v1",
    kind: "Widget",
    metadata: { name: variable("WORD") },
    spec: { texts, [variable("WORD")]: "key" },
  },
});
const postBuild = {
  substitute: { N: "3", WORD: "web", EMPTY: "", Q: '"', LIST: "[a, 1]", HOST: "a.Shop.com", LINES: "x\ny", ON: "on" },
};

describe.skipIf(!hasTools || !findTool("flux"))("as flux build does", () => {
  it("generates a kustomization for a folder that has none", () =>
    expectSame(
      {},
      {
        "apps/a.yaml": configMap("a"),
        "apps/deep/er/b.yml": [configMap("b"), deployment],
        "apps/c.json": JSON.stringify(configMap("json")),
        "apps/empty.yaml": "# nothing\n",
        "apps/base/kustomization.yaml": "resources: [d.yaml]\nnamePrefix: base-\n",
        "apps/base/d.yaml": configMap("d"),
        "apps/base/unlisted.yaml": configMap("unlisted"),
      },
      4,
    ));

  it("follows .sourceignore", () =>
    expectSame(
      {},
      {
        "apps/.sourceignore": "# drafts\n*.draft.yaml\n!kept.draft.yaml\nold/\n/top.yaml\n",
        "apps/a.draft.yaml": configMap("draft"),
        "apps/kept.draft.yaml": configMap("kept"),
        "apps/x/old/b.yaml": configMap("old"),
        "apps/top.yaml": configMap("top"),
        "apps/x/top.yaml": configMap("inner"),
      },
      2,
    ));

  it("adds the spec to the folder's own kustomization", () =>
    expectSame(
      {
        targetNamespace: "shop",
        namePrefix: "new-",
        nameSuffix: "-v2",
        components: ["../parts", "../missing"],
        ignoreMissingComponents: true,
        images: [{ name: "example.com/web", newName: "example.com/other", newTag: "3" }],
        patches: [
          { patch: "- {op: add, path: /spec/replicas, value: 2}", target: { kind: "Deployment" } },
          { patch: JSON.stringify(configMap("a", { patched: "yes" })) },
        ],
      },
      {
        "apps/kustomization.yaml": JSON.stringify({
          resources: ["a.yaml"],
          namespace: "own",
          namePrefix: "own-",
          images: [{ name: "example.com/web", newTag: "2" }],
          patches: [{ patch: "- {op: add, path: /spec/replicas, value: 1}", target: { kind: "Deployment" } }],
        }),
        "apps/a.yaml": [configMap("a"), deployment],
        "parts/kustomization.yaml": JSON.stringify(component),
        "parts/extra.yaml": configMap("extra"),
      },
      3,
    ));

  it("builds a kustomization that lists nothing", () =>
    expectSame({}, { "apps/kustomization.yaml": "resources: []\n", "apps/a.yaml": configMap("a") }, 0));

  it("evaluates every kind of variable expression", () => {
    const defaults = ["N", "EMPTY", "UNSET", "UNSET:=5Gi", "EMPTY:-a b", "UNSET=x", "WORD:=x", "UNSET:?x", "WORD:+x"];
    const cases = ["WORD^", "WORD^^", "HOST,,", "HOST,", "#HOST", "HOST:2", "HOST:2:4", "HOST:40"];
    const trims = ["HOST#*.", "HOST##*.", "HOST%.*", "HOST%%.*", "HOST#x"];
    const replacements = ["HOST/./-", "HOST//./-", "HOST//./", "HOST/#a/b", "HOST/%com/org", "HOST/./\\/"];
    const nested = [`UNSET:=${variable("WORD")}-1`, "LIST", "LINES", "ON"];
    const texts = [...defaults, ...cases, ...trims, ...replacements, ...nested].map(variable);
    return expectSame({ postBuild }, substituting(texts), 1);
  });

  it("substitutes in the YAML text", () => {
    const [n, q, list] = ["N", "Q", "LIST"].map(variable);
    const texts = [
      `${q}${n}${q}`,
      `$${n}`,
      "$WORD $$ $",
      `a: ${list}`,
      `a: ${list}\nb: ${q}\n`,
      `*.${n}`,
      `it's: ${n}`,
    ];
    return expectSame({ postBuild }, substituting(texts), 1);
  });

  it("leaves variables where there are none to substitute, or an object opts out", async () => {
    const stated = configMap("a", { text: variable("WORD:=x") });
    const annotations = { "kustomize.toolkit.fluxcd.io/substitute": "disabled" };
    await expectSame({ postBuild: { substitute: {} } }, { "apps/a.yaml": stated }, 1);
    await expectSame({ postBuild }, { "apps/a.yaml": withMarks(stated, { annotations }) }, 1);
  });

  it.each([variable("a b"), variable("list[@]"), "${WORD", variable("WORD-x")])("fails on %s", async (text) => {
    const owner = kustomization({ postBuild });
    const files = substituting([text]);
    expect(() => fluxBuild(owner, files)).toThrow("substitution failed");
    await expect(render(owner, { files })).rejects.toThrow(/postBuild fails on spec.texts\[0\] of Widget/);
  });
});
