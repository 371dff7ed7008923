import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { snapshot } from "../../src/commands/snapshot/snapshot.js";
import { planExitCode } from "../../src/report/plan-report.js";
import { configMap, deployment, owned, tracked } from "../gitops/objects.js";
import { describeLive } from "../support/live.js";
import { widget, widgetCrd } from "../support/widgets.js";
import { app, CLUSTER_SECRET, clusterOn, FLEET, fluxRoot, namespace, outcomes, planIn, TOKEN } from "./cluster.js";
import { env, hasTools, pullRequest, scratchFolder, writeFiles } from "./support.js";

const claim = (inNamespace) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "orders", namespace: inNamespace },
  spec: {
    accessModes: ["ReadWriteOnce"],
    volumeName: `${inNamespace}-volume`,
    resources: { requests: { storage: "1Gi" } },
  },
});
const volume = (name) => ({
  apiVersion: "v1",
  kind: "PersistentVolume",
  metadata: { name },
  spec: {
    accessModes: ["ReadWriteOnce"],
    capacity: { storage: "1Gi" },
    persistentVolumeReclaimPolicy: "Delete",
    csi: { driver: "example.com", volumeHandle: name },
  },
});
const secret = (inNamespace, password) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "login", namespace: inNamespace },
  data: { password: btoa(password) },
});
const originsOf = (report, name) => {
  const { changes } = report.resources.find((one) => one.name === name);
  return Object.fromEntries(changes.map(({ path, origin }) => [path, origin]));
};
const IMAGE = "spec.template.spec.containers[name=web].image";

describeLive("plan against a cluster", (plane) => {
  const cluster = clusterOn(plane);
  const asArgocd = (name, ...objects) =>
    cluster.run("apply --field-manager=argocd-controller", ...objects.map((one) => tracked(one, name)));
  const asFlux = (name, ...objects) =>
    cluster.run("apply --server-side --field-manager=kustomize-controller", ...objects.map((one) => owned(one, name)));
  const planAsReader = (folder, options = {}) => planIn(folder, { ...cluster.asReader(), ...options });
  beforeAll(cluster.setUp);

  it("keeps an Application's drift apart, names the volume that goes, and shows no Secret", async () => {
    const kept = configMap("shop", "kept");
    const objects = [deployment("shop"), claim("shop"), kept, secret("shop", "in-the-source")];
    await cluster.run("apply", namespace("shop"), volume("shop-volume"));
    await asArgocd("shop", deployment("shop", { replicas: 5 }), claim("shop"), kept, secret("shop", TOKEN));
    await cluster.run("annotate argocd.argoproj.io/sync-options=Prune=false", kept);
    const folder = pullRequest({
      base: { "apps/shop.yaml": app("shop"), "shop/all.yaml": objects },
      head: { "shop/all.yaml": [deployment("shop", { image: "web:2" }), objects[3]] },
    });
    const report = await planAsReader(folder, { includeObjects: true, explain: true });
    expect(outcomes(report)).toEqual({
      web: "update change",
      login: "update drift",
      orders: "delete change",
      kept: "unchanged",
    });
    expect(report.resources.map(({ name }) => name).sort()).toEqual(["kept", "login", "orders", "web"]);
    expect(originsOf(report, "web")).toEqual({ "spec.replicas": "drift", [IMAGE]: "change" });
    expect(report.resources.find(({ name }) => name === "orders")?.deletion).toEqual({
      owner: "Application argocd/shop",
      takesAlong: ["the data on PersistentVolume shop-volume, whose reclaim policy is Delete"],
    });
    expect(JSON.stringify(report)).not.toMatch(new RegExp(`${TOKEN}|${btoa(TOKEN)}`));
  });

  it("counts the marks of a move as the change's own", async () => {
    const [moved, stays] = [configMap("giver", "moved"), configMap("giver", "stays")];
    await cluster.run("apply", namespace("giver"));
    await asFlux("giver", { ...moved, data: { a: "edited" } }, stays);
    const folder = pullRequest({
      base: { ...fluxRoot("giver", "taker"), "giver/all.yaml": [moved, stays], "taker/ns.yaml": namespace("giver") },
      head: { "giver/all.yaml": stays, "taker/moved.yaml": moved },
    });
    const origins = originsOf(await planAsReader(folder), "moved");
    expect(origins["data.a"]).toBe("drift");
    expect(Object.values(origins).sort()).toEqual(["change", "drift"]);
  });

  it.each(["the commit", "the base"])("counts a namespace and a CRD that %s adds, in any owner", async (adder) => {
    const foundations = { "zone/more.yaml": [namespace("fresh"), widgetCrd({})] };
    const start = { ...fluxRoot("apps", "zone"), "apps/a.yaml": configMap("default", "a") };
    const gadget = { ...widget("gadget", {}), metadata: { name: "gadget", namespace: "fresh" } };
    const folder = pullRequest({
      base: { ...start, "zone/b.yaml": configMap("default", "b"), ...(adder === "the base" && foundations) },
      head: { "apps/new.yaml": [configMap("fresh", "new"), gadget], ...foundations },
    });
    const report = await planAsReader(folder);
    expect(outcomes(report)).toMatchObject({ new: "create change", gadget: "create change", a: "create drift" });
    expect(planExitCode(report)).toBe(1);
  });

  it("counts the namespace that another Application creates", async () => {
    const maker = app("made");
    const spec = { ...maker.spec, syncPolicy: { syncOptions: ["CreateNamespace=true"] } };
    const folder = pullRequest({
      base: { "apps/guest.yaml": app("guest"), "guest/a.yaml": configMap("default", "a") },
      head: {
        "apps/made.yaml": { ...maker, spec },
        "made/own.yaml": configMap("made", "own"),
        "guest/a.yaml": [configMap("made", "visitor"), configMap("nowhere", "stray")],
      },
    });
    const report = await planAsReader(folder);
    expect(outcomes(report)).toMatchObject({
      own: "create change",
      visitor: "create change",
      stray: "rejected change",
    });
  });

  it("fails for a refused object only when the change touches it", async () => {
    await cluster.run("apply", namespace("stuck"));
    await asFlux("stuck", deployment("stuck"));
    const base = { ...fluxRoot("stuck"), "stuck/web.yaml": deployment("stuck", { replicas: -1 }) };
    const beside = await planAsReader(pullRequest({ base, head: { "stuck/new.yaml": configMap("stuck", "new") } }));
    expect(outcomes(beside)).toEqual({ new: "create change" });
    expect(beside.warnings).toContainEqual(expect.stringContaining("1 object that the change leaves alone"));
    expect(planExitCode(beside)).toBe(1);
    const head = { "stuck/web.yaml": deployment("stuck", { replicas: -1, image: "web:2" }) };
    expect(planExitCode(await planAsReader(pullRequest({ base, head })))).toBe(2);
  });

  it("fails only the source whose Application is not in the cluster", async () => {
    const sources = [
      { name: "lost", files: ["lost"], argocdApp: "lost" },
      { name: "plain", files: ["plain"] },
    ];
    const folder = pullRequest({
      base: { "kubedelta.yaml": { version: 1, sources } },
      head: { "lost/a.yaml": configMap("default", "a"), "plain/b.yaml": configMap("default", "b") },
    });
    const report = await planAsReader(folder);
    expect(report.owners.map(({ name, state }) => `${name} ${state}`)).toEqual(["lost failed", "plain changed"]);
    expect(outcomes(report)).toEqual({ b: "create change" });
  });

  it.skipIf(!hasTools)("predicts a HelmRelease against its installed release", async () => {
    const chart = {
      "chart/Chart.yaml": { apiVersion: "v2", name: "web", version: "1.0.0" },
      "chart/templates/web.yaml": deployment(undefined, { image: "web:{{ .Values.tag }}" }),
      "chart/templates/claim.yaml": `{{ if .Values.claim }}\n${JSON.stringify(claim("charted"))}\n{{ end }}`,
    };
    const release = (values, name = "charted") => ({
      apiVersion: "helm.toolkit.fluxcd.io/v2",
      kind: "HelmRelease",
      metadata: { name, namespace: "flux-system" },
      spec: {
        interval: "10m",
        releaseName: name,
        targetNamespace: name,
        install: { createNamespace: true },
        storageNamespace: name,
        chart: { spec: { chart: "./chart", sourceRef: { kind: "GitRepository", name: "repo" } } },
        values,
      },
    });
    const installed = scratchFolder();
    writeFiles(installed, chart);
    await cluster.run("apply", namespace("charted"), volume("charted-volume"));
    await cluster.helm(`install charted ${join(installed, "chart")} -n charted --set tag=1,claim=true`);
    await cluster.run("scale --replicas=5", deployment("charted"));
    const base = { ...chart, ...fluxRoot("releases"), "releases/web.yaml": release({ tag: 1, claim: true }) };

    const upgrade = pullRequest({ base, head: { "releases/web.yaml": release({ tag: 2 }) } });
    const upgraded = await planAsReader(upgrade);
    expect(outcomes(upgraded)).toMatchObject({ web: "update change", orders: "delete change" });
    expect(originsOf(upgraded, "web")).toMatchObject({ "spec.replicas": "drift", [IMAGE]: "change" });
    expect(planExitCode(upgraded)).toBe(1);

    const outputFile = join(installed, "plan.snapshot");
    await snapshot({ kubeconfig: plane.kubeconfig, plan: true, outputFile });
    const saved = await planIn(upgrade, { snapshots: { prod: outputFile } });
    expect(outcomes(saved)).toEqual(outcomes(upgraded));
    expect(planExitCode(saved)).toBe(1);

    const head = { "releases/other.yaml": release({ tag: 1 }, "other") };
    const replaced = await planAsReader(pullRequest({ base, head, deleted: ["releases/web.yaml"] }));
    const entries = replaced.resources.map(({ action, namespace, name }) => `${action} ${namespace}/${name}`);
    expect(entries).toEqual(
      expect.arrayContaining(["delete charted/web", "delete charted/orders", "create other/web"]),
    );
    expect(JSON.stringify(replaced)).toContain("PersistentVolume charted-volume");
  });

  it.skipIf(!hasTools)("gives ApplicationSets the cluster Secrets, without their credentials", async () => {
    await cluster.run("apply", CLUSTER_SECRET);
    const folder = pullRequest(FLEET);
    const { contexts, ...connection } = cluster.asReader();
    const options = { ...connection, contexts: { "in-cluster": contexts[""] }, includeObjects: true };
    const report = await planIn(folder, options);
    expect(report.resources.map(({ cluster, name, action }) => [cluster, name, action])).toEqual([
      ["edge", "settings", "update"],
    ]);
    const files = readdirSync(env.XDG_CACHE_HOME, { recursive: true, withFileTypes: true }).filter((one) =>
      one.isFile(),
    );
    const texts = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
    expect([JSON.stringify(report), ...texts].join()).not.toMatch(new RegExp(`${TOKEN}|${btoa(TOKEN)}`));

    const blind = await planIn(folder, { ...options, as: "viewer" });
    expect(blind.warnings).toContainEqual(expect.stringContaining("cluster Secrets cannot be read"));
    expect(planExitCode(blind)).toBe(2);
  });
});
