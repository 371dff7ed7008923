import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, it } from "vitest";
import { snapshot } from "../../src/commands/snapshot/snapshot.js";
import { openLiveSource } from "../../src/live/open.js";
import { CRD_KIND, NAMESPACE_KIND } from "../../src/object/identity.js";
import { kubeconfig, scratchFolder, startFaultProxy } from "../cluster/loopback.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";

const { folder, write } = scratchFolder();
const outputFile = join(folder, "out.snapshot");
const [MAP, SECRET] = ["ConfigMap", "Secret"].map((kind) => ({ apiVersion: "v1", kind }));
const WIDGET = { apiVersion: "example.com/v1", kind: "Widget" };
const hpaAt = (version) => ({ apiVersion: `autoscaling/${version}`, kind: "HorizontalPodAutoscaler" });
const objectOf = (kind, name, rest = {}, metadata = {}) => ({
  ...kind,
  metadata: { namespace: "shop", name, ...metadata },
  ...rest,
});
const listOf = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
const schema = { openAPIV3Schema: { type: "object", properties: { size: { type: "integer" } } } };
const FOUNDATION = [
  { ...NAMESPACE_KIND, metadata: { name: "shop" } },
  {
    ...CRD_KIND,
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  },
];
const APP = [
  objectOf(MAP, "settings", { data: { a: "b" } }),
  objectOf(SECRET, "db", { stringData: { password: "hunter2" } }),
  objectOf(MAP, "sh.helm.release.v1.shop.v1", { data: { release: "hunter2" } }, { labels: { owner: "helm" } }),
  objectOf(WIDGET, "w", { size: 1 }),
  objectOf(hpaAt("v2"), "web", {
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } },
  }),
];

async function lookUp(source, kind, name, namespace = "shop") {
  const resource = await source.resource(kind);
  return resource.state === "found" ? (await source.get(resource.value, [{ namespace, name }]))[0] : resource;
}

describeLive("snapshot", (plane) => {
  async function take(options) {
    const summary = await snapshot({ kubeconfig: plane.kubeconfig, outputFile, ...options });
    return { summary, text: readFileSync(outputFile, "utf8"), source: await openLiveSource({ live: outputFile }) };
  }

  beforeAll(async () => {
    const run = async (args, input) => expect(await plane.kubectl(args, input)).toMatchObject({ code: 0 });
    await run(["apply", "-f-"], listOf(FOUNDATION));
    await waitFor(
      "the schema",
      async () => (await plane.request("GET", "/openapi/v3/apis/example.com/v1")).status === 200,
    );
    await run(["apply", "-f-"], listOf(APP));
    await run(["create", "role", "some", "-n=shop", "--verb=get,list", "--resource=configmaps,widgets"]);
    await run(["create", "rolebinding", "some", "-n=shop", "--role=some", "--user=viewer"]);
  });

  it("of an input holds what the input needs, and says so of the rest", async () => {
    const files = [write("app.json", listOf([...APP, objectOf(MAP, "new")])), write("broken.yaml", "a: [")];
    const { summary, source, text } = await take({ files });
    expect(summary).toMatchObject({ notCaptured: [], errors: [{ file: files[1] }] });
    expect((await lookUp(source, WIDGET, "w")).value).toEqual(
      (await plane.request("GET", "/apis/example.com/v1/namespaces/shop/widgets/w")).body,
    );
    expect((await lookUp(source, MAP, "new")).state).toBe("absent");
    expect((await lookUp(source, MAP, "unasked")).reason).toContain(`not captured in ${outputFile}`);
    expect(text).not.toMatch(new RegExp(`hunter2|${btoa("hunter2")}`));
  });

  it("of a namespace answers for everything in it, at every version", async () => {
    const { summary, source, text } = await take({ namespace: "shop" });
    expect(summary).toMatchObject({ notCaptured: [], warnings: [] });
    for (const version of ["v1", "v2"])
      expect((await lookUp(source, hpaAt(version), "web")).value).toMatchObject(hpaAt(version));
    const states = await Promise.all([
      lookUp(source, NAMESPACE_KIND, "shop"),
      lookUp(source, CRD_KIND, "widgets.example.com"),
      lookUp(source, { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass" }, "system-node-critical"),
      lookUp(source, WIDGET, "other"),
      lookUp(source, { ...WIDGET, kind: "Gadget" }, "g"),
      lookUp(source, WIDGET, "w", "default"),
      lookUp(source, { apiVersion: "v1", kind: "Event" }, "e"),
    ]);
    expect(states.map(({ state }) => state).join(" ")).toBe("found found found absent absent unreadable unreadable");
    expect((await lookUp(source, SECRET, "db")).value.data).toEqual({ password: "" });
    expect(text).not.toMatch(new RegExp(`hunter2|${btoa("hunter2")}|"type":"openapi"`));
  });

  it("of a namespace that does not exist says so", async () => {
    expect((await take({ namespace: "shpo" })).summary.warnings).toEqual(["The namespace shpo does not exist."]);
  });

  it("of all namespaces covers the whole cluster", async () => {
    const { source } = await take({ allNamespaces: true });
    expect((await lookUp(source, WIDGET, "w", "default")).state).toBe("absent");
    expect(
      (await lookUp(source, { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" }, "view")).state,
    ).toBe("found");
  });

  it("by a narrow role records what was forbidden, and takes schemas from OpenAPI", async () => {
    const { summary, source } = await take({ namespace: "shop", kubeconfig: plane.kubeconfigFor("viewer") });
    const refusal = 'forbidden: user "viewer" lacks permission to list secrets in namespace shop';
    expect(summary).toMatchObject({ objects: 3, notCaptured: expect.arrayContaining([refusal]) });
    expect((await lookUp(source, SECRET, "db")).reason).toContain(refusal);
    expect((await source.openApi("example.com/v1")).value.components.schemas).toHaveProperty(["com.example.v1.Widget"]);
  });

  it("of a newer server holds its OpenAPI, and remembers an API that was down", async () => {
    const proxy = await startFaultProxy(plane, ({ url }, response) => {
      if (url === "/apis/example.com/v1") return response.writeHead(503).end();
      return url === "/version" && response.end('{"gitVersion": "v1.99.0"}');
    });
    const config = kubeconfig(
      { server: proxy.url, "certificate-authority": plane.caFile },
      { token: plane.tokens.admin },
    );
    const { source } = await take({ namespace: "shop", kubeconfig: write("proxied", config) });
    expect((await source.openApi("apps/v1")).state).toBe("found");
    expect((await source.resource(WIDGET)).reason).toContain("503");
  });

  it("stores Secret values on request, for its owner alone", async () => {
    const { source } = await take({ namespace: "shop", includeSecrets: true });
    expect((await lookUp(source, SECRET, "db")).value.data).toEqual({ password: btoa("hunter2") });
    expect([source.info.secretValuesWithheld, statSync(outputFile).mode & 0o777]).toEqual([false, 0o600]);
  });

  it("goes to standard output, which with Secret values must be a file", async () => {
    const module = new URL("../../src/commands/snapshot/snapshot.ts", import.meta.url);
    const options = JSON.stringify({ kubeconfig: plane.kubeconfig, namespace: "shop", includeSecrets: true });
    const script = write("run.mjs", `import { snapshot } from "${module}"; await snapshot(${options});`);
    const run = (redirection) =>
      promisify(execFile)("sh", [
        "-c",
        `"$0" --import tsx "$1" ${redirection}`,
        process.execPath,
        script,
        join(folder, "stdout"),
      ]);
    await expect(run("")).rejects.toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("nobody else can read"),
    });
    await run('> "$2"');
    expect(statSync(join(folder, "stdout")).mode & 0o777).toBe(0o600);
    expect((await lookUp(await openLiveSource({ live: join(folder, "stdout") }), SECRET, "db")).state).toBe("found");
  });

  it("leaves no file when it fails", async () => {
    const config = write(
      "refused",
      kubeconfig({ server: plane.url, "certificate-authority": plane.caFile }, { token: "wrong" }),
    );
    const before = readdirSync(folder);
    await expect(snapshot({ kubeconfig: config, outputFile: join(folder, "failed") })).rejects.toThrow("401");
    expect(readdirSync(folder)).toEqual(before);
  });
});
