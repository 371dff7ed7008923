import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { diff } from "../../src/index.js";
import { commitAll, configMap, enterFolder, git, writeFiles } from "../helm/support.js";
import { findBinaries, findTool } from "../support/binaries.js";
import { describeLive } from "../support/live.js";
import { readInput } from "../support/read-input.js";

const overlay = (colour: string) =>
  `resources: [../base]\nnamespace: default\nconfigMapGenerator: [{name: paint, literals: [colour=${colour}]}]\n`;
const FILES = {
  "base/kustomization.yaml": "resources: [web.yaml]\n",
  "base/web.yaml": configMap("web", "{size: small}"),
  "-prod/kustomization.yaml": overlay("red"),
};
const dataOf = ({ manifests }) => Object.assign({}, ...manifests.map(({ object }) => object.data));

describe.skipIf(!findTool("kustomize") || !findBinaries())("-k", () => {
  it.each([
    ["kustomize", findTool("kustomize")],
    ["kubectl", findBinaries()?.folder],
  ])("builds with %s, even a folder that looks like a flag", async (_, programs) => {
    enterFolder(undefined, FILES);
    vi.stubEnv("PATH", programs);
    const input = await readInput({ kustomize: ["-prod"] });
    expect(dataOf(input)).toEqual({ size: "small", colour: "red" });
    expect(input.manifests[0].location).toEqual({ file: "-prod/kustomization.yaml" });
  });

  it("names a missing program, and a missing file", async () => {
    const empty = enterFolder(findTool("kustomize"), { "bad/kustomization.yaml": "resources: [gone.yaml]\n" });
    await expect(readInput({ kustomize: ["bad"] })).rejects.toThrow(
      /^cannot build bad: kustomize fails at bad\/gone\.yaml: no such file/,
    );
    vi.stubEnv("PATH", empty);
    await expect(readInput({ kustomize: ["bad"] })).rejects.toThrow(
      /neither kustomize nor kubectl is on PATH\. Install one: https:/,
    );
  });

  it.each([
    ["base/web.yaml", `${configMap("web")}\ndata: {}\n`, "at a file that -prod/kustomization.yaml includes: "],
    ["base/web.yaml", "kind: ConfigMap\ndata: a: b\n", "at base/web.yaml:2: "],
    ["base/kustomization.yaml", "namespace: a\nresources: a: b\n", "at base/kustomization.yaml:2: "],
    ["-prod/kustomization.yaml", "namespace: a\nresources: a: b\n", "at -prod/kustomization.yaml:2: "],
  ])("gives a line only with the file that it is in: %s %j", async (file, text, place) => {
    enterFolder(findTool("kustomize"), { ...FILES, [file]: text });
    await expect(readInput({ kustomize: ["-prod"] })).rejects.toThrow(place);
  });

  it("notes a resource file that has been emptied, in a base too", async () => {
    enterFolder(findTool("kustomize"), FILES);
    expect((await readInput({ kustomize: ["-prod"] })).omissions).toEqual([]);
    writeFiles({ "base/web.yaml": "# emptied by a failed render\n---\n" });
    expect((await readInput({ kustomize: ["-prod"] })).omissions).toEqual(["base/web.yaml holds no object"]);
  });

  it("reads a revision, and leaves the repository and the temporary folder as they were", async () => {
    const home = enterFolder(findTool("kustomize"), {
      ...FILES,
      ".gitattributes": "base/web.yaml export-ignore\n",
      "plain/old.yaml": configMap("old", "{old: here}"),
      "bad/kustomization.yaml": "resources: [gone.yaml]\n",
    });
    commitAll();
    rmSync("plain/old.yaml");
    writeFiles({
      "base/web.yaml": configMap("web", "{size: large}"),
      "new/kustomization.yaml": overlay("blue"),
      "new.yaml": configMap("new"),
    });
    git("add", "new.yaml");
    const repository = () => [
      readFileSync(".git/index"),
      readdirSync(".git", { recursive: true }),
      readFileSync("base/web.yaml"),
    ];
    const before = repository();
    mkdirSync(join(home, "tmp"));
    vi.stubEnv("TMPDIR", join(home, "tmp"));

    process.chdir("plain");
    const past = await readInput(
      { kustomize: ["../-prod", "../new"], files: [".", "../new.yaml"] },
      { revision: "HEAD" },
    );
    process.chdir("..");
    expect([dataOf(past), past.problems]).toEqual([{ old: "here", size: "small", colour: "red" }, []]);
    expect(past.manifests[0].location).toEqual({ file: "git://HEAD?path=plain/old.yaml", line: 1 });
    await expect(readInput({ kustomize: ["bad"] }, { revision: "HEAD" })).rejects.toThrow(
      "cannot build git://HEAD?path=bad:",
    );
    await expect(readInput({ files: ["new.yaml"] }, { revision: "nope" })).rejects.toThrow("no revision nope");
    await expect(readInput({ files: [home] }, { revision: "HEAD" })).rejects.toThrow("outside the repository");
    expect([repository(), readdirSync(join(home, "tmp")), existsSync("plain/old.yaml")]).toEqual([before, [], false]);
  });
});

describeLive("-k against a cluster", (plane) => {
  it.skipIf(!findTool("kustomize"))("finds no change, then the drift, then what the apply does", async () => {
    enterFolder(findTool("kustomize"), FILES);
    const kubectl = async (args: string) => {
      const { code, stdout, stderr } = await plane.kubectl(args.split(" "));
      expect(code, stderr).toBe(0);
      return stdout;
    };
    const predict = async () =>
      (await diff({ kustomize: ["-prod"], kubeconfig: plane.kubeconfig, includeObjects: true })).resources;
    await kubectl("apply --kustomize=./-prod");
    expect(await predict()).toMatchObject(Array(2).fill({ action: "unchanged", notes: [] }));

    await kubectl('patch configmap web --patch={"data":{"size":"huge"}}');
    expect((await predict()).flatMap(({ changes }) => changes)).toMatchObject([
      { path: "data.size", before: "huge", after: "small" },
    ]);

    writeFiles({ "-prod/kustomization.yaml": overlay("green") });
    const resources = await predict();
    expect(resources.map(({ action }) => action).sort()).toEqual(["create", "update"]);
    await kubectl("apply --kustomize=./-prod");
    for (const { name, predicted } of resources)
      expect(JSON.parse(await kubectl(`get configmap ${name} -o json`)).data).toEqual(predicted.data);
  });
});
