// Helm is the real program. What Argo CD's and Flux's controllers would write is written with kubectl, as their managers.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import {
  application,
  configMap,
  deployment,
  freeFormCrd,
  helmRelease,
  kustomization,
  owned,
  TOOL_CRDS,
  tracked,
} from "../gitops/objects.js";
import { CHART_YAML } from "../helm/support.js";
import { serveSources, testFolder } from "../page/served.js";
import { variable } from "../plan/flux-support.js";
import { findTool } from "../support/binaries.js";
import { describeLive } from "../support/live.js";
import { hasTools } from "../support/scratch.js";
import { commit, put } from "./running.js";

const IMAGE = "spec.template.spec.containers[name=web].image";
const SETTLED = { web: "unchanged", old: "unchanged" };

const eventually = (read: () => unknown) => expect.poll(read, { timeout: 30_000 });

/** Without what only a watcher can know. */
function predictionsOf({ resources, stops, secondOpinions, consequences }) {
  const isWatchers = (key: string) => key === "moved" || key === "drift";
  const all = { resources, stops, secondOpinions, consequences };
  return JSON.parse(JSON.stringify(all, (key, value) => (isWatchers(key) ? undefined : value)));
}

describeLive("serve, with the sources of deploy tools", (plane) => {
  async function kubectl(line: string, ...objects: object[]) {
    const args = [...line.split(" "), ...(objects.length > 0 ? ["-f", "-"] : [])];
    const input = objects.map((object) => JSON.stringify(object)).join("\n");
    expect(await plane.kubectl(args, input)).toMatchObject({ code: 0 });
  }

  /** Gives the real Helm the release `shop` of a chart in this folder. */
  function chartIn(folder: string, namespace: string, ...flags: string[]) {
    vi.stubEnv("PATH", findTool("helm4") + delimiter + process.env.PATH);
    vi.stubEnv("HOME", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    put(folder, "chart/Chart.yaml", CHART_YAML);
    put(folder, "chart/templates/web.yaml", deployment(undefined, { image: "{{ .Values.image }}" }));
    put(folder, "chart/templates/old.yaml", configMap(undefined, "old"));
    put(folder, "values.yaml", { image: "web:1" });
    const args = ["upgrade", "--install", "shop", "./chart", "--values=values.yaml", `--namespace=${namespace}`];
    return () => promisify(execFile)("helm", [...args, `--kubeconfig=${plane.kubeconfig}`, ...flags], { cwd: folder });
  }

  async function watch(folder: string, namespace: string, config: object) {
    const { json } = await serveSources(plane, folder, config, { namespaces: [namespace] });
    const report = () => json("diff");
    const entry = async (name: string) => (await report()).resources.find((one) => one.name === name);
    async function actionsOf(source?: string) {
      const entries = (await report()).resources.filter((one) => !source || one.source === source);
      return Object.fromEntries(entries.map(({ name, action }) => [name, action]));
    }
    async function expectSameAsDiff() {
      const fresh = await diff({ config: join(folder, "kubedelta.yaml"), kubeconfig: plane.kubeconfig });
      await eventually(async () => predictionsOf(await report())).toEqual(predictionsOf(fresh));
    }
    return {
      report: () => eventually(report),
      entry: (name: string) => eventually(() => entry(name)),
      actions: (source?: string) => eventually(() => actionsOf(source)),
      changes: (name: string) => eventually(async () => (await entry(name)).changes),
      looseEnds: () => eventually(async () => (await report()).looseEnds),
      expectSameAsDiff,
    };
  }

  beforeAll(async () => {
    await kubectl("apply", ...TOOL_CRDS, freeFormCrd("argoproj.io", "v1alpha1", "AppProject"));
    const namespaces = ["argocd", "flux-system", "helm", "argo", "gated", "flux", "moved", "released"];
    await kubectl("apply", ...namespaces.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })));
    await kubectl("wait --for=condition=Established crd --all");
  });

  it.skipIf(!findTool("helm4"))("follows a chart and an installed release through an upgrade", async () => {
    const folder = testFolder();
    const upgrade = chartIn(folder, "helm");
    await upgrade();
    const release = { release: "shop", namespace: "helm" };
    const sources = [
      { name: "chart", chart: "./chart", values: ["values.yaml"], ...release },
      { name: "installed", ...release },
    ];
    const serve = await watch(folder, "helm", { sources });
    await serve.actions("chart").toEqual(SETTLED);
    await serve.actions("installed").toEqual(SETTLED);
    await serve.entry("web").toMatchObject({ applier: { tool: "helm" } });

    await kubectl("delete configmap old -n helm");
    await serve.entry("old").toMatchObject({ action: "create", moved: "cluster" });
    await upgrade();
    await serve.actions("chart").toEqual(SETTLED);

    put(folder, "values.yaml", { image: "web:2" });
    rmSync(join(folder, "chart/templates/old.yaml"));
    await serve.actions("chart").toEqual({ web: "update", old: "delete" });
    await serve.changes("web").toMatchObject([{ path: IMAGE, after: "web:2", moved: "source" }]);
    await serve.actions("installed").toEqual(SETTLED);
    await serve.expectSameAsDiff();

    await upgrade();
    await serve.actions("chart").toEqual({ web: "unchanged" });
    await serve.actions("installed").toEqual({ web: "unchanged" });

    await kubectl("set image deployment/web -n helm web=web:edited");
    await serve.changes("web").toMatchObject([{ path: IMAGE, moved: "cluster", drift: { manager: "kubectl-set" } }]);
    await serve.expectSameAsDiff();
  });

  it("follows an Application's repository, its pruning and its ignore rules", async () => {
    const folder = testFolder();
    const remote = join(folder, "remote");
    const [web, old] = [deployment("argo"), configMap("argo", "old")];
    const sync = (...objects) =>
      kubectl("apply --field-manager=argocd-controller", ...objects.map((object) => tracked(object, "argo")));
    const automated = (prune: boolean) => ({ syncPolicy: { automated: { prune } } });
    commit(remote, { "prod/web.json": web, "prod/old.json": old });
    await sync(web, old);
    await kubectl("apply", application("argo", [web, old], automated(true)));
    const source = { name: "shop", repository: { url: remote }, files: "prod", argocdApp: "argo" };
    const serve = await watch(folder, "argo", { sources: [source] });
    await serve.actions().toEqual(SETTLED);

    await kubectl("scale deployment/web -n argo --replicas=5");
    await serve.changes("web").toMatchObject([{ path: "spec.replicas", before: 5, after: 2, moved: "cluster" }]);
    await serve.report().toMatchObject({ secondOpinions: [{ disagreements: [{ type: "missed", name: "web" }] }] });

    const ignoreDifferences = [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }];
    await kubectl("apply", application("argo", [web, old], { ...automated(true), ignoreDifferences }));
    await serve.actions().toEqual(SETTLED);

    // The sync for any other difference overwrites what is only ignored.
    await kubectl('patch configmap old -n argo -p {"data":{"a":"edited"}}');
    await serve.changes("web").toMatchObject([{ cause: expect.stringContaining("the sync for ConfigMap argo/old") }]);
    await serve.expectSameAsDiff();
    await sync(old);
    await serve.actions().toEqual(SETTLED);

    const next = deployment("argo", { image: "web:2" });
    rmSync(join(remote, "prod/old.json"));
    const id = commit(remote, { "prod/web.json": next });
    await serve.actions().toEqual({ web: "update", old: "delete" });
    await serve.changes("web").toMatchObject([
      { path: "spec.replicas", drift: { manager: "kubectl" } },
      { path: IMAGE, moved: "source" },
    ]);
    await serve.report().toMatchObject({ commits: [{ commit: id }], looseEnds: [] });
    await serve.expectSameAsDiff();

    await sync(next);
    await kubectl("apply", application("argo", [next, old], automated(false)));
    await serve.actions().toEqual(SETTLED);
    await serve
      .looseEnds()
      .toMatchObject([{ type: "orphaned", message: expect.stringMatching(/argo\/old.*does not prune/) }]);
    await kubectl("delete", old);
    await serve.actions().toEqual({ web: "unchanged" });
    await serve.looseEnds().toEqual([]);
  });

  it("holds drift against the sync windows of an Application's project, as they are by the clock", async () => {
    const folder = testFolder();
    const map = configMap("gated", "map");
    const anything = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
    const syncWindows = [{ kind: "deny", schedule: "0 0 * * *", duration: "12h", applications: ["*"] }];
    const app = application("gated", [map], { project: "nightly", syncPolicy: { automated: {} } });
    const metadata = { name: "nightly", namespace: "argocd" };
    await kubectl("apply", app, {
      ...app,
      kind: "AppProject",
      metadata,
      spec: { ...anything, syncWindows },
      status: {},
    });
    await kubectl("apply --field-manager=argocd-controller", tracked(map, "gated"));
    put(folder, "map.json", map);
    vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true, now: new Date().setUTCHours(6) });
    onTestFinished(() => void vi.useRealTimers());
    const serve = await watch(folder, "gated", { sources: [{ name: "shop", files: "map.json", argocdApp: "gated" }] });
    await serve.report().not.toHaveProperty("stops");

    await kubectl('patch configmap map -n gated -p {"data":{"a":"edited"}}');
    await serve
      .report()
      .toMatchObject({ stops: [{ kind: "waits", message: expect.stringContaining("denies syncs") }] });
    vi.setSystemTime(new Date().setUTCHours(18));
    await serve.report().not.toHaveProperty("stops");
    await serve.actions().toEqual({ map: "update" });
  });

  it.skipIf(!hasTools)("follows a Kustomization's repository, its variables and its inventory", async () => {
    const folder = testFolder();
    const remote = join(folder, "remote");
    const [web, old] = [deployment("flux"), configMap("flux", "old")];
    const spec = { postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "variables" }] } };
    async function reconcile(...objects) {
      const labelled = objects.map((object) => owned(object, "apps"));
      await kubectl("apply --server-side --force-conflicts --field-manager=kustomize-controller", ...labelled);
      await kubectl("apply", kustomization("apps", objects, spec));
    }
    commit(remote, {
      "prod/kustomization.yaml": { resources: ["web.json", "old.json"] },
      "prod/web.json": deployment("flux", { image: `web:${variable("TAG")}` }),
      "prod/old.json": old,
    });
    await kubectl("apply", configMap("flux-system", "variables", { TAG: "1" }));
    await reconcile(web, old);
    const source = { name: "shop", repository: { url: remote }, kustomize: "prod", flux: "Kustomization/apps" };
    const serve = await watch(folder, "flux", { sources: [source] });
    await serve.actions().toEqual(SETTLED);

    await kubectl("set env deployment/web -n flux DEBUG=1");
    await serve.changes("web").toMatchObject([{ op: "remove", moved: "cluster", drift: { manager: "kubectl-set" } }]);
    await kubectl("set env deployment/web -n flux DEBUG-");
    await serve.actions().toEqual(SETTLED);

    await kubectl("apply", configMap("flux-system", "variables", { TAG: "2" }));
    await serve.changes("web").toMatchObject([{ path: IMAGE, after: "web:2" }]);
    commit(remote, { "prod/kustomization.yaml": { resources: ["web.json"] } });
    await serve.actions().toEqual({ web: "update", old: "delete" });
    await serve.expectSameAsDiff();

    await reconcile(deployment("flux", { image: "web:2" }));
    await serve.actions().toEqual({ web: "unchanged" });
    await serve.looseEnds().toMatchObject([{ type: "orphaned", name: "old" }]);
    await kubectl("delete", old);
    await serve.looseEnds().toEqual([]);
  });

  it("heals an object that has moved to another source, while its old tool still lists it", async () => {
    const folder = testFolder();
    const [stays, moved] = [configMap("moved", "stays"), configMap("moved", "moved")];
    await kubectl("apply --server-side --field-manager=kustomize-controller", owned(stays, "former"));
    await kubectl("apply --server-side --field-manager=rival", moved);
    await kubectl("apply", kustomization("former", [stays, moved], { prune: false }));
    put(folder, "former/stays.json", stays);
    put(folder, "latter/moved.json", configMap("moved", "moved", { a: "healed" }));
    const sources = [
      { name: "former", files: "former", flux: "Kustomization/former" },
      { name: "latter", files: "latter", serverSide: true, forceConflicts: true },
    ];
    const { json } = await serveSources(plane, folder, { sources }, { namespaces: ["moved"], heal: {} });
    const entries = (await json("diff")).resources.filter(({ name }) => name === "moved");
    expect(entries.map(({ source }) => source).sort()).toEqual(["former", "latter"]);
    await eventually(async () => (await json("review")).healing).toMatchObject({
      held: [],
      history: [{ name: "moved", source: "latter", outcome: "done" }],
    });
  });

  it.skipIf(!findTool("helm4"))("follows a HelmRelease's chart, and whether it detects drift", async () => {
    const folder = testFolder();
    const upgrade = chartIn(folder, "released");
    const marked = (object) => owned(object, "released", "helm");
    // Flux's post-renderer adds these labels.
    put(folder, "chart/templates/web.yaml", marked(deployment(undefined, { image: "{{ .Values.image }}" })));
    put(folder, "chart/templates/old.yaml", marked(configMap(undefined, "old")));
    await upgrade();
    const spec = { releaseName: "shop", storageNamespace: "released" };
    const declare = (driftDetection) => kubectl("apply", helmRelease("released", [], { ...spec, driftDetection }));
    await declare({ mode: "enabled" });
    const chart = { chart: "./chart", values: ["values.yaml"], release: "shop", namespace: "released" };
    const serve = await watch(folder, "released", {
      sources: [{ name: "shop", ...chart, flux: "HelmRelease/released" }],
    });
    await serve.actions().toEqual(SETTLED);

    await kubectl("scale deployment/web -n released --replicas=5");
    await serve.entry("web").toMatchObject({
      action: "update",
      applier: { tool: "flux" },
      changes: [{ path: "spec.replicas", moved: "cluster" }],
    });
    await declare({ mode: "enabled", ignore: [{ paths: ["/spec/replicas"] }] });
    await serve.actions().toEqual(SETTLED);

    put(folder, "values.yaml", { image: "web:2" });
    rmSync(join(folder, "chart/templates/old.yaml"));
    await serve.actions().toEqual({ web: "update", old: "delete" });
    await serve.changes("web").toContainEqual(expect.objectContaining({ path: IMAGE, moved: "source" }));
    await serve.expectSameAsDiff();
  });
});
