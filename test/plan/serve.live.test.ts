import { renameSync } from "node:fs";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { serve } from "../../src/serve/serve.js";
import { configMap, owned, tracked } from "../gitops/objects.js";
import { startServe } from "../serve/running.js";
import { describeLive } from "../support/live.js";
import { app, clusterOn, fluxRoot, namespace } from "./cluster.js";
import { commit, env, git, hasTools, pullRequest, scratchFolder, writeFiles } from "./support.js";

describeLive("serve with discovery", (plane) => {
  const cluster = clusterOn(plane);
  beforeAll(cluster.setUp);

  async function start(folder, ...flags) {
    const args = [`--kubeconfig=${plane.kubeconfig}`, "--as=reader", "--poll=200ms", ...flags];
    const running = await startServe(folder, args, { ...env, TMPDIR: scratchFolder() });
    onTestFinished(async () => expect(await running.stop()).toBe(0));
    const actionIs = (name, action) =>
      running.until(`${name} to be ${action}`, async () => (await running.entry(name))?.action === action);
    const stale = async () => (await running.json("review")).stale.join("\n");
    const staleWith = (text) => running.until(text, async () => (await stale()).includes(text));
    return { ...running, actionIs, stale, staleWith };
  }

  it("follows the Applications of a repository through edits, commits and failures", async () => {
    const remote = scratchFolder();
    const url = `file://${remote}`;
    const parent = app("children", url);
    const shop = { "children/shop.yaml": app("shop", url), "shop/a.yaml": configMap("shop", "a") };
    commit(remote, { "root/parent.yaml": parent, ...shop });
    await cluster.run("apply", namespace("shop"));
    await cluster.run("apply --field-manager=argocd-controller", tracked(configMap("shop", "a"), "shop"));
    const folder = scratchFolder();
    writeFiles(folder, { "kubedelta.yaml": { version: 1, discover: { repository: { url } } } });
    const running = await start(folder);
    const series = 'kubedelta_source_stale{source="Application argocd/shop"}';
    expect(await running.entry("a")).toMatchObject({ action: "unchanged", source: "Application argocd/shop" });
    expect(await running.metric(series)).toBe(0);

    await cluster.run('patch -p {"data":{"a":"edited"}}', configMap("shop", "a"));
    await running.actionIs("a", "update");
    commit(remote, { "children/cart.yaml": app("cart", url), "cart/b.yaml": configMap("shop", "b") });
    await running.actionIs("b", "create");

    commit(remote, { "children/broken.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: [" });
    await running.staleWith("The source Application argocd/shop cannot be used: Application argocd/children");
    expect(await running.stale()).toContain("children/broken.yaml");
    expect(await running.metric(series)).toBe(1);
    expect(await running.entry("a")).toMatchObject({ action: "update" });

    git(remote, "rm", "-r", "children/broken.yaml", "children/cart.yaml", "cart");
    commit(remote, {});
    await running.actionIs("b", undefined);
    await running.until("all to be current", async () => (await running.stale()) === "");

    renameSync(remote, `${remote}-gone`);
    await running.staleWith("The source (repository) cannot be used");
    renameSync(`${remote}-gone`, remote);
    await running.until("the repository to be back", async () => (await running.stale()) === "");
  });

  it.skipIf(!hasTools)("watches one cluster of the working directory, and never guesses which", async () => {
    const [live, test] = ["live", "test"].map((name) => configMap("default", name));
    await cluster.run("apply --server-side --field-manager=kustomize-controller", owned(live, "live"));
    const staging = { "clusters/staging/all.yaml": fluxRoot("test")["clusters/prod/all.yaml"] };
    const folder = pullRequest({ base: { ...fluxRoot("live"), ...staging, "live/a.yaml": live, "test/a.yaml": test } });
    const [unsure, running] = await Promise.all([start(folder, "--discover"), start(folder, "--discover=prod")]);
    expect(await unsure.stale()).toContain("several clusters (prod, staging)");
    expect((await running.json("diff")).resources).toMatchObject([
      { name: "live", action: "unchanged", source: "Kustomization flux-system/live" },
    ]);
    writeFiles(folder, { "live/a.yaml": { ...live, data: { a: "2" } } });
    await running.actionIs("live", "update");
  });
});

describe("serve --discover", () => {
  it.each([
    [{ heal: {} }, "--heal does not go with discovery"],
    [{ webhookOnly: true }, "--webhook-only watches nothing"],
  ])("refuses %j", async (options, message) => {
    const given = { discover: true, listen: "0", kubeconfig: `${scratchFolder()}/none`, version: "0", log() {} };
    await expect(serve({ ...given, ...options })).rejects.toThrow(message);
  });
});
