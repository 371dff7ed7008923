import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { status } from "../../src/commands/status/status.js";
import { CLI } from "../cli/run.js";
import { commit, configMap, put } from "../serve/running.js";
import { findTool } from "../support/binaries.js";
import { describeLive } from "../support/live.js";
import { serveSources, testFolder, visitHurried } from "./served.js";
import { describeInBrowser, eventually, textOf, textsOf } from "./support.js";

const APPLIED = configMap("applied", "1");
const FILES = { sources: [{ name: "shop", files: "shop" }] };
const REMOTE = { sources: [{ name: "shop", repository: { url: "remote", ref: "main" }, files: "prod" }] };
const GREEN = ["Nothing would change"];
const OUT_OF_DATE = "Out of date: the present state is not known";

function applicationOf(repoURL: string) {
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "shop", namespace: "argocd" },
    spec: {
      project: "default",
      source: { repoURL, path: "prod", targetRevision: "main" },
      destination: { server: "https://kubernetes.default.svc", namespace: "default" },
    },
  };
}

function addToPath(folder: string) {
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describeLive("the page of serve", (plane) => {
  beforeAll(async () => {
    expect(await plane.kubectl(["apply", "-f", "-"], JSON.stringify(APPLIED))).toMatchObject({ code: 0 });
  });

  describeInBrowser("in a browser", () => {
    it("gives up its green verdict for a broken commit, a missing branch, and when serve is gone", async () => {
      const folder = testFolder();
      commit(join(folder, "remote"), { "prod/map.yaml": APPLIED });
      const { url, json, close } = await serveSources(plane, folder, REMOTE);
      const { page } = await visitHurried(url);
      await textsOf(page, "h1").toEqual(GREEN);
      expect((await json("diff")).stale).toEqual([]);

      commit(join(folder, "remote"), { "prod/map.yaml": "{" });
      await textsOf(page, "h1").toEqual([OUT_OF_DATE]);
      await eventually(() => page.title()).toBe(`${OUT_OF_DATE} · kubedelta diff`);
      await textOf(page, "#tab-diff").toMatch(/^\?/);
      await textOf(page, "header").toContain("out of date");
      expect((await json("diff")).stale).toEqual([expect.stringContaining("prod/map.yaml")]);
      expect((await json("status")).stale).toEqual([]);

      commit(join(folder, "remote"), { "prod/map.yaml": APPLIED });
      await textsOf(page, "h1").toEqual(GREEN);
      execFileSync("git", ["branch", "--move", "main", "renamed"], { cwd: join(folder, "remote") });
      await textsOf(page, "h1").toEqual([OUT_OF_DATE]);
      await textOf(page, "[role=alert]").toMatch(/The source shop cannot be used: .*main.*Its last good commit/);

      const statusVerdict = () => page.locator("#tab-status").getAttribute("title");
      expect(await statusVerdict()).not.toContain("Out of date");
      await close();
      await eventually(statusVerdict).toContain("Out of date");
    });

    it.each(["a source", "discovery"])("names the commit of %s, and says when its remote hangs", async (mode) => {
      const folder = testFolder();
      const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
      put(folder, "bin/git", `#!/bin/sh\nwhile [ -e "${folder}/hang" ]; do sleep 0.1; done\nexec "${git}" "$@"\n`);
      chmodSync(join(folder, "bin/git"), 0o755);
      addToPath(join(folder, "bin"));
      const remote = join(folder, "remote");
      const files = { "prod/map.yaml": APPLIED, "apps/shop.yaml": applicationOf(remote) };
      const first = commit(remote, files);
      const config = mode === "discovery" ? { discover: { repository: { url: remote, ref: "main" } } } : REMOTE;
      const { url, json } = await serveSources(plane, folder, config, { remotePatienceMs: 1000 });
      const { page } = await visitHurried(url);
      await textsOf(page, ".summary p").toEqual([expect.stringContaining(`shop at commit ${first.slice(0, 12)}.`)]);

      put(folder, "hang", "");
      await textOf(page, "[role=alert]").toContain("its repository has not answered for more than 1 s");
      await textsOf(page, "h1").toEqual([expect.stringMatching(/^Out of date/)]);
      rmSync(join(folder, "hang"));
      const second = commit(remote, { "README.md": "" });
      await eventually(() => json("diff")).toMatchObject({ commits: [{ commit: second }], stale: [] });
    });

    it.skipIf(!findTool("kustomize"))(
      "names a kustomization's broken file, and a command that shows more",
      async () => {
        const folder = testFolder();
        addToPath(findTool("kustomize"));
        put(folder, "shop/kustomization.yaml", { resources: ["map.yaml"] });
        put(folder, "shop/map.yaml", 'kind: ConfigMap\ndata:\n  a: "open\n');
        const { url } = await serveSources(
          plane,
          folder,
          { sources: [{ name: "shop", kustomize: "shop" }] },
          { pollMs: 60_000 },
        );
        const { page } = await visitHurried(url);
        await textOf(page, "[role=alert]").toMatch(/shop\/map\.yaml:\d+: malformed YAML/);
        const [, advised] = /`kubedelta (.*?)`/.exec(await page.getByRole("alert").innerText());
        const { stderr } = spawnSync(process.execPath, [CLI, ...advised.split(" ")], { encoding: "utf8" });
        expect(stderr).toContain("found unexpected end of stream");
      },
    );

    it("stays live at a URL with the token, and tells a rotated token from an outage", async () => {
      const folder = testFolder();
      put(folder, "shop/map.json", APPLIED);
      put(folder, "token", "the-first-of-two-tokens");
      const { url } = await serveSources(plane, folder, FILES, { tokenFile: join(folder, "token") });
      const { page } = await visitHurried(url.replace("//", "//anyone:the-first-of-two-tokens@"));
      await textsOf(page, "h1").toEqual(GREEN);
      put(folder, "shop/map.json", configMap("applied", "2"));
      await textsOf(page, "h1").toEqual(["1 object would change"]);

      put(folder, "token", "the-second-of-two-tokens");
      await textOf(page, "[role=alert]").toMatch(/The token is no longer accepted.*Reload the page/s);
    });

    it("shows what would be created, but for a Secret's values", async () => {
      const folder = testFolder();
      const metadata = { name: "login", namespace: "default" };
      put(folder, "shop/map.json", configMap("new", "the-contents"));
      put(folder, "shop/secret.json", { apiVersion: "v1", kind: "Secret", metadata, stringData: { key: "planted" } });
      const { url, json } = await serveSources(plane, folder, FILES);
      const { page } = await visitHurried(url, { viewport: { width: 1000, height: 2000 } });
      await page.getByRole("button", { name: "Unfold all" }).click();
      await textOf(page).toContain("value: the-contents");
      await textOf(page).toContain("type: Opaque");
      expect(await page.content()).not.toMatch(new RegExp(`planted|${btoa("planted")}`));
      expect(JSON.stringify(await json("review"))).not.toMatch(new RegExp(`planted|${btoa("planted")}`));
      expect((await json("diff")).resources.map(({ predicted }) => predicted)).toEqual([undefined, undefined]);
    });

    it("follows health, on the page and in the metrics", async () => {
      const folder = testFolder();
      const pods = "/api/v1/namespaces/default/pods";
      const spec = { restartPolicy: "Never", containers: [{ name: "main", image: "task:1" }] };
      const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "task", namespace: "default" }, spec };
      await plane.request("POST", pods, pod);
      onTestFinished(async () => void (await plane.request("DELETE", `${pods}/task`)));
      put(folder, "shop/map.json", APPLIED);
      const { url, json } = await serveSources(plane, folder, FILES, { health: true });
      const { page } = await visitHurried(url);
      await page.getByRole("tab", { name: "status" }).click();
      await textsOf(page, ".tally button").toContainEqual(expect.stringContaining("1 progressing"));

      // The Pod has been held in part until now.
      put(folder, "shop/pod.json", pod);
      await eventually(async () => (await json("diff")).resources[1]?.applier).toBeDefined();
      const failed = { status: { phase: "Failed", message: "it ran out of disk" } };
      await plane.request("PATCH", `${pods}/task/status`, failed, "application/merge-patch+json");
      await textsOf(page, "h1").toEqual([expect.stringMatching(/1 degraded object/)]);
      await textOf(page, "[aria-label='Objects that are not healthy']").toContain("default/task");
      expect(await (await fetch(`${url}/metrics`)).text()).toContain('kubedelta_health_objects{health="degraded"} 1');
      const once = await status({ kubeconfig: plane.kubeconfig, namespace: "default", health: true });
      expect((await json("status")).health).toEqual(once.health);
    });

    it("is not live while etcd is frozen", async () => {
      const folder = testFolder();
      put(folder, "shop/map.json", APPLIED);
      const { url, json } = await serveSources(plane, folder, FILES, { pace: { heartbeatMs: 1000 } });
      const { page } = await visitHurried(url);
      await textsOf(page, "h1").toEqual(GREEN);

      const thaw = plane.freezeEtcd();
      onTestFinished(thaw);
      await textsOf(page, "h1").toEqual([OUT_OF_DATE]);
      await textOf(page, "header").not.toContain("live");
      for (const route of ["diff", "status", "review"])
        await eventually(async () => (await json(route)).stale).toEqual([expect.stringContaining("the API server")]);
      thaw();
      await textsOf(page, "h1").toEqual(GREEN);
    });

    it("tells an API server that is down from one that refuses the token, and takes up the rotated one", async () => {
      const folder = testFolder();
      const [old, rotated] = [plane.tokens.reader, "the-rotated-token-of-the-cluster"];
      const bind = "create clusterrolebinding reader --clusterrole=cluster-admin --user=reader";
      expect(await plane.kubectl(bind.split(" "))).toMatchObject({ code: 0 });
      const config = JSON.parse(readFileSync(plane.kubeconfigFor("reader"), "utf8"));
      put(folder, "kubeconfig", { ...config, users: [{ name: "reader", user: { tokenFile: "token" } }] });
      put(folder, "token", old);
      put(folder, "shop/map.json", APPLIED);
      const options = { kubeconfig: join(folder, "kubeconfig"), pace: { heartbeatMs: 1000 } };
      const { url, json } = await serveSources(plane, folder, FILES, options);
      const { page } = await visitHurried(url);
      await textsOf(page, "h1").toEqual(GREEN);

      await plane.killApiServer();
      await textsOf(page, "h1").toEqual([OUT_OF_DATE]);
      await eventually(() => page.title()).toBe(`${OUT_OF_DATE} · kubedelta diff`);
      await textOf(page, "[role=alert]").toContain("the connection was");
      expect((await json("status")).stale).toHaveLength(1);

      put(plane.folder, "tokens.csv", readFileSync(join(plane.folder, "tokens.csv"), "utf8").replace(old, rotated));
      await plane.restartApiServer();
      await textOf(page, "[role=alert]").toContain("the server refused the credentials");
      put(folder, "token", rotated);
      await textsOf(page, "h1").toEqual(GREEN);
      await textOf(page, "header").toContain("live");
    });
  });
});
