import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { plan, planExitCode } from "../../src/index.js";
import { actions, application, configMap, enter, failed, kustomization, planOf } from "./repository.js";
import { commit, git, hasTools, link, scratchFolder, writeFiles } from "./support.js";

const WEB = { "apps/web.yaml": application("web", "web"), "web/a.yaml": configMap("a") };
const EDIT = { "web/a.yaml": configMap("a", { a: "2" }) };
const UPDATED = ["in-cluster: update a"];

describe("the change", () => {
  it("holds uncommitted edits and new files, but nothing that git ignores", async () => {
    const folder = enter({ base: { ...WEB, ".gitignore": "*.local.yaml\n" } });
    writeFiles(folder, { ...EDIT, "web/b.yaml": configMap("b"), "web/c.local.yaml": configMap("c") });
    expect(actions(await plan({ base: "main" }))).toEqual(["in-cluster: create b", ...UPDATED]);
  });

  it("starts at the merge base with the remote's default branch", async () => {
    const folder = enter({ base: WEB, head: EDIT });
    await expect(plan()).rejects.toThrow("Name a revision with --base");
    git(folder, "switch", "main");
    git(folder, "update-ref", "refs/remotes/origin/trunk", commit(folder, { "web/later.yaml": configMap("later") }));
    git(folder, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk");
    git(folder, "switch", "change");
    const report = await plan();
    expect([report.base, actions(report)]).toEqual(["origin/trunk", UPDATED]);
    expect(report.warnings).toContainEqual(expect.stringContaining("merge base"));
  });

  it("is the same from a subdirectory", async () => {
    process.chdir(join(enter({ base: WEB, head: EDIT }), "web"));
    expect(actions(await plan({ base: "main" }))).toEqual(UPDATED);
    expect(actions(await plan({ base: "main", roots: ["../apps"] }))).toEqual(UPDATED);
  });

  it("says which settings it did not read from a subdirectory", async () => {
    const settings = { "kubedelta.yaml": "version: 1\n", "kubedelta-approvals.yaml": "version: 1\n" };
    const folder = enter({ base: { ...WEB, ...settings }, head: EDIT });
    const unread = async (options = {}) =>
      (await plan({ base: "main", ...options })).warnings.filter((warning) => warning.includes("was not read"));
    expect(await unread()).toEqual([]);
    process.chdir(join(folder, "web"));
    expect(await unread({ config: "../kubedelta.yaml" })).toEqual([
      "The kubedelta-approvals.yaml at the repository's root was not read. Run plan there, or give --approvals.",
    ]);
    expect(await unread()).toHaveLength(2);
  });

  it("names a revision that does not exist", async () => {
    await expect(planOf({ base: WEB }, { base: "nope" })).rejects.toThrow("no revision nope");
  });
});

describe("this repository", () => {
  const at = (repoURL) => ({
    base: { ...WEB, "apps/web.yaml": application("web", "web", {}, { repoURL }) },
    head: EDIT,
  });

  it("is known by its name in a fork", async () => {
    const report = await planOf(at("git@git.example.com:upstream/platform.git"));
    expect(actions(report)).toEqual(UPDATED);
    expect(report.warnings).toContainEqual(expect.stringContaining("taken to be this repository"));
  });

  it("is not passed over in silence under another name", async () => {
    await expect(planOf(at("https://git.example.com/other.git"))).rejects.toThrow(/web\/a\.yaml.*--repo-url/);
    expect(actions(await plan({ base: "main", repoUrls: ["git@git.example.com:other"] }))).toEqual(UPDATED);
  });

  it("says which changed manifests no owner reads", async () => {
    const others = { "README.md": "text", "kubedelta-approvals.yaml": "version: 1\napprovals: []\n" };
    const report = await planOf({ base: WEB, head: { "stray/b.yaml": configMap("b"), ...others } });
    expect([planExitCode(report), report.warnings]).toEqual([
      0,
      [expect.stringContaining("No owner reads stray/b.yaml,")],
    ]);
  });

  it("is refused when it has no owner", async () => {
    await expect(planOf({ base: { "web/a.yaml": configMap("a") } })).rejects.toThrow("found no Argo CD Application");
  });
});

describe("roots", () => {
  it("are separate clusters where they state the same owner", async () => {
    const base = {
      "envs/one/web.yaml": application("web", "web"),
      "envs/two/web.yaml": application("web", "other"),
      "web/a.yaml": configMap("a"),
      "other/a.yaml": configMap("a"),
    };
    expect(actions(await planOf({ base, head: EDIT }))).toEqual(["envs/one: update a"]);
  });

  it("fail, and delete nothing, when an edit breaks their file", async () => {
    const report = await planOf({ base: WEB, head: { "apps/web.yaml": "kind: Application\nspec: [" } });
    expect([failed(report), report.resources, planExitCode(report)]).toEqual([["apps"], [], 2]);
  });

  it("do not include what a generated Application deploys", async () => {
    const { spec } = application("any", "{{path}}");
    const set = {
      ...application("set", ""),
      kind: "ApplicationSet",
      spec: {
        generators: [{ list: { elements: [{ path: "apps" }] } }],
        template: { metadata: { name: "parent" }, spec },
      },
    };
    const report = await planOf({ base: { ...WEB, "sets/set.yaml": set }, head: EDIT });
    expect(actions(report)).toEqual(UPDATED);
    expect(report.owners.find(({ name }) => name === "web").parent).toBe("Application argocd/parent");
  });

  it("include the cluster Secrets that nothing deploys", async () => {
    const { spec } = application("any", "web", { destination: { name: "{{name}}", namespace: "shop" } });
    const generators = [{ clusters: { selector: { matchLabels: { env: "prod" } } } }];
    const template = { metadata: { name: "web-{{name}}" }, spec };
    const labels = { "argocd.argoproj.io/secret-type": "cluster", env: "prod" };
    const base = {
      "sets/web.yaml": { ...application("web", ""), kind: "ApplicationSet", spec: { generators, template } },
      "fleet/east.yaml": {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "east", namespace: "argocd", labels },
        stringData: { name: "east", server: "https://east.example.com" },
      },
      "web/a.yaml": configMap("a"),
    };
    expect(actions(await planOf({ base, head: EDIT }))).toEqual(["east: update a"]);
  });

  it("may be a file outside the repository, or a source of the configuration", async () => {
    const root = join(scratchFolder(), "root.json");
    writeFileSync(root, JSON.stringify(application("web", "web")));
    const config = { version: 1, sources: [{ name: "web", files: "web", namespace: "shop", cluster: "prod" }] };
    enter({ base: { "web/a.yaml": configMap("a"), "kubedelta.yaml": JSON.stringify(config) }, head: EDIT });
    expect(actions(await plan({ base: "main", roots: [root] }))).toEqual(UPDATED);
    expect(actions(await plan({ base: "main" }))).toEqual(["prod: update a"]);
    await expect(plan({ base: "main", roots: ["wbe"] })).rejects.toThrow("the repository has no wbe");
  });

  it("report a cycle, but not an owner that deploys itself", async () => {
    const base = {
      "a/self.yaml": application("self", "a"),
      "a/b.yaml": application("b", "b"),
      "b/c.yaml": configMap("c"),
    };
    expect((await planOf({ base })).warnings).toEqual([]);
    const report = await planOf({ base: { ...base, "b/self.yaml": application("self", "a") } });
    expect(report.warnings).toEqual([
      expect.stringMatching(/cycle: (Application argocd\/\w+) → Application argocd\/\w+ → \1\.$/),
    ]);
  });

  it("read no file that a link out of the repository leads to", async () => {
    const outside = join(scratchFolder(), "secret.json");
    writeFileSync(outside, JSON.stringify(configMap("outside", { a: "planted" })));
    const report = await planOf({ base: WEB, head: { "web/link.yaml": link(outside) } });
    expect(failed(report)).toEqual(["web"]);
    expect(JSON.stringify(report)).not.toContain("planted");
  });
});

describe.skipIf(!hasTools)("roots that need a program", () => {
  it("are the overlays of a base that holds owners", async () => {
    const overlay = (path) => ({
      resources: ["../base"],
      patches: [
        {
          target: { kind: "Application" },
          patch: JSON.stringify([{ op: "replace", path: "/spec/source/path", value: path }]),
        },
      ],
    });
    const base = {
      "base/web.yaml": application("web", "none"),
      "base/kustomization.yaml": { resources: ["web.yaml"] },
      "one/kustomization.yaml": overlay("web"),
      "two/kustomization.yaml": overlay("other"),
      "web/a.yaml": configMap("a"),
      "other/a.yaml": configMap("a"),
    };
    expect(actions(await planOf({ base, head: EDIT }))).toEqual(["one: update a"]);
  });

  it("may be a chart with values", async () => {
    const base = {
      "parent/Chart.yaml": { apiVersion: "v2", name: "parent", version: "1.0.0" },
      "parent/templates/web.yaml": JSON.stringify(application("web", "{{ .Values.path }}")),
      "parent/prod.yaml": { path: "web" },
      "web/a.yaml": configMap("a"),
    };
    expect(actions(await planOf({ base, head: EDIT }, { roots: ["parent"], values: ["parent/prod.yaml"] }))).toEqual(
      UPDATED,
    );
  });

  it("do not include an owner that its kustomization no longer lists", async () => {
    const base = {
      "clusters/prod/apps.yaml": kustomization("apps", "apps", { targetNamespace: undefined }),
      "apps/kustomization.yaml": { resources: ["web.yaml"] },
      "apps/web.yaml": kustomization("web", "web"),
      "apps/off.yaml": kustomization("off", "web"),
      "web/a.yaml": configMap("a"),
    };
    expect(actions(await planOf({ base, head: EDIT }))).toEqual(["prod: update a"]);
    const head = { "apps/kustomization.yaml": { resources: [] } };
    expect(actions(await planOf({ base, head }))).toEqual(["prod: delete a"]);
  });
});
