import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { diff, sync, syncExitCode, upgrade } from "../../src/index.js";
import { refOf } from "../../src/object/identity.js";
import { CLI, workspace } from "../cli/run.js";
import { crdWith } from "../differential/random-crd.js";
import { kustomization, owned } from "../gitops/objects.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import { crdOfSpec, object } from "../upgrade/core/support.js";

const core = (kind, name, more = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: "default", ...metadata },
  ...more,
});
const configMap = (name, data = { a: "1" }, metadata = {}) => core("ConfigMap", name, { data }, metadata);
const deployment = (name, { app = name, image = "web:1", replicas = 1 } = {}) => ({
  ...core("Deployment", name),
  apiVersion: "apps/v1",
  spec: {
    replicas,
    selector: { matchLabels: { app } },
    template: { metadata: { labels: { app } }, spec: { containers: [{ name: "web", image }] } },
  },
});
const outcomes = ({ steps }) => steps.map(({ action, name, outcome }) => `${action} ${name}: ${outcome}`);

describeLive("sync", (plane) => {
  const run = (objects, options = {}) =>
    sync({ objects, kubeconfig: plane.kubeconfig, backupDir: plane.folder, confirm: () => true, ...options });
  const apply = async (objects, ...flags) => {
    const { code, stderr } = await plane.kubectl(
      ["apply", "-f-", ...flags],
      objects.map((one) => JSON.stringify(one)).join("\n"),
    );
    if (code !== 0) throw new Error(stderr);
  };
  const get = async (name) => {
    const { stdout } = await plane.kubectl(["get", name, "-ojson", "--show-managed-fields"]);
    return stdout ? JSON.parse(stdout) : undefined;
  };
  const patch = (name, body, ...flags) =>
    plane.kubectl(["patch", name, "--type=merge", "-p", JSON.stringify(body), ...flags]);

  beforeAll(async () => {
    const owners = [
      ["argoproj.io", "Application", "v1alpha1"],
      ["argoproj.io", "AppProject", "v1alpha1"],
      ["kustomize.toolkit.fluxcd.io", "Kustomization", "v1"],
    ].map(([group, kind, name]) => {
      const crd = crdWith(group, { type: "object", "x-kubernetes-preserve-unknown-fields": true }, { name });
      const plural = `${kind.toLowerCase()}s`;
      return { ...crd, metadata: { name: `${plural}.${group}` }, spec: { ...crd.spec, names: { kind, plural } } };
    });
    await apply(owners);
  });

  it.each([true, false])(
    "makes a namespace, a CRD and their objects in one run, server-side: %s",
    async (serverSide) => {
      const [namespace, group] = [`new-${serverSide}`, `${serverSide}.example.com`];
      const widget = { apiVersion: `${group}/v1`, kind: "Widget", metadata: { name: "w", namespace }, spec: {} };
      const service = core("Service", "s", { spec: { ports: [{ port: 80 }] } }, { namespace });
      const objects = [
        widget,
        service,
        crdOfSpec(object({ size: { type: "integer", default: 3 } }), {}, group),
        { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
      ];

      const report = await run(objects, { serverSide });
      expect(outcomes(report)).toEqual([
        `create widgets.${group}: done`,
        `create ${namespace}: done`,
        "create w: done",
        "create s: done",
      ]);
      expect(syncExitCode(report)).toBe(0);
      expect((await run(objects, { confirm: () => expect.unreachable() })).steps).toEqual([]);
      expect(
        (
          await plane.kubectl(
            ["diff", `--server-side=${serverSide}`, "-f-"],
            objects.map((one) => JSON.stringify(one)).join("\n"),
          )
        ).code,
      ).toBe(0);
    },
  );

  it.each([
    ["--server-side", "kubectl"],
    ["--server-side=false", "kubectl-client-side-apply"],
  ])("writes only what differs, as the applier, and takes a field back only when forced: %s", async (mode, manager) => {
    const [name, still] = [`edited-${manager}`, `still-${manager}`];
    await apply([configMap(name, { a: "1", gone: "1" }), configMap(still)], mode);
    const before = await get(`cm/${still}`);
    await patch(`cm/${name}`, { data: { a: "by hand" } });
    const objects = [configMap(name), configMap(still)];

    expect((await run(objects)).blockers).toEqual([
      expect.stringContaining("kubectl-patch set, which only --force-conflicts"),
    ]);
    expect(outcomes(await run(objects, { forceConflicts: true, confirm: () => false }))).toEqual([
      `update ${name}: planned`,
    ]);
    expect((await get(`cm/${name}`)).data.a).toBe("by hand");
    expect(syncExitCode(await run(objects, { forceConflicts: true }))).toBe(0);
    const { data, metadata } = await get(`cm/${name}`);
    expect([data, metadata.managedFields.map((entry) => entry.manager)]).toEqual([{ a: "1" }, [manager]]);
    expect(await get(`cm/${still}`)).toEqual(before);
  });

  it("leaves an object that changed after the plan, but minds no write to its status", async () => {
    await apply([deployment("raced"), deployment("busy")]);
    const confirm = async () => {
      await patch("deploy/raced", { spec: { minReadySeconds: 5 } });
      await patch("deploy/busy", { status: { replicas: 1 } }, "--subresource=status");
      return true;
    };
    const report = await run([deployment("raced", { image: "web:2" }), deployment("busy", { image: "web:2" })], {
      confirm,
    });
    expect(outcomes(report)).toEqual(["update raced: failed", "update busy: done"]);
    expect(JSON.stringify((await get("deploy/raced")).spec)).toContain("web:1");
  });

  it("keeps a field that a rule ignores", async () => {
    await apply([deployment("scaled")], "--server-side");
    await plane.kubectl(["scale", "deploy/scaled", "--replicas=7"]);
    const config = `${plane.folder}/kubedelta.yaml`;
    writeFileSync(config, "version: 1\nignore: [{path: spec.replicas, reason: autoscaled}]\n");
    expect(syncExitCode(await run([deployment("scaled", { image: "web:2" })], { config }))).toBe(0);
    expect((await get("deploy/scaled")).spec).toMatchObject({
      replicas: 7,
      template: { spec: { containers: [{ image: "web:2" }] } },
    });
  });

  it("writes nothing beside a rejected object or an unapproved break", async () => {
    expect((await run([configMap("innocent"), configMap("bad", { a: 1 })])).blockers).toEqual([
      "ConfigMap default/bad is rejected.",
    ]);
    const crd = (properties) => crdOfSpec(object(properties), {}, "breaks.example.com");
    await apply([crd({ a: { type: "string" }, b: { type: "string" } })]);
    const objects = [configMap("innocent"), crd({ a: { type: "string" } })];
    const [blocker] = (await run(objects)).blockers;
    expect(await get("cm/innocent")).toBeUndefined();

    const approvals = `${plane.folder}/approvals.yaml`;
    await upgrade({
      new: objects,
      kubeconfig: plane.kubeconfig,
      approvals,
      approve: [/--approve (\w+)/.exec(blocker)[1]],
      reason: "Unused",
    });
    expect(syncExitCode(await run(objects, { approvals }))).toBe(0);
  });

  it("recreates and deletes only when told to, and never what holds data", async () => {
    const labelled = (one) => ({ ...one, metadata: { ...one.metadata, labels: { set: "one" } } });
    const claim = core("PersistentVolumeClaim", "data", {
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    });
    await apply([deployment("moved"), configMap("left"), claim].map(labelled));
    const objects = [labelled(deployment("moved", { app: "other" }))];

    expect(outcomes(await run(objects, { selector: "set=one" }))).toEqual(["recreate moved: left"]);
    const report = await run(objects, { selector: "set=one", prune: true, recreate: true });
    expect(outcomes(report)).toEqual(["recreate moved: done", "delete left: done", "delete data: left"]);
    expect(report.steps[2].command).toContain("kubectl delete persistentvolumeclaim/data -n default");
    expect([await get("cm/left"), (await get("pvc/data")).metadata.deletionTimestamp]).toEqual([undefined, undefined]);
    expect((await diff({ objects, kubeconfig: plane.kubeconfig })).summary.unchanged).toBe(1);
  });

  it("never deletes what owns data, directly or through others", async () => {
    const labels = { set: "owners" };
    const ownedBy = async (name) => {
      const { apiVersion, kind, metadata } = await get(name);
      return { ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }] };
    };
    const claim = async (name, owner) =>
      core(
        "PersistentVolumeClaim",
        name,
        { spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } } },
        await ownedBy(owner),
      );
    const store = { ...deployment("store"), kind: "StatefulSet", metadata: { name: "store", labels } };
    Object.assign(store.spec, { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } });
    await apply([
      store,
      deployment("direct"),
      ...["top", "late", "free"].map((name) => configMap(name, {}, { labels })),
    ]);
    await apply([configMap("middle", {}, await ownedBy("cm/top"))]);
    await apply([await claim("near", "deploy/direct"), await claim("far", "cm/middle")]);
    const confirm = async () => {
      await apply([await claim("newest", "cm/late")]);
      return true;
    };
    const moved = deployment("direct", { app: "other" });
    Object.assign(moved.metadata, { labels });

    const pruned = await run([configMap("stays", {}, { labels })], { selector: "set=owners", prune: true, confirm });
    const steps = [...(await run([moved], { recreate: true })).steps, ...pruned.steps];
    expect(
      Object.fromEntries(steps.map(({ name, outcome, reason }) => [name, reason?.split(",")[0] ?? outcome])),
    ).toEqual({
      direct: "PersistentVolumeClaim default/near goes with it",
      top: "PersistentVolumeClaim default/far goes with it",
      late: "PersistentVolumeClaim default/newest goes with it",
      store: "data goes with it",
      free: "done",
      stays: "done",
    });
    expect(steps[0].command).toContain("kubectl delete deployment.apps/direct -n default");
    expect(await Promise.all(["cm/top", "cm/late", "sts/store"].map(get))).not.toContain(undefined);
    expect((await get("deploy/direct")).spec.selector.matchLabels.app).toBe("direct");

    const priority = (value) => ({
      apiVersion: "scheduling.k8s.io/v1",
      kind: "PriorityClass",
      metadata: { name: "tenant" },
      value,
    });
    await apply([priority(1)]);
    await apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name: "home", ...(await ownedBy("pc/tenant")) } }]);
    expect((await run([priority(2)], { recreate: true })).steps[0].reason).toContain("Namespace home goes with it");
  });

  it("deletes nothing where it may not list the claims", async () => {
    await apply([deployment("blind")]);
    await plane.kubectl("create role deployer --verb=* --resource=deployments".split(" "));
    await plane.kubectl("create rolebinding deployer --role=deployer --user=limited".split(" "));
    const options = { recreate: true, kubeconfig: plane.kubeconfigFor("limited") };
    expect((await run([deployment("blind", { app: "other" })], options)).steps).toMatchObject([
      { outcome: "left", reason: expect.stringMatching(/not known whether data.*list persistentvolumeclaims/) },
    ]);
  });

  it("does not delete an object that could not be created again", async () => {
    await apply([deployment("kept")]);
    const apiVersion = "admissionregistration.k8s.io/v1";
    const metadata = { name: "no-kept" };
    const rule = { apiGroups: ["apps"], apiVersions: ["v1"], resources: ["deployments"], operations: ["CREATE"] };
    const spec = {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression: "!object.metadata.name.startsWith('kept')" }],
    };
    const binding = { policyName: metadata.name, validationActions: ["Deny"] };
    // The policy comes after the plan, which would have foreseen it.
    async function confirm() {
      await apply([
        { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec },
        { apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata, spec: binding },
      ]);
      const probe = () => plane.kubectl(["create", "--dry-run=server", "-f-"], JSON.stringify(deployment("kept-2")));
      await waitFor("the policy", async () => (await probe()).code !== 0);
      return true;
    }
    const report = await run([deployment("kept", { app: "other" })], { recreate: true, confirm });
    await plane.kubectl(["delete", "validatingadmissionpolicybinding", metadata.name]);
    expect(outcomes(report)).toEqual(["recreate kept: failed"]);
    expect(await get("deploy/kept")).toBeDefined();
  });

  it("asks Argo CD and Flux, refuses Helm's objects, and writes none of them, whatever the flags", async () => {
    const source = { repoURL: "file:///shop" };
    const application = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name: "shop", namespace: "default" },
      spec: { source, syncPolicy: { syncOptions: ["ServerSideApply=true"] } },
      status: {
        sync: { status: "OutOfSync", revision: "1", comparedTo: { source } },
        history: [{ revision: "1", source }],
        resources: [{ version: "v1", kind: "ConfigMap", namespace: "default", name: "argo", status: "OutOfSync" }],
      },
    };
    const project = { ...application, kind: "AppProject", metadata: { name: "default" }, spec: {}, status: {} };
    const kustomization = {
      apiVersion: "kustomize.toolkit.fluxcd.io/v1",
      kind: "Kustomization",
      metadata: { name: "apps", namespace: "default" },
      spec: {},
    };
    await waitFor("the CRDs", () =>
      apply([application, project, kustomization]).then(
        () => true,
        () => false,
      ),
    );
    const marks = {
      argo: { annotations: { "argocd.argoproj.io/tracking-id": "shop:/ConfigMap:default/argo" } },
      flux: {
        labels: { "kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "default" },
      },
      helm: { annotations: { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "default" } },
    };
    await apply(
      Object.entries(marks).map(([name, metadata]) => configMap(name, { a: "1" }, metadata)),
      "--server-side",
      "--field-manager=other",
    );
    const objects = Object.keys(marks).map((name) => configMap(name, { a: "2" }));
    const flags = { serverSide: true, forceConflicts: true };

    const report = await run(objects, flags);
    expect(outcomes(report)).toEqual(["update argo: requested", "update flux: requested", "update helm: left"]);
    expect(report.steps[2].command).toContain("helm upgrade --install web CHART -n default");
    for (const name of Object.keys(marks)) expect((await get(`cm/${name}`)).data).toEqual({ a: "1" });
    const resources = [{ group: "", kind: "ConfigMap", namespace: "default", name: "argo" }];
    expect((await get("application/shop")).operation.sync).toEqual({
      source,
      revision: "1",
      resources,
      prune: false,
      syncOptions: ["ServerSideApply=true"],
    });
    expect((await get("kustomization/apps")).metadata.annotations).toHaveProperty(["reconcile.fluxcd.io/requestedAt"]);

    await patch("kustomization/apps", { spec: { suspend: true } });
    expect((await run(objects, flags)).steps.slice(0, 2).map(({ reason }) => reason)).toEqual([
      "its Application has an operation running",
      "its Kustomization is suspended",
    ]);
  });

  it("takes an object for Argo CD's although kubectl set most of its fields", async () => {
    const adopted = configMap("adopted", { a: "1", b: "1" }, { labels: { "app.kubernetes.io/instance": "nowhere" } });
    const edited = configMap("adopted", { a: "2", b: "1" });
    await apply([configMap("adopted", adopted.data)]);
    await apply([adopted], "--field-manager=argocd-controller");
    const { plan, steps } = await run([edited]);
    expect([plan.resources[0].applier.tool, steps[0].outcome]).toEqual(["argocd", "left"]);

    await apply([{ ...adopted, data: { a: "3", b: "1" } }]);
    expect(outcomes(await run([edited]))).toEqual(["update adopted: left"]);
    expect((await get("cm/adopted")).data.a).toBe("3");
  });

  it("does not ask Flux for a deletion that the plan leaves out, or after a step has failed", async () => {
    const [kept, secret] = [configMap("kept"), core("Secret", "dropped")];
    await apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name: "flux-system" } }]);
    await apply([kustomization("pruner", [kept, secret])]);
    await apply(
      [owned(kept, "pruner"), owned(secret, "pruner")],
      "--server-side",
      "--field-manager=kustomize-controller",
    );
    const edited = configMap("kept", { a: "2" });
    for (const narrowed of [{ exclude: ["Secret"] }, { only: [refOf(kept)] }]) {
      const { steps } = await run([edited], { flux: "ks/pruner", ...narrowed });
      expect(steps).toMatchObject([{ outcome: "left", reason: expect.stringContaining("Secret default/dropped") }]);
    }
    expect(outcomes(await run([edited], { flux: "ks/pruner", prune: true }))).toEqual([
      "update kept: requested",
      "delete dropped: requested",
    ]);

    await apply([configMap("heir")]);
    const sources = [
      { name: "flux", files: "kept.json", flux: "ks/pruner" },
      { name: "own", files: "heir.json" },
    ];
    const { cwd } = workspace({
      "kubedelta.yaml": JSON.stringify({ version: 1, sources }),
      "kept.json": JSON.stringify(kept),
      "heir.json": JSON.stringify(configMap("heir", { a: "2" })),
    });
    const confirm = async () => (await patch("cm/heir", { data: { b: "1" } })).code === 0;
    expect(outcomes(await run(undefined, { config: `${cwd}/kubedelta.yaml`, prune: true, confirm }))).toEqual([
      "update heir: failed",
      "delete dropped: planned",
    ]);
  });

  it("reports what was stored otherwise than predicted", async () => {
    const confirm = async () => {
      await apply([core("LimitRange", "late", { spec: { limits: [{ type: "Container", default: { cpu: "1" } }] } })]);
      const probe = () => plane.request("POST", "/api/v1/namespaces/default/pods?dryRun=All", pod);
      await waitFor("the limits", async () => (await probe()).body.spec.containers[0].resources.limits);
      return true;
    };
    const pod = core("Pod", "surprised", { spec: { containers: [{ name: "a", image: "a:1" }] } });
    const report = await run([pod], { confirm });
    expect([syncExitCode(report), report.steps[0].departures]).toEqual([
      1,
      expect.arrayContaining([expect.stringContaining("resources")]),
    ]);
  });

  it("says what was done when it is interrupted, and finishes the next time", async () => {
    const many = Array.from({ length: 150 }, (_, index) => JSON.stringify(configMap(`many-${index}`))).join("\n");
    const { cwd, run: cli } = workspace({ "many.json": many });
    const args = `sync many.json --kubeconfig ${plane.kubeconfig}`;
    expect(await cli(args, "n\n")).toMatchObject({ code: 1, stdout: expect.stringContaining("150 not begun.") });

    const child = spawn(process.execPath, [CLI, ...args.split(" "), "--yes"], { cwd });
    let output = "";
    child.stdout.on("data", (text) => {
      if (!output.includes("✓") && String(text).includes("✓")) child.kill("SIGINT");
      output += text;
    });
    const [code] = await once(child, "close");
    const done = output.match(/✓/g).length;
    expect([code, output.trimEnd().split("\n").at(-1)]).toEqual([
      2,
      expect.stringContaining(`Interrupted. ${done} done, ${150 - done} not begun.`),
    ]);
    expect(await cli(args, "y\n")).toMatchObject({ code: 0, stdout: expect.stringContaining(`\n${150 - done} done.`) });
  });

  it("says how far it came when the heap runs out", async () => {
    const large = Array.from({ length: 30 }, (_, index) => configMap(`large-${index}`, { a: "a".repeat(50_000) }));
    // Fills the heap as the first step is shown.
    const ballast = `const { write } = process.stdout;
      globalThis.held = [];
      process.stdout.write = function (text, ...rest) {
        const isFirst = held.length === 0 && String(text).includes("✓");
        if (isFirst) gc();
        while (isFirst && process.memoryUsage().heapUsed < 0.9 * 2 ** 27) held.push(new Array(100_000).fill(0));
        return write.call(this, text, ...rest);
      };`;
    const files = { "large.json": large.map((one) => JSON.stringify(one)).join("\n"), "ballast.cjs": ballast };
    const { shell, run: cli } = workspace(files);
    const args = `sync large.json --yes --kubeconfig ${plane.kubeconfig}`;

    const cut = await shell(`node --expose-gc --max-old-space-size=128 -r ./ballast.cjs "$CLI" ${args}`);
    const done = cut.stdout.match(/✓/g).length;
    expect(cut).toMatchObject({ code: 2, stderr: expect.stringMatching(/^error: out of memory/) });
    expect(cut.stderr).toContain(`cut short after ${done} of 30 steps`);
    expect(await cli(args)).toMatchObject({ code: 0 });
    expect((await get("configmap/large-29")).data.a).toHaveLength(50_000);
  });
});
