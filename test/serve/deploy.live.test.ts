import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadAll } from "js-yaml";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { kubeconfig } from "../cluster/loopback.js";
import { describeLive } from "../support/live.js";
import { widgetCrd } from "../support/widgets.js";
import { mountCertificate } from "./certificate.js";
import { startReplica } from "./deploy-process.js";

const TOKEN = "a-token-for-this-test";
const AUTHORIZED = { authorization: `Bearer ${TOKEN}` };
const ACCOUNT = "system:serviceaccount:kubedelta:kubedelta";
const SOURCES = "version: 1\nsources: [{name: shop, files: [../../manifests.yaml]}]";
const MANIFESTS = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: default}, spec: {ports: [{port: 80}]}}
`;

describeLive("deploy/", (plane) => {
  const apply = (objects: object[], ...flags: string[]) =>
    plane.kubectl(["apply", "-f", "-", ...flags], JSON.stringify({ apiVersion: "v1", kind: "List", items: objects }));
  const may = async (request: string) =>
    (await plane.kubectl(["auth", "can-i", ...request.split(" "), `--as=${ACCOUNT}`])).code === 0;

  async function build(folder: string) {
    const built = await plane.kubectl(["kustomize", fileURLToPath(new URL(`../../deploy/${folder}`, import.meta.url))]);
    expect(built).toMatchObject({ code: 0, stderr: "" });
    return loadAll(built.stdout);
  }

  function fillVolume(folder: string, secretName: string | undefined, files: Record<string, string> = {}) {
    mkdirSync(folder, { recursive: true });
    if (secretName === "kubedelta-token") writeFileSync(join(folder, "token"), TOKEN);
    if (secretName === "kubedelta-webhook-tls") mountCertificate(folder, "first");
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  }

  /** Does the kubelet's part: fills the volumes under a folder, and runs the container's arguments on loopback. */
  async function runPod(objects, name: string, manifests?: string, sources = SOURCES) {
    const named = (kind: string, name: string) =>
      objects.find((one) => one.kind === kind && one.metadata.name === name);
    const { metadata, spec } = named("Deployment", name).spec.template;
    // The namespace enforces the restricted Pod Security Standard.
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name, namespace: "kubedelta" }, spec };
    expect(await apply([pod], "--dry-run=server")).toMatchObject({ code: 0, stderr: "" });

    const { cwd } = workspace({ "manifests.yaml": manifests ?? "" });
    const [{ args, volumeMounts }] = spec.containers;
    const filesOf = ({ name }) => ({
      ...named("ConfigMap", name).data,
      ...(manifests && { "kubedelta.yaml": sources }),
    });
    for (const mount of volumeMounts) {
      const { configMap, secret } = spec.volumes.find((volume) => volume.name === mount.name);
      fillVolume(join(cwd, mount.mountPath), secret?.secretName, configMap && filesOf(configMap));
    }
    const flags = args.slice(1).map((arg) => arg.replace("=/", `=${cwd}/`).replace(/=:\d+$/, "=127.0.0.1:0"));
    if (spec.automountServiceAccountToken === false) return { cwd, ...(await startReplica(cwd, flags)) };

    const token = (await plane.kubectl(["create", "token", spec.serviceAccountName, "-n", "kubedelta"])).stdout.trim();
    const cluster = { server: plane.url, "certificate-authority": plane.caFile };
    writeFileSync(join(cwd, "account"), JSON.stringify(kubeconfig(cluster, { token }, { namespace: "kubedelta" })));
    return { cwd, ...(await startReplica(cwd, flags, { KUBECONFIG: join(cwd, "account") })) };
  }

  it("has a base that sees an edit and every built-in kind but Secrets, and writes nothing", async () => {
    const objects = await build("base");
    expect(await apply(objects)).toMatchObject({ code: 0, stderr: "" });
    await apply(loadAll(MANIFESTS));
    const pod = await runPod(objects, "kubedelta", MANIFESTS);
    const report = async (name: string) => JSON.parse((await pod.get(`/api/v1/${name}`, AUTHORIZED)).text);
    const actions = async () => (await report("diff")).resources.map(({ action }) => action).join();
    await pod.logged(/^ready/);
    expect(await actions()).toBe("unchanged,unchanged");
    await plane.kubectl(["set", "image", "deployment/web", "web=web:debug"]);
    await pod.until("the edit", async () => (await actions()) === "update,unchanged");
    expect((await report("status")).unchecked.map(({ what }) => what)).toEqual([expect.stringMatching(/secret/i)]);
    const metrics = (await pod.get("/metrics", AUTHORIZED)).text;
    expect(metrics.match(/^kubedelta_status_unchecked\S* [^0]/gm)).toEqual([
      'kubedelta_status_unchecked{reason="forbidden-secrets"} 1',
    ]);
    expect(pod.lines.filter((line) => line.includes('"level":"error"'))).toEqual([]);
    const requests = ["watch deployments", "list secrets", "get pods --subresource=exec", "patch deployments"];
    expect(await Promise.all(requests.map(may))).toEqual([true, false, false, false]);
    // `can-i` cannot ask about a kind that the server does not have, but can list it.
    const rights = (await plane.kubectl(["auth", "can-i", "--list", `--as=${ACCOUNT}`])).stdout;
    expect(rights).toMatch(/^applicationsets\.argoproj\.io .*\[get list watch\]/m);
    expect(rights).toMatch(/^ocirepositories\.source\.toolkit\.fluxcd\.io .*\[get list watch\]/m);
  });

  it("reads the Secrets of a namespace in which the manual's role is bound", async () => {
    const objects = await build("base");
    await apply(objects);
    for (const command of [
      "create namespace shop",
      "-n shop create secret generic key --from-literal=key=live",
      "-n shop create role kubedelta-secrets --verb=get,list,watch --resource=secrets",
      "-n shop create rolebinding kubedelta-secrets --role=kubedelta-secrets --serviceaccount=kubedelta:kubedelta",
    ])
      await plane.kubectl(command.split(" "));
    const secrets = ["shop", "default"].map(
      (namespace) =>
        `{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: ${namespace}}, stringData: {key: a}}`,
    );
    const pod = await runPod(objects, "kubedelta", secrets.join("\n---\n"));
    await pod.logged(/^ready/);
    const actions = async () =>
      JSON.parse((await pod.get("/api/v1/diff", AUTHORIZED)).text)
        .resources.map(({ action }) => action)
        .join();
    expect(await actions()).toBe("update,unchecked");
    await plane.kubectl("-n shop delete secret key".split(" "));
    await pod.until("the deletion", async () => (await actions()) === "create,unchecked");
  });

  it("counts a source whose deletions it may not check", async () => {
    const objects = await build("base");
    await apply(objects);
    const pod = await runPod(
      objects,
      "kubedelta",
      MANIFESTS,
      SOURCES.replace("shop", "shop, prune: true, selector: '!a'"),
    );
    await pod.logged(/^ready/);
    expect((await pod.get("/metrics", AUTHORIZED)).text).toContain('kubedelta_diff_errors{source="shop"} 1');
  });

  it("has an overlay that heals, in the namespaces that it names", async () => {
    const objects = await build("overlays/heal");
    expect(await apply(objects)).toMatchObject({ code: 0, stderr: "" });
    await apply(loadAll(MANIFESTS));
    await plane.kubectl(["set", "image", "deployment/web", "web=web:debug"]);
    await plane.kubectl(["delete", "service", "web"]);
    const pod = await runPod(objects, "kubedelta", MANIFESTS);
    await pod.until("both to be healed", () => pod.logs(/^healed/).length === 2);
    expect((await plane.kubectl(["diff", "-f", "-"], MANIFESTS)).code).toBe(0);
    expect(await pod.stop()).toBe(0);
    expect(pod.logs(/released the lease/)).toHaveLength(1);
    const requests = ["delete deployments", "patch deployments -n kube-system", "update leases -n kube-system"];
    expect(await Promise.all(requests.map(may))).toEqual([false, false, false]);
  });

  it("has an overlay that keeps the state on a claim, and can replace the base", async () => {
    await apply(await build("base"));
    const objects = await build("overlays/persistent");
    expect(await apply(objects)).toMatchObject({ code: 0, stderr: "" });
    const { containers, volumes } = objects.find(({ kind }) => kind === "Deployment").spec.template.spec;
    const claimName = objects.find(({ kind }) => kind === "PersistentVolumeClaim").metadata.name;
    const { name } = volumes.find((volume) => volume.persistentVolumeClaim?.claimName === claimName);
    const { mountPath } = containers[0].volumeMounts.find((mount) => mount.name === name);
    const pod = await runPod(objects, "kubedelta");
    await pod.logged(/^ready/);
    await pod.stop();
    expect(readdirSync(join(pod.cwd, mountPath))).toEqual([expect.stringMatching(/-findings.json$/)]);
  });

  it("has an overlay whose webhook warns, and fails open", async () => {
    const objects = await build("overlays/webhook");
    const registration = objects.find(({ kind }) => kind === "ValidatingWebhookConfiguration");
    expect(await apply(objects.filter((one) => one !== registration))).toMatchObject({ code: 0, stderr: "" });
    expect(await apply([registration], "--dry-run=server")).toMatchObject({ code: 0, stderr: "" });
    const pod = await runPod(objects, "kubedelta-webhook");
    // No Service is routed here, so the server is given the address.
    const { port } = await pod.logged(/webhook is listening/);
    const [webhook] = registration.webhooks;
    const url = `https://127.0.0.1:${port}${webhook.clientConfig.service.path}`;
    webhook.clientConfig = { url, caBundle: readFileSync(join(pod.cwd, "run/kubedelta/tls/tls.crt"), "base64") };
    await apply([widgetCrd({ size: { type: "integer" } }), registration]);
    const shrink = () => apply([widgetCrd({ name: { type: "string" } })], "--dry-run=server");
    await pod.until("a warning", async () => (await shrink()).stderr.includes("kubedelta: breaking"));
    expect((await shrink()).code).toBe(0);
    await pod.stop();
    expect(await shrink()).toMatchObject({ code: 0, stderr: "" });
  });
});
