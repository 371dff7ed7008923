import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { status, statusExitCode, sync, syncExitCode } from "../../src/index.js";
import { CLI, workspace } from "../cli/run.js";
import { crdWith } from "../differential/random-crd.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import { merged } from "./builders.js";

const deployment = (name, image = "web:1") => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name, namespace: "default" },
  spec: {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: "web", image }] } },
  },
});
const ANYTHING = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const AVAILABLE = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
const OVERDUE = { type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded", message: "too slow" };

describeLive("--wait", (plane) => {
  const write = (objects, wait?, more = {}) =>
    sync({ objects, kubeconfig: plane.kubeconfig, confirm: () => true, wait, ...more });
  const setStatus = async (name, status) => {
    const patch = ["patch", "deployment", name, "--subresource=status", "--type=merge"];
    const { code, stderr } = await plane.kubectl([...patch, "-p", JSON.stringify({ status })]);
    if (code !== 0) throw new Error(stderr);
  };

  it("waits for the generation that sync wrote, and for nothing else", async () => {
    await write([deployment("web"), deployment("other")]);
    await setStatus("web", { ...AVAILABLE, observedGeneration: 1 });
    let first: string | undefined;
    let answered: Promise<void> | undefined;
    const report = await write([deployment("web", "web:2"), deployment("other")], {
      onWaiting({ objects }) {
        first ??= objects[0].message;
        answered ??= setStatus("web", { observedGeneration: 2 });
      },
    });
    await answered;
    expect(first).toBe("its controller has seen generation 1, and not yet 2");
    expect(report.wait).toMatchObject({ outcome: "healthy", objects: [{ name: "web", health: "healthy" }] });
    expect(syncExitCode(report)).toBe(0);
  });

  it("ends with the cause, unless that is about an earlier spec", async () => {
    await write([deployment("late")]);
    await setStatus("late", { observedGeneration: 1, conditions: [OVERDUE] });
    const report = await status({ kubeconfig: plane.kubeconfig, target: "deployment/late", wait: {} });
    expect(report.wait).toMatchObject({
      outcome: "failed",
      objects: [{ cannotRecover: true, message: expect.stringContaining("too slow") }],
    });
    expect(report.findings).toMatchObject([{ stuck: { cause: "deadline" } }]);
    expect(statusExitCode(report)).toBe(1);

    const { run } = workspace({ "late.json": JSON.stringify(deployment("late", "web:2")) });
    const { code, stdout } = await run(`sync late.json --yes --wait --timeout=0 --kubeconfig ${plane.kubeconfig}`);
    expect(stdout).toContain("The wait timed out");
    expect(stdout).toContain("Deployment default/late is progressing: its controller has seen generation 1");
    expect(code).toBe(1);
  });

  it("gives a line for each change, and on Ctrl-C what held it up", async () => {
    await write([deployment("slow")]);
    await setStatus("slow", { observedGeneration: 1 });
    const args = [CLI, "status", "deployment/slow", "--wait", "--kubeconfig", plane.kubeconfig];
    const child = spawn(process.execPath, args, { cwd: workspace().cwd });
    onTestFinished(() => void child.kill("SIGKILL"));
    const stdout = text(child.stdout);
    let progress = "";
    child.stderr.on("data", (chunk) => {
      progress += chunk;
    });
    await waitFor("the first line", () => progress.includes("updated"));
    await setStatus("slow", { replicas: 1, updatedReplicas: 1 });
    await waitFor("the second line", () => progress.includes("available"));
    child.kill("SIGINT");
    expect(await once(child, "close")).toEqual([2, null]);
    expect(progress.split("\n").filter((line) => line.startsWith("Waiting"))).toEqual([
      "Waiting: Deployment default/slow is progressing: 0 of 1 Pods are updated",
      "Waiting: Deployment default/slow is progressing: 0 of 1 Pods are available",
    ]);
    expect(await stdout).not.toContain("No finding");
    expect(await stdout).toMatch(/The wait was interrupted.*\n {2}Deployment default\/slow is progressing/);
  });

  it("reports an object that is deleted meanwhile, and refuses one that never was", async () => {
    const options = { kubeconfig: plane.kubeconfig, target: "deployment/slow" };
    const seen = new AbortController();
    let deletion: Promise<unknown> | undefined;
    function onWaiting({ objects }) {
      deletion ??= plane.kubectl(["delete", "deployment/slow"]);
      if (objects[0].health === "degraded") seen.abort();
    }
    const { wait } = await status({ ...options, wait: { onWaiting }, signal: seen.signal });
    await deletion;
    expect(wait.objects).toMatchObject([{ name: "slow", message: "it no longer exists" }]);
    await expect(status({ ...options, wait: {} })).rejects.toThrow("does not exist");
  });

  it("waits until what sync pruned is gone", async () => {
    const [kept, held] = ["kept", "held"].map((name) => ({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name, namespace: "default", labels: { app: "shop" }, finalizers: ["example.com/hold"] },
    }));
    await write([kept, held]);
    let release: Promise<unknown> | undefined;
    const onWaiting = () => {
      release ??= plane.kubectl(["patch", "cm/held", "--type=merge", "-p", '{"metadata":{"finalizers":null}}']);
    };
    const { wait } = await write([kept], { onWaiting }, { prune: true, selector: "app=shop" });
    expect(await release).toMatchObject({ code: 0 });
    expect(wait).toMatchObject({ outcome: "healthy", objects: [{ name: "held", message: "it is gone" }] });
  });

  it("waits for Flux to write its object, and then for that version's health", async () => {
    const group = "kustomize.toolkit.fluxcd.io";
    const crd = crdWith(group, ANYTHING);
    crd.metadata.name = `kustomizations.${group}`;
    crd.spec.names = { kind: "Kustomization", plural: "kustomizations" };
    const owner = {
      apiVersion: `${group}/v1`,
      kind: "Kustomization",
      metadata: { name: "apps", namespace: "default" },
      spec: {},
    };
    await write([crd, owner]);
    const labelled = (image) =>
      merged(deployment("owned", image), {
        metadata: { labels: { [`${group}/name`]: "apps", [`${group}/namespace`]: "default" } },
      });
    // Synchronous, so that each look sees exactly one more step.
    const kubectl = (words, input = "") =>
      execFileSync(
        plane.binaries.kubectl,
        [`--kubeconfig=${plane.kubeconfig}`, `--cache-dir=${plane.folder}/cache`, ...words.split(" ")],
        { input },
      );
    const applyAsFlux = (image) =>
      kubectl("apply --server-side --field-manager=kustomize-controller -f-", JSON.stringify(labelled(image)));
    const observe = (observedGeneration) =>
      kubectl(
        `patch deployment/owned --subresource=status --type=merge -p ${JSON.stringify({ status: { observedGeneration } })}`,
      );
    function reconcile() {
      applyAsFlux("web:2");
      const { annotations } = JSON.parse(String(kubectl("get kustomization/apps -o json"))).metadata;
      const lastHandledReconcileAt = annotations["reconcile.fluxcd.io/requestedAt"];
      const status = { lastHandledReconcileAt, conditions: [{ type: "Ready", status: "True" }] };
      kubectl(`patch kustomization/apps --type=merge -p ${JSON.stringify({ status })}`);
    }
    applyAsFlux("web:1");
    await setStatus("owned", { ...AVAILABLE, observedGeneration: 1 });

    // Another edit raises the generation too, and is not the write.
    const steps = [() => kubectl("annotate deployment/owned note=1"), reconcile, () => observe(3)];
    const seen: string[] = [];
    function onWaiting({ objects }) {
      seen.push(objects.find(({ kind }) => kind === "Deployment").message);
      steps.shift()?.();
    }
    const report = await write([labelled("web:2")], { onWaiting });
    const asked = "Kustomization default/apps was asked to update it, and has not done so as planned";
    expect(seen).toEqual([asked, asked, "its controller has seen generation 1, and not yet 3"]);
    expect(report).toMatchObject({ steps: [{ outcome: "requested" }], wait: { outcome: "healthy" } });
  });

  it("does not wait for what it cannot judge, and says so", async () => {
    const crd = crdWith("wait.example.com", ANYTHING);
    const { group, versions, names } = crd.spec;
    const metadata = { name: "mute", namespace: "default" };
    const mute = { apiVersion: `${group}/${versions[0].name}`, kind: names.kind, metadata };
    const report = await write([crd, mute], {});
    expect(report.wait).toMatchObject({ outcome: "settled", objects: [{ health: "unknown" }, { health: "healthy" }] });

    const { code, stdout } = await workspace().run(`status ${names.plural} --wait --kubeconfig ${plane.kubeconfig}`);
    expect(stdout).toContain("mute was not judged");
    expect(code).toBe(0);
  });
});
