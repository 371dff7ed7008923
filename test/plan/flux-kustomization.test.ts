import { describe, expect, it } from "vitest";
import { withMarks } from "../../src/tools/common/model/marks.js";
import {
  ciphertext,
  configMap,
  encrypted,
  generator,
  kustomization,
  named,
  namesOf,
  prepare,
  render,
  secret,
  source,
  unknownOf,
  variable,
} from "./flux-support.js";
import { commit, git, hasTools, scratchFolder, THIS_URL } from "./support.js";

const files = { "apps/a.yaml": configMap("a"), "apps/b.yaml": configMap("b"), "other/c.yaml": configMap("c") };
const from = (kind, name, spec = {}) => kustomization({ sourceRef: { kind, name }, ...spec });

describe.skipIf(!hasTools)("sources", () => {
  it("reads this repository under any URL, less what spec.ignore names", async () => {
    const spec = { url: "ssh://git@git.example.com/platform", ref: { name: "refs/heads/main" } };
    const objects = [source("GitRepository", "ours", { ...spec, ignore: "/*\n!/apps/a.yaml" })];
    const recipe = await prepare(from("GitRepository", "ours"), { files, objects });
    expect(namesOf(await recipe.render())).toEqual(["a"]);
    expect(recipe.files).toContain("apps/a.yaml");
    expect(recipe.files).not.toContain("apps/b.yaml");
  });

  it("leaves out the files of SOPS and CI by default", async () => {
    const others = { "apps/.sops.yaml": "creation_rules: []", "apps/.github/ci.yml": "jobs: {}" };
    expect(namesOf(await render(kustomization(), { files: { ...files, ...others } }))).toEqual(["a", "b"]);
  });

  it("fails on a listed file that the source leaves out", async () => {
    const listed = { ...files, "apps/kustomization.yaml": "resources: [b.yaml]", ".sourceignore": "b.yaml" };
    await expect(render(kustomization(), { files: listed })).rejects.toThrow(
      "apps/b.yaml, which its source leaves out",
    );
  });

  it("asks git for another repository or ref, and includes it", async () => {
    const other = scratchFolder();
    commit(other, { "apps/old.yaml": configMap("old") });
    git(other, "tag", "v1.0.0");
    commit(other, { "apps/new.yaml": configMap("new") });
    const url = "https://git.example.com/other.git";
    const include = [{ repository: { name: "pinned" }, fromPath: "apps", toPath: "apps/theirs" }];
    const objects = [
      source("GitRepository", "pinned", { url, ref: { semver: "1.x" } }),
      source("GitRepository", "both", { url: THIS_URL, include }),
    ];
    const given = { files, objects, offline: true, repositories: [{ url, path: other }] };
    const pinned = await prepare(from("GitRepository", "pinned"), given);
    expect(pinned.files).toEqual([]);
    expect(namesOf(await pinned.render())).toEqual(["old"]);
    const both = await prepare(from("GitRepository", "both"), given);
    expect(both.files).toContain("apps/a.yaml");
    expect(namesOf(await both.render())).toEqual(["a", "b", "old"]);
  });

  it("puts an artifact together, and points to the files that it is made from", async () => {
    const objects = [
      generator([
        { from: "@repo/apps/**", to: "@artifact/live/", exclude: ["b.{yaml,yml}"] },
        { from: "@repo/other/", to: "@artifact/live/" },
        { from: "@repo/extra.yaml", to: "@artifact/live/a.yaml", strategy: "Merge" },
      ]),
    ];
    const given = { files: { ...files, "extra.yaml": "data: {merged: here}" }, objects };
    const recipe = await prepare(from("ExternalArtifact", "part", { path: "live" }), given);
    const input = await recipe.render();
    expect(recipe.files.toSorted()).toEqual(["apps/a.yaml", "extra.yaml", "other/c.yaml"]);
    expect(namesOf(input)).toEqual(["a", "c"]);
    expect(named(input, "a").object.data).toEqual({ merged: "here" });
    expect(named(input, "c").location.file).toBe("other/c.yaml");
  });

  it.each([
    [{ from: "@repo/../x", to: "@artifact/" }, "leads out of the repository"],
    [{ from: "@repo/apps/**", to: "@artifact/../x/" }, "a path below @artifact/"],
    [{ from: "@repo/none/**", to: "@artifact/" }, "matches no file"],
  ])("refuses the copy %j", (copy, message) =>
    expect(render(from("ExternalArtifact", "part"), { files, objects: [generator([copy])] })).rejects.toThrow(message),
  );

  it.each([
    ["Bucket", { bucketName: "b" }, "cannot read the files of Bucket flux-system/x"],
    ["OCIRepository", { url: "oci://registry.example.com/else" }, "not built from this revision"],
    ["GitRepository", undefined, "does not deploy its source, GitRepository flux-system/x"],
  ])("fails on a %s that it cannot read, whose folder a change may touch", async (kind, spec, message) => {
    const recipe = await prepare(from(kind, "x"), { files, objects: spec ? [source(kind, "x", spec)] : [] });
    expect(recipe.files).toEqual(["apps/a.yaml", "apps/b.yaml"]);
    await expect(recipe.render()).rejects.toThrow(message);
  });

  it("takes an OCI artifact under this repository's name to hold its files", async () => {
    const objects = [source("OCIRepository", "x", { url: "oci://registry.git.example.com/platform/manifests" })];
    const input = await render(from("OCIRepository", "x"), { files, objects });
    expect(namesOf(input)).toEqual(["a", "b"]);
    expect(input.warnings.join()).toContain("is taken to hold the files of this repository");
  });

  it.each([
    ["./none", "does not have the folder none"],
    ["../up", "leads out of the repository"],
  ])("is not empty for the path %s", (path, message) =>
    expect(render(kustomization({ path }), { files })).rejects.toThrow(message),
  );
});

describe.skipIf(!hasTools)("variables", () => {
  const substituteFrom = [
    { kind: "ConfigMap", name: "settings" },
    { kind: "Secret", name: "private" },
  ];
  const owner = kustomization({ postBuild: { substituteFrom, substitute: { INLINE: "inline" } } });
  const data = { host: `web.${variable("DOMAIN")}`, tag: variable("TAG"), inline: variable("INLINE") };
  const settings = configMap("settings", { TAG: "v1", INLINE: "lost", UNUSED: "a" });
  const given = (...objects) => ({ files: { "apps/a.yaml": configMap("a", data) }, objects });
  const sops = (text) => encrypted(secret("private", { DOMAIN: ciphertext(text) }));

  it.each([
    ["encrypted", [sops("YQ==")], "encrypted with SOPS"],
    ["absent", [], "which the repository does not hold"],
    ["plain", [secret("private", { DOMAIN: "hunter2" })], "keeps out of reports"],
  ])("has a stand-in for the value of a Secret that is %s", async (_, secrets, reason) => {
    const recipe = await prepare(owner, given(settings, ...secrets));
    const manifest = named(await recipe.render(), "a");
    expect(manifest.object.data).toEqual({
      host: expect.stringMatching(/^web\.unknown-\w+$/),
      tag: "v1",
      inline: "inline",
    });
    expect(manifest.unknown).toEqual([{ path: ["data", "host"], reason: expect.stringContaining(reason) }]);
    expect(recipe.fingerprint).not.toContain("hunter2");
  });

  it("is rendered again only for what matters", async () => {
    const fingerprintOf = async (stated, ...objects) => (await prepare(stated, given(...objects))).fingerprint;
    const edited = (changes) => configMap("settings", { ...settings.data, ...changes });
    const slower = kustomization({ ...owner.spec, interval: "2h" });
    const before = await fingerprintOf(owner, settings, sops("YQ=="));
    expect(await fingerprintOf(slower, edited({ UNUSED: "b" }), sops("YQ=="))).toBe(before);
    expect(await fingerprintOf(owner, edited({ TAG: "v2" }), sops("YQ=="))).not.toBe(before);
    expect(await fingerprintOf(owner, settings, sops("Yg=="))).not.toBe(before);
  });

  it("has a number stand in for a port", async () => {
    const service = {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: "s" },
      spec: { ports: [{ port: variable("P") }] },
    };
    const manifest = named(await render(owner, { files: { "apps/s.yaml": service } }), "s");
    expect(manifest.object.spec.ports[0].port).toBeLessThan(65_536);
    expect(unknownOf(manifest)).toEqual(["spec.ports[0].port"]);
  });

  it("warns of a variable that is set nowhere", async () => {
    const input = await render(owner, given(settings, secret("private", {})));
    expect(input.warnings.join()).toContain("has no value for DOMAIN");
  });

  it("gives an encrypted manifest its decrypted shape", async () => {
    const stated = { ...secret("s", { text: ciphertext("YQ=="), open: "plain" }), data: { bytes: ciphertext("Yg==") } };
    const manifest = named(await render(kustomization(), { files: { "apps/s.yaml": encrypted(stated) } }), "s");
    expect(manifest.object.sops).toBeUndefined();
    expect(atob(manifest.object.data.bytes)).toMatch(/^unknown-/);
    expect(unknownOf(manifest)).toEqual(["data.bytes", "stringData.text"]);
  });
});

describe.skipIf(!hasTools)("policies", () => {
  const marked = (name, value) => ({
    object: withMarks(configMap("a"), { annotations: { [`kustomize.toolkit.fluxcd.io/${name}`]: value } }),
  });

  it.each([
    [{}, false, false],
    [{ prune: false }, true, true],
    [{ prune: false, deletionPolicy: "Delete" }, true, false],
    [{ prune: false, deletionPolicy: "WaitForTermination" }, true, false],
    [{ deletionPolicy: "Orphan" }, false, true],
    [{ suspend: true }, false, true],
  ])("%j spares a removed object: %s, and all when it is deleted: %s", async (spec, removed, deleted) => {
    const { spares } = await prepare(kustomization(spec), { files });
    const outcomes = [false, true].map((isOwnerDeleted) => spares({ object: configMap("a") }, isOwnerDeleted));
    expect(outcomes.map(Boolean)).toEqual([removed, deleted]);
  });

  it("follows an object's annotations", async () => {
    const { spares, whyNotUpdated } = await prepare(kustomization(), { files });
    expect(spares(marked("prune", "disabled"), true)).toContain("prune: disabled");
    expect(whyNotUpdated(marked("prune", "disabled"))).toBeUndefined();
    expect(whyNotUpdated(marked("ssa", "IfNotPresent"))).toContain("ssa: IfNotPresent");
    expect(whyNotUpdated(marked("reconcile", "disabled"))).toContain("reconcile: disabled");
  });

  it("says where and when it deploys, and adds commonMetadata", async () => {
    const spec = {
      kubeConfig: { secretRef: { name: "edge" } },
      dependsOn: [{ name: "infra" }],
      suspend: true,
      commonMetadata: { labels: { team: "shop" } },
    };
    const recipe = await prepare(kustomization(spec), { files });
    expect(recipe).toMatchObject({
      cluster: "flux-system/edge",
      dependsOn: [{ kind: "Kustomization", namespace: "flux-system", name: "infra" }],
      suspended: "Kustomization flux-system/apps is suspended",
    });
    expect(named(await recipe.render(), "a").object.metadata.labels).toEqual({ team: "shop" });
  });
});
