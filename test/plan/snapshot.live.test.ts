import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { beforeAll, describe, expect, it } from "vitest";
import { snapshot } from "../../src/commands/snapshot/snapshot.js";
import { planExitCode } from "../../src/report/plan-report.js";
import { configMap, deployment, tracked } from "../gitops/objects.js";
import { describeLive } from "../support/live.js";
import { widget, widgetCrd } from "../support/widgets.js";
import { app, CLUSTER_SECRET, clusterOn, FLEET, namespace, outcomes, planIn, TOKEN } from "./cluster.js";
import { hasTools, pullRequest, scratchFolder, writeFiles } from "./support.js";

const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));
const pod = (name, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, namespace: "shop", ...metadata },
  spec: { containers: [{ name: "main", image: `image-of-${name}` }] },
});
const account = (name) => ({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: "shop" } });
const BASE = { "apps/shop.yaml": app("shop"), "shop/web.yaml": deployment("shop") };

describeLive("a snapshot for a plan", (plane) => {
  const cluster = clusterOn(plane);
  const folder = scratchFolder();
  const files = { plan: join(folder, "plan.snapshot"), all: join(folder, "all.snapshot") };
  const takeByCommand = (...flags) => {
    const args = [CLI, "snapshot", `--kubeconfig=${plane.kubeconfig}`, "--as=reader", ...flags];
    return promisify(execFile)(process.execPath, args, { cwd: folder, maxBuffer: 2 ** 26 });
  };
  beforeAll(async () => {
    await cluster.setUp();
    const owner = { apiVersion: "apps/v1", kind: "StatefulSet", name: "db", uid: "1", controller: true };
    const controlled = pod("db-0", { ownerReferences: [owner], finalizers: ["example.com/keep"] });
    await cluster.run("apply", namespace("shop"), account("default"), CLUSTER_SECRET, controlled, pod("bare"));
    await cluster.run("apply --field-manager=argocd-controller", tracked(deployment("shop", { replicas: 5 }), "shop"));
    const { contexts, ...connection } = cluster.asReader();
    writeFiles(folder, { "kubedelta.yaml": { version: 1, clusters: [{ name: "prod", context: contexts[""] }] } });
    await takeByCommand("--plan=prod", `--output-file=${files.plan}`);
    await snapshot({ ...connection, allNamespaces: true, outputFile: files.all });
  });

  it.each(["plan", "all"])("%s serves a later commit with a new name, kind and namespace", async (scope) => {
    const head = {
      "shop/web.yaml": deployment("shop", { image: "web:2" }),
      "shop/more.yaml": [account("robot"), pod("probe"), pod("bare"), namespace("fresh"), configMap("fresh", "new")],
      "shop/widgets.yaml": [widgetCrd({}), widget("gadget", {})],
    };
    const repository = pullRequest({ base: BASE, head });
    const report = await planIn(repository, { snapshots: { "": files[scope] } });
    expect(outcomes(report)).toMatchObject({
      web: "update change",
      robot: "create change",
      probe: "create change",
      bare: "update change",
      new: "create change",
      gadget: "create change",
    });
    expect(planExitCode(report)).toBe(1);
    expect(report.resources).toEqual((await planIn(repository, cluster.asReader())).resources);
  });

  it("leaves out credentials and what controllers make, and does not call that absent", async () => {
    const { stdout: text } = await takeByCommand("--plan");
    expect(text).toContain("image-of-bare");
    expect(text).not.toMatch(new RegExp(`${TOKEN}|${btoa(TOKEN)}|image-of-db-0`));
    const repository = pullRequest({ base: BASE, head: { "shop/pod.yaml": pod("db-0") } });
    const report = await planIn(repository, { snapshots: { "": files.plan } });
    expect(outcomes(report)["db-0"]).toBe("unchecked change");
  });

  it.skipIf(!hasTools)("gives ApplicationSets their clusters, or says why not", async () => {
    const repository = pullRequest(FLEET);
    const report = await planIn(repository, { snapshots: { "in-cluster": files.plan } });
    expect(report.resources.map(({ cluster, name }) => [cluster, name])).toEqual([["edge", "settings"]]);
    const blind = await planIn(repository, { snapshots: { "in-cluster": files.all } });
    expect(blind.warnings).toContainEqual(expect.stringContaining("take it with snapshot --plan"));
  });
});

describe("snapshot --plan", () => {
  it.each([
    [{ plan: true, allNamespaces: true }, "saves the whole cluster"],
    [{ plan: true, namespace: "shop" }, "saves the whole cluster"],
    [{ plan: true, files: ["a.yaml"] }, "saves the whole cluster"],
    [{ plan: "prod", context: "other" }, "one or the other"],
    [{ plan: "prod" }, "the configuration has no cluster prod"],
  ])("refuses %j", async (options, message) => {
    await expect(snapshot({ ...options, kubeconfig: join(scratchFolder(), "none") })).rejects.toThrow(message);
  });
});
