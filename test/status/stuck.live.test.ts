import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { snapshot, status, statusExitCode, sync } from "../../src/index.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import { GROUP, RBAC, rbac } from "./builders.js";
import { startKubelet } from "./test-kubelet.js";
import { MERGE } from "./test-operator.js";

const KINDS = ["DaemonSet", "Deployment", "Job", "StatefulSet"];
const RESTRICTED = { "pod-security.kubernetes.io/enforce": "baseline" };
const PRIVILEGED = { securityContext: { privileged: true } };
const requesting = (cpu: string) => ({ resources: { requests: { cpu } } });
const tagged = (tag: string) => ({ image: `example.com/web:${tag}` });
const mounting = (claimName: string) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });

/** By cause, which also names its namespace: what the container and the pod of each kind have. */
const CAUSES = {
  crash: [tagged("crashes")],
  image: [tagged("absent")],
  "missing-config": [{ envFrom: [{ secretRef: { name: "db" } }] }],
  "out-of-memory": [tagged("greedy")],
  policy: [PRIVILEGED],
  probe: [tagged("unready")],
  quota: [requesting("2")],
  "unbound-claim": [{}, mounting("data")],
  unschedulable: [requesting("200")],
};

function workload(kind: string, namespace: string, container = {}, pod = {}, spec = {}) {
  const name = kind.toLowerCase();
  const labels = { app: name };
  const isJob = kind === "Job";
  const containers = [{ name: "main", ...tagged("1"), ...container }];
  const template = {
    metadata: { labels },
    spec: { containers, restartPolicy: isJob ? "OnFailure" : "Always", ...pod },
  };
  const own = isJob ? { backoffLimit: 20 } : { selector: { matchLabels: labels } };
  return {
    apiVersion: isJob ? "batch/v1" : "apps/v1",
    kind,
    metadata: { name, namespace },
    spec: { template, ...own, ...spec },
  };
}

const core = (kind: string, name: string, namespace?: string, more = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace },
  ...more,
});
const STORAGE = { accessModes: ["ReadWriteMany"], storageClassName: "manual" };
const claim = (namespace: string, more = {}) =>
  core("PersistentVolumeClaim", "data", namespace, {
    spec: { ...STORAGE, resources: { requests: { storage: "1Gi" } }, ...more },
  });

function definition(group: string, version: string, kind: string, plural: string, more = {}) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved" } },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema, ...more }],
    },
  };
}

function autoscaler(namespace: string) {
  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "deployment" };
  const metadata = { name: "auto", namespace };
  return {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata,
    spec: { scaleTargetRef, maxReplicas: 2 },
  };
}

// The tests tell one story, in order.
describeLive("stuck rollouts, under real controllers and a real scheduler", (plane) => {
  let kubelet: Awaited<ReturnType<typeof startKubelet>>;
  const get = async (path: string) => (await plane.request("GET", path)).body;
  const patch = async (path: string, body: object) =>
    expect((await plane.request("PATCH", path, body, MERGE)).status).toBe(200);
  const kubectl = async (words: string, input = "") =>
    expect(await plane.kubectl(words.split(" "), input)).toMatchObject({ code: 0 });
  const create = (...items: object[]) =>
    kubectl("create -f-", JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const later = (minutes = 8) => new Date(Date.now() + minutes * 60_000).toISOString();
  const check = (options = {}) => status({ kubeconfig: plane.kubeconfig, now: later(), ...options });
  const linesOf = ({ findings }) =>
    findings.map(({ namespace, kind, rule, stuck }) => `${namespace} ${kind} ${stuck?.cause ?? rule}`).sort();
  /** A snapshot is not read twice, which saves the pause between the readings. */
  async function checkSnapshot(scope: object, options = {}) {
    const live = join(plane.folder, "cluster.snapshot");
    await snapshot({ kubeconfig: plane.kubeconfig, ...scope, outputFile: live });
    return status({ live, now: later(), ...options });
  }
  const runCure = ({ cure }) => kubectl(cure.command.replace(/^kubectl /, ""));

  /** No metrics-server runs, so its kind is a custom one here. */
  async function reportLoad(namespace: string, cpu: string) {
    const { items } = await get(`/api/v1/namespaces/${namespace}/pods`);
    const containers = [{ name: "main", usage: { cpu } }];
    for (const {
      metadata: { name, labels },
    } of items) {
      const metrics = { apiVersion: "metrics.k8s.io/v1beta1", kind: "PodMetrics", metadata: { name, labels } };
      const sample = { timestamp: later(), window: "15s", containers };
      await plane.request("POST", `/apis/metrics.k8s.io/v1beta1/namespaces/${namespace}/pods`, {
        ...metrics,
        ...sample,
      });
    }
  }

  beforeAll(async () => {
    const namespaces = [...Object.keys(CAUSES), "under-way", "late", "busy", "blind", "operators", "edited", "volume"];
    await create(
      ...namespaces.map((name) => core("Namespace", name)),
      definition("metrics.k8s.io", "v1beta1", "PodMetrics", "pods"),
      definition(GROUP, "v1", "Collector", "collectors", { subresources: { status: {} } }),
      core("ResourceQuota", "compute", "quota", { spec: { hard: { "requests.cpu": "1" } } }),
      claim("unbound-claim"),
      {
        apiVersion: "storage.k8s.io/v1",
        kind: "StorageClass",
        metadata: { name: "lazy" },
        provisioner: "example.com/absent",
        volumeBindingMode: "WaitForFirstConsumer",
      },
      claim("volume", { storageClassName: "lazy" }),
      ...rbac().map(({ metadata: { name }, ...rest }) => ({ ...rest, metadata: { name } })),
    );
    for (const name of ["policy", "edited"])
      await patch(`/api/v1/namespaces/${name}`, { metadata: { labels: RESTRICTED } });
    kubelet = await startKubelet(plane, "worker");
    const controllers = ["deployment", "replicaset", "statefulset", "daemonset", "job", "resourcequota"];
    const fast = ["--kube-api-qps=1000", "--kube-api-burst=1000"];
    plane.startControllers(
      [...controllers, "persistentvolume-binder", "horizontalpodautoscaling"],
      [...fast, "--pvclaimbinder-sync-period=1s"],
    );
    plane.startScheduler();
    await waitFor("the quota", async () => (await get("/api/v1/namespaces/quota/resourcequotas/compute")).status.used);
    await create(
      ...Object.entries(CAUSES).flatMap(([cause, parts]) => KINDS.map((kind) => workload(kind, cause, ...parts))),
      ...KINDS.map((kind) => workload(kind, "under-way", tagged("slow"))),
      autoscaler("under-way"),
      workload("Deployment", "late", tagged("unready"), {}, { replicas: 5, progressDeadlineSeconds: 1 }),
      workload("Job", "late", tagged("slow"), {}, { activeDeadlineSeconds: 1 }),
      workload("StatefulSet", "volume", {}, mounting("data")),
      workload("Deployment", "edited", PRIVILEGED),
      workload("StatefulSet", "edited", tagged("crashes")),
      workload("Deployment", "busy", requesting("100m")),
      autoscaler("busy"),
      workload("Deployment", "blind", requesting("100m")),
      autoscaler("blind"),
      workload("Deployment", "operators", {}, { serviceAccountName: "operator" }, { replicas: 0 }),
      { apiVersion: `${GROUP}/v1`, kind: "Collector", metadata: { name: "edge", namespace: "default" } },
    );
  });
  afterAll(() => kubelet?.stop());

  const EXPECTED = [
    ...Object.keys(CAUSES).flatMap((cause) => KINDS.map((kind) => `${cause} ${kind} ${cause}`)),
    "blind HorizontalPodAutoscaler autoscaler-failing",
    "busy HorizontalPodAutoscaler autoscaler-at-maximum",
    "default Collector operator-down",
    "edited Deployment policy",
    "edited StatefulSet crash",
    "late Deployment probe",
    "late Job job-failed",
    "operators Deployment operator-down",
    "volume StatefulSet unbound-claim",
  ]
    // A Job's pod need not be ready.
    .filter((line) => line !== "probe Job probe")
    .sort();

  test("each kind gets each cause once, and what is under way gets none", async () => {
    await waitFor("the autoscaler's maximum", async () => {
      await reportLoad("busy", "90m");
      const { status } = await get("/apis/autoscaling/v2/namespaces/busy/horizontalpodautoscalers/auto");
      return status.currentReplicas === 2 && JSON.stringify(status).includes("TooManyReplicas");
    });
    await expect
      .poll(async () => linesOf(await checkSnapshot({ allNamespaces: true })), { timeout: 60_000 })
      .toEqual(EXPECTED);
    const report = await check({ allNamespaces: true });
    expect(linesOf(report)).toEqual(EXPECTED);
    expect(report).toMatchObject({ unchecked: [], warnings: [] });
    const find = (namespace, kind) => report.findings.find((one) => one.namespace === namespace && one.kind === kind);
    expect(find("late", "Deployment").message).toMatch(/^0 of 5 pods are ready, and it is past its deadline: /);
    expect(find("quota", "Job").cure.command).toContain("describe resourcequota/compute");
    expect(find("unschedulable", "DaemonSet").message).toContain("Insufficient cpu");
    expect(find("blind", "HorizontalPodAutoscaler").cure.text).toContain("metrics-server");
    await runCure(find("operators", "Deployment"));
  });

  test("a snapshot of one namespace, or a part of a whole one, has the events", async () => {
    for (const scope of [{ namespace: "quota" }, { allNamespaces: true }]) {
      const report = await checkSnapshot(scope, { namespace: "quota" });
      expect(linesOf(report)).toEqual(KINDS.map((kind) => `quota ${kind} quota`));
    }
    const live = join(plane.folder, "cluster.snapshot");
    const underWay = await status({ live, namespace: "under-way" });
    expect(underWay).toMatchObject({ findings: [], unchecked: [], warnings: [] });
  });

  test("a role without pods or events is told what was left out, and does not fail", async () => {
    const rules = [{ apiGroups: ["apps", "batch", "autoscaling"], resources: ["*"], verbs: ["get", "list"] }];
    const metadata = { name: "limited" };
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "limited" };
    await create(
      { apiVersion: RBAC, kind: "ClusterRole", metadata, rules },
      {
        apiVersion: RBAC,
        kind: "ClusterRoleBinding",
        metadata,
        roleRef,
        subjects: [{ kind: "User", name: "limited" }],
      },
    );
    const report = await check({ kubeconfig: plane.kubeconfigFor("limited"), namespace: "quota", target: "sts" });
    expect(report.warnings).toEqual([
      expect.stringMatching(/^StatefulSet quota\/statefulset may be stuck .* list pods/),
    ]);
    expect(statusExitCode(report)).toBe(0);
  });

  test("a template that was corrected is not blamed for the old one, unless its pod stays", async () => {
    const objects = [workload("Deployment", "edited", tagged("slow")), workload("StatefulSet", "edited")];
    objects[0].spec.template.spec.containers[0].securityContext = { privileged: false };
    const seen = new AbortController();
    const isStarting = ({ kind, message }) => kind === "Deployment" && message.includes("Pods are");
    const onWaiting = ({ objects }) => objects.some(isStarting) && seen.abort();
    const options = { objects, kubeconfig: plane.kubeconfig, forceConflicts: true, confirm: () => true };
    const { wait } = await sync({ ...options, wait: { onWaiting }, signal: seen.signal });
    expect(wait.outcome).toBe("interrupted");

    await waitFor(
      "the revision",
      async () =>
        (await get("/apis/apps/v1/namespaces/edited/statefulsets/statefulset")).status.observedGeneration === 2,
    );
    const report = await checkSnapshot({ namespace: "edited" });
    expect(linesOf(report)).toEqual(["edited StatefulSet crash"]);
    expect(report.findings[0].cure.command).toBe("kubectl delete pod/statefulset-0 -n edited");
    await runCure(report.findings[0]);
  });

  test("each cure works, and a wait that began before it ends well", async () => {
    const waits = ["missing-config", "unschedulable"].map((namespace) =>
      status({ kubeconfig: plane.kubeconfig, namespace, target: "deployment", wait: {} }),
    );
    for (const name of ["crash", "image", "out-of-memory", "probe", "under-way", "edited", "late"])
      kubelet.mended.add(name);
    const volume = { ...STORAGE, capacity: { storage: "1Gi" }, hostPath: { path: "/data" } };
    await create(
      core("Secret", "db", "missing-config"),
      core("PersistentVolume", "disk", undefined, { spec: volume }),
      core("PersistentVolume", "lazy", undefined, {
        spec: { ...volume, storageClassName: "lazy", claimRef: { namespace: "volume", name: "data" } },
      }),
    );
    await patch("/api/v1/nodes/worker/status", { status: { allocatable: { cpu: "1000" } } });
    await patch("/api/v1/namespaces/policy", { metadata: { labels: null } });
    await patch("/api/v1/namespaces/quota/resourcequotas/compute", { spec: { hard: { "requests.cpu": "10" } } });
    // An edit spares the wait for the controllers' next attempt.
    for (const name of ["policy", "quota"]) await kubectl(`annotate ${KINDS.join()} --all -n ${name} retry=1`);
    await kubectl("delete job/job -n late");
    await patch("/apis/autoscaling/v2/namespaces/busy/horizontalpodautoscalers/auto", { spec: { maxReplicas: 9 } });
    await reportLoad("blind", "50m");
    await kubectl("delete hpa/auto -n under-way");

    for (const { wait } of await Promise.all(waits)) expect(wait.outcome).toBe("healthy");
    const unhealthy = async () => {
      const report = await checkSnapshot({ allNamespaces: true }, { health: true });
      const workloads = report.health.filter(({ kind, health }) => KINDS.includes(kind) && health !== "healthy");
      return [...linesOf(report), ...workloads];
    };
    await expect.poll(unhealthy, { timeout: 90_000 }).toEqual([]);
  });
});
