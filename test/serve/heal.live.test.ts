import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { describeLive } from "../support/live.js";
import { startReplica } from "./deploy-process.js";

const web = (namespace: string, app = "web") => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: ${namespace}}
spec:
  replicas: 2
  selector: {matchLabels: {app: ${app}}}
  template:
    metadata: {labels: {app: ${app}}}
    spec:
      containers: [{name: web, image: "web:1", env: [{name: MODE, value: stated}]}]
`;
const SECRET =
  "{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: west}, stringData: {key: stated-secret}}";
const CONFIG =
  "version: 1\nsources: [{name: shop, files: [manifests]}]\nignore: [{path: spec.replicas, reason: Scaled}]";

describeLive("serve --heal", (plane) => {
  const kubectl = async (line: string, input?: string) => (await plane.kubectl(line.split(" "), input)).stdout;
  const edit = (namespace: string) =>
    kubectl(`set env deployment/web -n ${namespace} MODE=edited --field-manager=rival`);
  const env = (namespace: string) =>
    kubectl(`get deployment web -n ${namespace} -o jsonpath={.spec.template.spec.containers[0].env[*].value}`);
  const replica = (cwd: string, flags = "") =>
    startReplica(cwd, `--kubeconfig ${plane.kubeconfig} --listen 0 --poll 200ms --heal ${flags}`.trim().split(" "));

  it("reverts a nested edit from one replica of two, hands over, and backs off from a fight", async () => {
    await kubectl("apply --server-side -f -", web("default"));
    await kubectl("set env deployment/web EXTRA=foreign --field-manager=injector");
    await kubectl("scale deployment/web --replicas=5");
    const { cwd } = workspace({ "kubedelta.yaml": CONFIG, "manifests/web.yaml": web("default") });
    const first = await replica(cwd, "-n default");
    await first.logged(/took the lease/);
    const second = await replica(cwd, "-n default");
    await Promise.all([second.logged(/another replica holds/), second.logged(/^ready/), first.logged(/^ready/)]);

    await edit("default");
    expect(await first.logged(/^healed/)).toMatchObject({
      object: "Deployment default/web",
      paths: ["spec.template.spec.containers[name=web].env[name=MODE].value"],
      writers: ["rival"],
    });
    expect(await env("default")).toBe("stated foreign");
    expect(await kubectl("get deployment web -o jsonpath={.spec.replicas}")).toBe("5");
    expect(await Promise.all([first, second].map(({ metric }) => metric("kubedelta_heal_leader")))).toEqual([1, 0]);
    expect(second.logs(/healed/)).toEqual([]);

    expect(await first.stop()).toBe(0);
    expect(first.logs(/released the lease/)).toHaveLength(1);
    await second.logged(/took the lease/);
    for (const round of [1, 2, 3]) {
      await edit("default");
      await second.until("the edit to be reverted", () => second.logs(/^healed/).length === round);
    }
    await edit("default");
    expect(await second.logged(/backs off/)).toMatchObject({ writers: ["rival"], writes: 3 });
    expect(await second.metric('kubedelta_heal_held_objects{reason="contested"}')).toBe(1);
    expect(await env("default")).toBe("edited foreign");
  });

  it("gives each namespace its own lease, and neither recreates nor follows a broken source", async () => {
    for (const namespace of ["east", "west"]) await kubectl(`create namespace ${namespace}`);
    await kubectl("apply -f -", [web("east"), web("west")].join("---"));
    const { cwd } = workspace({
      "kubedelta.yaml": CONFIG,
      "manifests/east.yaml": web("east"),
      "manifests/west.yaml": web("west", "immutable"),
      "manifests/secret.yaml": SECRET,
    });
    const uid = () => kubectl("get deployment web -n west -o jsonpath={.metadata.uid}");
    const before = await uid();
    const [east, west] = await Promise.all([replica(cwd, "-n east"), replica(cwd, "-n west")]);
    await Promise.all([east.logged(/took the lease/), east.logged(/^ready/)]);
    expect(await west.logged(/^healed/)).toMatchObject({ object: "Secret west/key", action: "create" });

    writeFileSync(join(cwd, "manifests/broken.yaml"), "kind: [");
    await east.until("the fault", () => east.metric('kubedelta_source_stale{source="shop"}'));
    await edit("east");
    await east.logged(/^found/);
    expect([await env("east"), east.logs(/healed/)]).toEqual(["edited", []]);
    writeFileSync(join(cwd, "manifests/broken.yaml"), "");
    await east.logged(/^healed/);
    expect([await env("east"), await uid()]).toEqual(["stated", before]);
    expect([east, west].map(({ logs }) => logs(/healed/).length)).toEqual([1, 1]);
    expect(west.lines.join()).not.toMatch(/stated-secret|c3RhdGVkLXNlY3JldA/);
  });

  it("keeps to the rules that the page shows, and runs no Job again", async () => {
    const job = `
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: once}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "web:1"}]}}}
`;
    await kubectl("create namespace once");
    await kubectl("apply --server-side -f -", [web("once"), job].join("---"));
    await kubectl("scale deployment/web -n once --replicas=5");
    const { cwd } = workspace({ "kubedelta.yaml": CONFIG, "manifests/all.yaml": [web("once"), job].join("---") });
    const serve = await replica(cwd, "-n once");
    await Promise.all([serve.logged(/took the lease/), serve.logged(/^ready/)]);

    writeFileSync(join(cwd, "kubedelta.yaml"), CONFIG.replace(/ignore:.*/, ""));
    await edit("once");
    await serve.logged(/^healed/);
    expect(await env("once")).toBe("stated");
    expect(await kubectl("get deployment web -n once -o jsonpath={.spec.replicas}")).toBe("5");

    await kubectl("delete job migrate -n once");
    expect(await serve.logged(/^not healed/)).toMatchObject({ object: "Job once/migrate", outcome: "left" });
    expect(await kubectl("get jobs -n once -o name")).toBe("");
  });
});
