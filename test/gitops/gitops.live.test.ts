import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, expect, it } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import { snapshot } from "../../src/commands/snapshot/snapshot.js";
import { withoutBookkeeping } from "../../src/object/bookkeeping.js";
import { withValue } from "../../src/object/json.js";
import { build } from "../../src/tools/flux/model/build.js";
import { parseYaml } from "../../src/yaml/parse.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";
import {
  actionsOf,
  annotated,
  application,
  configMap,
  deployment,
  helmRelease,
  kustomization,
  labelled,
  owned,
  pathsOf,
  TOOL_CRDS,
  tracked,
} from "./objects.js";

const IMAGE = "spec.template.spec.containers[name=web].image";
const OPTIONS = "argocd.argoproj.io/sync-options";

describeLive("Argo CD, Flux and Pulumi on a real server", (plane) => {
  const run = (objects, options = {}) =>
    diff({ objects, kubeconfig: plane.kubeconfig, includeObjects: true, ...options });
  const urlOf = ({ apiVersion, kind, metadata: { namespace, name } }) =>
    `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ""}/${kind.toLowerCase()}s/${name}`;
  const send = async (method, object, query = "", body?, type?) => {
    const reply = await plane.request(method, urlOf(object) + query, body, type);
    expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
    return reply.body;
  };
  const apply = async (manager, ...objects) => {
    for (const object of objects)
      await send("PATCH", object, `?fieldManager=${manager}&force=true`, object, "application/apply-patch+yaml");
  };
  const edit = (object, patch) =>
    send("PATCH", object, "?fieldManager=kubectl-edit", patch, "application/merge-patch+json");
  const kubectl = (args, objects) =>
    plane.kubectl([...args.split(" "), "-f", "-"], objects.map((object) => JSON.stringify(object)).join("\n"));
  const applyAsArgocd = async (app, ...objects) => {
    const { code, stderr } = await kubectl(
      "apply --field-manager=argocd-controller",
      objects.map((object) => tracked(object, app)),
    );
    expect(code, stderr).toBe(0);
  };
  const addNamespace = (name) => apply("setup", { apiVersion: "v1", kind: "Namespace", metadata: { name } });
  const expectStored = async (entry, object) =>
    expect(withoutBookkeeping(entry.predicted)).toEqual(withoutBookkeeping(await send("GET", object)));

  beforeAll(async () => {
    await apply("setup", ...TOOL_CRDS);
    for (const name of ["argocd", "flux-system"]) await addNamespace(name);
    await untilCrdsServed(plane);
  });

  it("predicts Argo CD's client-side sync, its pruning and what its status misses", async () => {
    const [web, old, kept] = [
      deployment("shop"),
      configMap("shop", "old"),
      configMap("shop", "kept", {}, { [OPTIONS]: "Prune=false" }),
    ];
    await addNamespace("shop");
    await applyAsArgocd("shop", web, old, kept);
    await apply("setup", application("shop", [web, old, kept], { syncPolicy: { automated: { prune: true } } }));
    const detected = await run([web]);
    expect(detected.resources).toMatchObject([
      { action: "unchanged", notes: [], applier: { tool: "argocd", mode: "client-side" } },
    ]);

    await edit(web, { spec: { replicas: 5 } });
    const hook = configMap(undefined, "hook", {}, { "argocd.argoproj.io/hook": "PreSync" });
    const report = await run([deployment(undefined, { image: "web:2" }), configMap(undefined, "new"), hook], {
      argocdApp: "shop",
    });
    expect(actionsOf(report)).toEqual({ web: "update", new: "create", old: "delete", kept: "unchanged" });
    expect(report.skipped).toMatchObject([{ name: "hook" }]);
    expect(report.secondOpinions[0].disagreements[0]).toMatchObject({
      type: "missed",
      paths: ["spec.replicas"],
      message: expect.stringContaining("by hand (kubectl-edit)"),
    });
    await applyAsArgocd("shop", deployment("shop", { image: "web:2" }), configMap("shop", "new"));
    await expectStored(report.resources[0], web);
    await expectStored(report.resources[1], configMap("shop", "new"));
  });

  it("sends in a dry run what the tool would send, and none where the tool first takes over fields", async () => {
    const [web, typo] = [deployment("dry"), deployment("dry", { imagePulPolicy: "Never" })];
    const map = configMap("dry", "map");
    await addNamespace("dry");
    await applyAsArgocd("dry", web);
    await apply("kustomize-controller", owned(map, "dry"));
    const lenient = await run([typo, { ...map, dta: {} }], { dryRun: "server" });
    expect(lenient.resources).toMatchObject(Array(2).fill({ action: "unchanged", dryRun: { disagreements: [] } }));

    await edit(map, { data: { added: "1" } });
    expect((await run([map], { dryRun: "server" })).resources).toMatchObject([
      { action: "update", notes: [{ message: expect.stringContaining("takes over the fields of kubectl-edit") }] },
    ]);
  });

  it("skips hooks of an unserved kind, and those that share a name", async () => {
    const hook = (object, when) => annotated(object, { "helm.sh/hook": when });
    const [map, twice] = [configMap("default", "shared"), configMap("default", "twice")];
    const probe = { apiVersion: "example.com/v1", kind: "Probe", metadata: { name: "probe" } };
    const hooks = [hook(map, "pre-install"), hook(twice, "pre-install"), hook(twice, "test"), hook(probe, "test")];
    for (const applier of ["helm", "argocd"]) {
      const report = await run([...hooks, map], { applier });
      expect([actionsOf(report), report.skipped.length]).toEqual([{ shared: "create" }, 4]);
    }
    expect(actionsOf(await run(hooks))).toEqual({ shared: "create", twice: "unchecked", probe: "rejected" });
  });

  it("blames the respelt fields for an OutOfSync that no sync cures, and honours ignore rules", async () => {
    const web = deployment("phantom", { resources: { limits: { cpu: "1000m" } } });
    await addNamespace("phantom");
    await apply("argocd-controller", tracked(web, "phantom"));
    await edit(web, { spec: { replicas: 5 } });
    const spec = { syncPolicy: { syncOptions: ["ServerSideApply=true"] } };
    const rules = {
      "resource.customizations.ignoreDifferences.apps_Deployment": "managedFieldsManagers: [kubectl-edit]",
    };
    await apply("setup", application("phantom", [web], spec, "OutOfSync"), configMap("argocd", "argocd-cm", rules));
    const report = await run([web], { argocdApp: "argocd/phantom" });
    await send("DELETE", configMap("argocd", "argocd-cm"));
    expect(report.resources).toMatchObject([
      { action: "unchanged", ignored: [{ path: "spec.replicas" }], applier: { mode: "server-side" } },
    ]);
    expect(report.secondOpinions[0].disagreements).toMatchObject([
      { type: "phantom", paths: ["spec.template.spec.containers[name=web].resources.limits.cpu"] },
    ]);
  });

  it("predicts Replace=true, CreateNamespace, and Force=true with server-side apply", async () => {
    const service = {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: "web", namespace: "whole" },
      spec: { ports: [{ port: 80 }] },
    };
    await apply(
      "setup",
      application("whole", [], { syncPolicy: { syncOptions: ["Replace=true", "CreateNamespace=true"] } }),
    );
    expect(actionsOf(await run([service], { argocdApp: "whole" }))).toEqual({ whole: "create", web: "create" });
    await addNamespace("whole");
    await applyAsArgocd("whole", service);
    await edit(service, { metadata: { labels: { by: "hand" } } });
    const { resources } = await run([service], { argocdApp: "whole" });
    expect(resources.map(({ changes }) => pathsOf(changes))).toEqual([["metadata.labels.by"]]);
    await send("PUT", service, "", tracked(service, "whole"));
    await expectStored(resources[0], service);

    const forced = annotated(service, { [OPTIONS]: "Force=true,ServerSideApply=true" });
    expect(actionsOf(await run([forced], { applier: "argocd" }))).toEqual({ web: "rejected" });
    expect((await kubectl("apply --server-side --force", [forced])).stderr).toContain(
      "--force cannot be used with --server-side",
    );
  });

  it("predicts that Flux removes what kubectl added, and what it prunes", async () => {
    const web = deployment("apps");
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "key", namespace: "apps" },
      data: { a: "MQ==", b: "Mg==" },
    };
    const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "apps:read" } };
    const kept = configMap("apps", "kept", {}, { "kustomize.toolkit.fluxcd.io/prune": "disabled" });
    const marked = (object) => labelled(owned(object, "apps"), { team: "a" });
    await addNamespace("apps");
    await apply("kustomize-controller", ...[web, secret, role, kept].map(marked));
    await apply(
      "setup",
      kustomization("apps", [web, secret, role, kept], {
        targetNamespace: "apps",
        commonMetadata: { labels: { team: "a" } },
      }),
    );
    expect((await run([web])).resources).toMatchObject([{ action: "unchanged", notes: [], applier: { tool: "flux" } }]);

    await edit(web, { spec: { minReadySeconds: 9 } });
    await send("PATCH", web, "?fieldManager=operator", { spec: { paused: true } }, "application/merge-patch+json");
    const inText = { ...withValue(secret, ["data"], undefined), stringData: { a: "1" } };
    const report = await run([deployment("other"), inText], { flux: "Kustomization/apps" });
    expect(actionsOf(report)).toEqual({ web: "update", key: "update", "apps:read": "delete", kept: "unchanged" });
    expect(report.resources.flatMap(({ changes }) => pathsOf(changes))).toEqual(["spec.minReadySeconds", "data.b"]);
    expect(report.secondOpinions).toMatchObject([{ owner: "Kustomization flux-system/apps", status: "Ready" }]);

    const file = join(plane.folder, "apps.snapshot");
    const options = { objects: [deployment("other")], flux: "Kustomization/apps" };
    await snapshot({ ...options, kubeconfig: plane.kubeconfig, outputFile: file });
    const [online, offline] = [
      await diff({ ...options, kubeconfig: plane.kubeconfig }),
      await diff({ ...options, live: file }),
    ];
    expect([offline.resources, offline.secondOpinions]).toEqual([online.resources, online.secondOpinions]);

    // Flux's take-over: kubectl's entry joins its own in managedFields.
    const { managedFields } = (await send("GET", web)).metadata;
    const [own, byHand, other] = ["kustomize-controller", "kubectl-edit", "operator"].map((name) =>
      managedFields.find(({ manager }) => manager === name),
    );
    Object.assign(own.fieldsV1["f:spec"], byHand.fieldsV1["f:spec"]);
    await send(
      "PATCH",
      web,
      "",
      [{ op: "replace", path: "/metadata/managedFields", value: [other, own] }],
      "application/json-patch+json",
    );
    await apply("kustomize-controller", marked(web));
    await expectStored(report.resources[0], web);
  });

  it("moves objects to targetNamespace as Kustomize does", async () => {
    const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "app", namespace: "from" } };
    const subjects = [
      ["app", "from"],
      ["app", "elsewhere"],
      ["default", "elsewhere"],
      ["stranger", "from"],
    ].map(([name, namespace]) => ({ kind: "ServiceAccount", name, namespace }));
    const binding = {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "RoleBinding",
      metadata: { name: "app", namespace: "from" },
      subjects,
    };
    const objects = [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "from" } }, account, binding];
    const folder = join(plane.folder, "overlay");
    mkdirSync(folder);
    writeFileSync(join(folder, "all.yaml"), objects.map((object) => JSON.stringify(object)).join("\n---\n"));
    writeFileSync(join(folder, "kustomization.yaml"), "namespace: to\nresources: [all.yaml]\n");
    const real = (await plane.kubectl(["kustomize", folder])).stdout.split("---\n").map((text) => parseYaml(text));
    const owner = { object: kustomization("apps", [], { targetNamespace: "to" }), variables: undefined };
    expect(objects.map((object) => build(object, owner, [account]).object)).toEqual(real);
  });

  it("predicts a HelmRelease's upgrade, which forces conflicts and adopts", async () => {
    const [web, old, stray] = [deployment("chart"), configMap("chart", "old"), configMap("chart", "stray")];
    const marked = (object) =>
      annotated(labelled(owned(object, "chart", "helm"), { "app.kubernetes.io/managed-by": "Helm" }), {
        "meta.helm.sh/release-name": "chart-chart",
        "meta.helm.sh/release-namespace": "chart",
      });
    const manifest = [web, old].map((object) => `---\n${JSON.stringify(owned(object, "chart", "helm"))}\n`).join("");
    const record = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: {
        name: "sh.helm.release.v1.chart-chart.v1",
        namespace: "flux-system",
        labels: { owner: "helm", status: "deployed" },
      },
      stringData: {
        release: gzipSync(JSON.stringify({ name: "chart-chart", manifest, apply_method: "ssa" })).toString("base64"),
      },
    };
    await addNamespace("chart");
    await apply("helm-controller", marked(web), marked(old));
    await apply(
      "setup",
      record,
      stray,
      helmRelease("chart", [web, old], { driftDetection: { ignore: [{ paths: ["/spec/replicas"] }] } }),
    );
    expect((await run([web])).resources).toMatchObject([
      { action: "unchanged", notes: [], applier: { manager: "helm-controller" } },
    ]);
    expect(pathsOf((await run([deployment("chart", { replicas: 3 })])).resources[0].changes)).toEqual([
      "spec.replicas",
    ]);

    await edit(web, { spec: { replicas: 5 } });
    const report = await run([deployment(undefined, { image: "web:2" }), stray], { flux: "hr/chart" });
    expect(actionsOf(report)).toEqual({ web: "update", stray: "update", old: "delete" });
    expect(report.resources[0]).toMatchObject({ changes: [{ path: IMAGE }], ignored: [{ path: "spec.replicas" }] });
    await apply("helm-controller", marked(deployment("chart", { image: "web:2" })), marked(stray));
    await expectStored(report.resources[0], web);
    await expectStored(report.resources[1], stray);
  });

  it("predicts that Pulumi takes over from kubectl, and fails on another manager unless it forces", async () => {
    const web = deployment("stack");
    await addNamespace("stack");
    await apply("pulumi-kubernetes-1a2b3c4d", annotated(web, { "pulumi.com/autonamed": "true" }));
    await edit(web, { spec: { replicas: 5 } });
    expect((await run([web])).resources).toMatchObject([
      {
        action: "update",
        changes: [{ path: "spec.replicas" }],
        applier: { tool: "pulumi", manager: "pulumi-kubernetes-1a2b3c4d" },
      },
    ]);
    await send("PATCH", web, "?fieldManager=autoscaler", { spec: { replicas: 7 } }, "application/merge-patch+json");
    expect(actionsOf(await run([web]))).toEqual({ web: "rejected" });
    expect(actionsOf(await run([annotated(web, { "pulumi.com/patchForce": "true" })]))).toEqual({ web: "update" });
  });

  it("finds an Application in any namespace, and says why it does not", async () => {
    const inTeam = (namespace) => withValue(application("team", []), ["metadata", "namespace"], namespace);
    const objects = [configMap("argocd", "x")];
    for (const name of ["team-a", "team-b"]) await addNamespace(name);
    await apply("setup", inTeam("team-a"));
    const { annotations } = (await run(objects, { argocdApp: "team" })).resources[0].predicted.metadata;
    expect(annotations["argocd.argoproj.io/tracking-id"]).toBe("team-a_team:/ConfigMap:argocd/x");
    await expect(run(objects, { argocdApp: "taem" })).rejects.toThrow("Did you mean team?");
    await apply("setup", inTeam("team-b"));
    await expect(run(objects, { argocdApp: "team" })).rejects.toThrow("several namespaces (team-a, team-b)");
    await expect(run(objects, { argocdApp: "team", kubeconfig: plane.kubeconfigFor("reader") })).rejects.toThrow(
      "Application team cannot be read",
    );
  });
});
