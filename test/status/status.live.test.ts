import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { request as httpsRequest } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { snapshot } from "../../src/commands/snapshot/snapshot.js";
import { status } from "../../src/commands/status/status.js";
import { statusExitCode } from "../../src/report/status-report.js";
import { workspace } from "../cli/run.js";
import { waitFor } from "../support/control-plane.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";
import { crd, GROUP, RBAC, rbac } from "./builders.js";
import { deploymentOf, MERGE, OPERATOR_PATH, startOperator } from "./test-operator.js";

const GRACE_MS = 2000;
const collectorPath = (namespace: string, name: string) =>
  `/apis/${GROUP}/v1/namespaces/${namespace}/collectors/${name}`;
const EDGE = collectorPath("shop", "edge");
const QUIET = collectorPath("lab", "quiet");
const QUIET_PODS = "/apis/apps/v1/namespaces/lab/deployments/quiet";
const EDGE_PODS = "/apis/apps/v1/namespaces/shop/deployments/edge";
const HPA = "/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers/edge";

/** No metrics are served here, which one test sees reported. */
function apartFromMetrics(report) {
  const isOther = ({ rule, cause }) => (rule ?? cause) !== "autoscaler-failing";
  const { findings, diagnoses, settling } = report;
  return {
    ...report,
    findings: findings.filter(isOther),
    diagnoses: diagnoses.filter(isOther),
    settling: settling.filter(isOther),
  };
}

// The tests tell one story, in order.
describeLive("status, with real controllers and an operator that freezes", (plane) => {
  let operator: ReturnType<typeof startOperator>;
  const get = async (path: string) => (await plane.request("GET", path)).body;
  const patch = async (path: string, body: object) =>
    expect((await plane.request("PATCH", path, body, MERGE)).status).toBe(200);
  const create = async (...items: object[]) =>
    expect(
      await plane.kubectl(["create", "-f-"], JSON.stringify({ apiVersion: "v1", kind: "List", items })),
    ).toMatchObject({ code: 0, stderr: "" });
  const checkAll = (options = {}) =>
    status({ kubeconfig: plane.kubeconfig, namespace: "shop", graceMs: GRACE_MS, ...options });
  const check = async (options = {}) => apartFromMetrics(await checkAll(options));
  const cli = (args: string) => `status --kubeconfig=${plane.kubeconfig} --grace=${GRACE_MS}ms ${args}`;
  const unstored = ({ metadata: { name }, ...rest }) => ({ ...rest, metadata: { name } });
  const operatorPod = (version: string) => ({
    serviceAccountName: "operator",
    containers: [{ name: "manager", image: `operator:${version}` }],
  });
  const reports = async (path: string, summary: string) => (await get(path)).status?.summary === summary;
  const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

  function bind(user: string, role: string) {
    const subjects = [{ kind: "User", name: user }];
    const metadata = { name: user, namespace: "shop" };
    return {
      apiVersion: RBAC,
      kind: "RoleBinding",
      metadata,
      subjects,
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
    };
  }

  beforeAll(async () => {
    const definition = unstored(crd());
    definition.spec.versions[0].schema = {
      openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
    };
    const rules = [
      {
        apiGroups: [GROUP, "autoscaling"],
        resources: ["collectors", "horizontalpodautoscalers"],
        verbs: ["get", "list"],
      },
    ];
    const crdRules = [
      { apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions"], verbs: ["get"] },
    ];
    await create(
      definition,
      ...["shop", "lab", "operators"].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
      ...rbac().map(unstored),
      deploymentOf("collector-operator", 1, operatorPod("0.136.0"), { namespace: "operators" }),
      { apiVersion: RBAC, kind: "ClusterRole", metadata: { name: "limited" }, rules: [...rules, ...crdRules] },
      { ...bind("limited", "limited"), kind: "ClusterRoleBinding", metadata: { name: "limited" } },
      bind("viewer", "view"),
    );
    await untilCrdsServed(plane);
    plane.startControllers(["deployment", "replicaset", "horizontalpodautoscaling", "clusterrole-aggregation"]);
    const collector = { apiVersion: `${GROUP}/v1`, kind: "Collector", spec: { replicas: 2 } };
    await create(
      { ...collector, metadata: { name: "edge", namespace: "shop" } },
      { ...collector, metadata: { name: "quiet", namespace: "lab" } },
      {
        apiVersion: "autoscaling/v2",
        kind: "HorizontalPodAutoscaler",
        metadata: { name: "edge", namespace: "shop" },
        spec: { scaleTargetRef: { apiVersion: `${GROUP}/v1`, kind: "Collector", name: "edge" }, maxReplicas: 9 },
      },
    );
    operator = startOperator(plane);
    await waitFor("the first pods", async () => (await reports(EDGE, "2/2")) && reports(QUIET, "2/2"));
  });
  afterAll(() => operator?.stop());

  test("finds nothing while healthy, through scaling and a rollout", async () => {
    const healthyUntil = (what: string, done: () => Promise<boolean>) =>
      waitFor(what, async () => {
        expect(await check()).toMatchObject({ findings: [], unchecked: [] });
        return done();
      });
    await sleep(GRACE_MS + 1000);
    // There are no metrics, so the minimum is what makes the autoscaler act.
    await patch(HPA, { spec: { minReplicas: 3 } });
    await healthyUntil("the scaling", () => reports(EDGE, "3/3"));
    await patch(EDGE, { spec: { image: "collector:next" } });
    await healthyUntil("the rollout", async () => {
      const { spec, status, metadata } = await get(EDGE_PODS);
      const rolled = status.observedGeneration === metadata.generation && status.updatedReplicas === status.replicas;
      return spec.template.spec.containers[0].image === "collector:next" && rolled && reports(EDGE, "3/3");
    });
    await sleep(GRACE_MS + 1000);
    const report = await checkAll({ namespace: undefined, allNamespaces: true });
    expect(apartFromMetrics(report)).toMatchObject({ findings: [], settling: [], unchecked: [] });
    expect(report.findings).toMatchObject([
      { rule: "autoscaler-failing", name: "edge", cure: { text: expect.stringContaining("metrics-server") } },
    ]);
  });

  test("gives the health of all that a cluster holds", async () => {
    const { health, summary } = await check({ namespace: undefined, allNamespaces: true, health: true });
    const verdictOf = (kind: string, name: string) => health.find((one) => one.kind === kind && one.name === name);
    expect(health).toHaveLength(summary.checked);
    expect(verdictOf("Collector", "edge")).toMatchObject({ health: "healthy" });
    expect(verdictOf("CustomResourceDefinition", `collectors.${GROUP}`)).toMatchObject({ health: "healthy" });
    expect(health.filter((one) => one.health === "unknown")).toEqual([]);
    expect(verdictOf("HorizontalPodAutoscaler", "edge").message).toMatch(/^(AbleToScale|ScalingActive) is/);
  });

  test("corrects a count, says that the controller stayed silent, and the backup restores it", async () => {
    operator.ignored.add("quiet");
    await operator.settled();
    await patch(`${QUIET}/status`, { status: { replicas: 7, summary: "0/7" } });
    const before = (await get(QUIET)).status;
    const { run, cwd } = workspace();
    const { code, stdout } = await run(cli("-n lab --repair --yes --timeout=1s --backup=saved.json"));
    expect(stdout).toContain("~ status.replicas   7 → 2");
    expect(stdout).toContain("the controller has not acted since");
    expect(code).toBe(1);
    expect((await get(QUIET)).status).toEqual({ ...before, replicas: 2 });

    const [saved] = JSON.parse(readFileSync(join(cwd, "saved.json"), "utf8")).objects;
    const restore = JSON.stringify([{ op: "replace", path: "/status", value: saved.status }]);
    await plane.kubectl(["patch", "collector/quiet", "-n=lab", "--subresource=status", "--type=json", "-p", restore]);
    expect((await get(QUIET)).status).toEqual(before);
  });

  test("leaves alone an object that changed while the question was open", async () => {
    const confirm = async () => {
      await patch(QUIET, { metadata: { labels: { touched: "yes" } } });
      return true;
    };
    const report = await check({ namespace: "lab", repair: { confirm, backupFile: join(plane.folder, "stale.json") } });
    expect(report.repairs).toMatchObject([
      { outcome: "failed", error: expect.stringContaining("changed after it was read") },
    ]);
    expect(statusExitCode(report)).toBe(2);
    expect((await get(QUIET)).status.replicas).toBe(7);
  });

  test("does not write a count that has changed behind the object while the question was open", async () => {
    const confirm = async () => {
      await patch(QUIET_PODS, { spec: { replicas: 3 } });
      await waitFor("the new count", async () => (await get(QUIET_PODS)).status.replicas === 3);
      return true;
    };
    const { replicas } = (await get(QUIET_PODS)).spec;
    const report = await check({
      namespace: "lab",
      repair: { confirm, backupFile: join(plane.folder, "behind.json") },
    });
    await patch(QUIET_PODS, { spec: { replicas } });
    await waitFor("the old count", async () => (await get(QUIET_PODS)).status.readyReplicas === replicas);
    await sleep(GRACE_MS + 1500);
    expect(report.repairs).toMatchObject([{ outcome: "failed", error: expect.stringContaining("stands behind it") }]);
    expect((await get(QUIET)).status.replicas).toBe(7);
  });

  test("drops a suspect that is right at the second reading", async () => {
    let rereads = 0;
    const onProgress = (message: string) => {
      if (message.includes("again") && ++rereads) operator.ignored.clear();
    };
    expect((await check({ namespace: "lab", onProgress })).findings).toEqual([]);
    expect(rereads).toBe(1);
  });

  test("names the cause once the operator is rolled back, and so does a snapshot of the namespace", async () => {
    await patch(OPERATOR_PATH, { spec: { template: { spec: operatorPod("0.129.1") } } });
    await operator.settled();
    await patch(HPA, { spec: { minReplicas: 5 } });
    await patch(EDGE_PODS, { spec: { replicas: 4 } });
    await waitFor(
      "the disagreement",
      async () => (await get(HPA)).status.desiredReplicas === 5 && (await get(EDGE_PODS)).status.readyReplicas === 4,
    );
    await sleep(GRACE_MS + 1500);
    const report = await check();
    expect(report.diagnoses).toMatchObject([
      {
        name: "edge",
        severity: "error",
        cause: "version-skew",
        symptoms: ["scale-not-propagated", "scale-status-stale"],
      },
    ]);
    expect(report.diagnoses[0].chain.map(({ replicas, broken }) => [replicas, broken])).toEqual([
      [5, false],
      [5, false],
      [4, true],
      [3, true],
    ]);
    const live = join(plane.folder, "shop.snapshot");
    await snapshot({ kubeconfig: plane.kubeconfig, namespace: "shop", outputFile: live });
    const offline = apartFromMetrics(await status({ live, graceMs: GRACE_MS }));
    expect(offline).toMatchObject({ diagnoses: report.diagnoses, unchecked: [], now: offline.against.capturedAt });
    expect(offline.findings.map(({ message }) => message)).toEqual(report.findings.map(({ message }) => message));
  });

  test("says what a user may not list, and calls nothing missing or healthy", async () => {
    const [viewer, limited] = await Promise.all(
      ["viewer", "limited"].map((user) => check({ kubeconfig: plane.kubeconfigFor(user) })),
    );
    const whats = ({ unchecked }) => unchecked.map(({ what }) => what);
    expect(whats(viewer)).toEqual(
      expect.arrayContaining(["Secret", `Collector.${GROUP}`, "the target of HorizontalPodAutoscaler shop/edge"]),
    );
    expect(whats(viewer)).not.toContain("Deployment.apps");
    expect(whats(limited)).toEqual(
      expect.arrayContaining([
        "Deployment.apps",
        `the scaling of Collector.${GROUP}`,
        `the version of the operator of Collector.${GROUP}`,
      ]),
    );
    expect([viewer, limited].map(rulesOf)).toEqual([[], []]);
    expect([viewer, limited].map(statusExitCode)).toEqual([2, 2]);
    await expect(check({ namespace: "shpo" })).rejects.toThrow("the namespace shpo does not exist");
  });

  test("writes nothing when the question is declined, or the backup cannot be saved", async () => {
    const { resourceVersion } = (await get(EDGE)).metadata;
    const { run, cwd } = workspace({ "taken.json": "{}" });
    const [declined, taken, unsaved] = await Promise.all([
      run(cli("collector/edge -n shop --repair --backup=saved.json"), "n\n"),
      run(cli("collector/edge -n shop --repair --backup=taken.json"), "y\n"),
      run(cli("collector/edge -n shop --repair --backup=nowhere/saved.json"), "y\n"),
    ]);
    expect(declined).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/- status.version {3}0.136.0.*may roll.*Nothing was written/s),
    });
    expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining("must name a new file") });
    expect(taken.stderr).not.toContain("[y/N]");
    expect(unsaved).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot write nowhere/saved.json") });
    expect(existsSync(join(cwd, "saved.json"))).toBe(false);
    expect((await get(EDGE)).metadata.resourceVersion).toBe(resourceVersion);
  });

  test("clears the version, and the Deployment scales again", async () => {
    const { status: before, metadata } = await get(EDGE);
    const { run, cwd } = workspace();
    const { code, stdout } = await run(cli("collector/edge -n shop --repair -o json"), "y\n");
    const { repairs, backupFile } = JSON.parse(stdout);
    expect(repairs).toMatchObject([{ outcome: "resumed", changes: [{ path: "status.version", before: "0.136.0" }] }]);
    expect(code).toBe(0);
    expect(JSON.parse(readFileSync(join(cwd, backupFile), "utf8"))).toMatchObject({
      format: "kubedelta-status-backup",
      version: 1,
      objects: [
        { kind: "Collector", metadata: { name: "edge", resourceVersion: metadata.resourceVersion }, status: before },
      ],
    });
    await waitFor("five pods", () => reports(EDGE, "5/5"));
    expect((await get(EDGE)).status.version).toBe("0.129.1");
  });

  test("fetches no Secret's data, even that of a suspect", async () => {
    const data = { password: Buffer.from("correct horse").toString("base64") };
    const metadata = { name: "held", namespace: "lab", finalizers: ["example.com/hold"] };
    await create({ apiVersion: "v1", kind: "Secret", metadata, data });
    await plane.request("DELETE", "/api/v1/namespaces/lab/secrets/held");

    let received = "";
    const relay = createServer(async ({ url, headers: { accept = "*/*" } }, response) => {
      const headers = { accept, authorization: `Bearer ${plane.tokens.admin}` };
      const [reply] = await once(
        httpsRequest(plane.url + url, { headers, ca: readFileSync(plane.caFile) }).end(),
        "response",
      );
      const body = Buffer.concat(await reply.toArray());
      received += body;
      response.writeHead(reply.statusCode, reply.headers).end(body);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void relay.close());
    await once(relay, "listening");
    const config = JSON.parse(readFileSync(plane.kubeconfig, "utf8"));
    config.clusters[0].cluster = { server: `http://127.0.0.1:${relay.address().port}` };
    const kubeconfig = join(plane.folder, "relay.kubeconfig");
    writeFileSync(kubeconfig, JSON.stringify(config));

    const { findings } = await check({ kubeconfig, namespace: "lab", graceMs: 0 });
    expect(findings).toContainEqual(expect.objectContaining({ rule: "stuck-deleting", kind: "Secret", name: "held" }));
    expect(received).toContain("example.com/hold");
    expect(received).not.toContain(data.password);
  });
});
