import pLimit from "p-limit";
import { expect, test } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import { cpu, enforcing, limitRange, policy, quota } from "./admission-objects.js";
import { chooser } from "./generated-changes.js";

const CHANGES = Number(process.env.KUBEDELTA_CHANGES ?? 8);
const SEED = Number(process.env.KUBEDELTA_SEED ?? 1);
const QUIET_MS = 600 + CHANGES * 60;
const PATIENCE_S = 120 + 3 * CHANGES;
const CONTROLLERS = ["deployment", "replicaset", "statefulset", "daemonset", "job", "resourcequota"];
const MERGE = "application/merge-patch+json";
const OWNERS = ["apps/v1/replicasets", "apps/v1/statefulsets", "apps/v1/daemonsets", "batch/v1/jobs"];
const rolling = (maxSurge, maxUnavailable) => ({ rollingUpdate: { maxSurge, maxUnavailable } });
const PACES = {
  Deployment: [{}, rolling(1, 1), rolling(0, 1), rolling("50%", 0), { type: "Recreate" }].map((strategy) => ({
    strategy,
  })),
  DaemonSet: [{}, { updateStrategy: rolling(1, 0) }],
};
const NODES = ["one", "two"].map((name) => ({ apiVersion: "v1", kind: "Node", metadata: { name } }));
const POLICY = policy("images", ["pods"], "object.spec.containers.all(c, !c.image.endsWith(':banned'))");
const FAULTS = [
  { pod: { hostPID: true } },
  { pod: { priorityClassName: "absent" } },
  { pod: { runtimeClassName: "absent" } },
  { tag: "banned" },
];

function workload({ kind, namespace, pace, replicas, size, tag, pod }) {
  const labels = { app: "web", tag };
  const containers = [{ name: "app", image: `example.com/app:${tag}`, ...cpu(`${size}m`) }];
  const template = { metadata: { labels }, spec: { containers, tolerations: [{ operator: "Exists" }], ...pod } };
  const metadata = { name: "web", namespace };
  if (kind === "Job") {
    const once = { ...template, spec: { ...template.spec, restartPolicy: "Never" } };
    return { apiVersion: "batch/v1", kind, metadata, spec: { template: once } };
  }
  const count = kind === "DaemonSet" ? {} : { replicas };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata,
    spec: { selector: { matchLabels: { app: "web" } }, template, ...count, ...pace },
  };
}

/** A workload that runs under some rules, and then an edit of the one or the other. */
function generate(pick, index) {
  const namespace = `story-${index}`;
  const kind = pick(["Deployment", "Deployment", "Deployment", "StatefulSet", "DaemonSet", "Job"]);
  const replicas = { DaemonSet: NODES.length, Job: 1 }[kind] ?? pick([1, 2, 3, 4]);
  const old = { kind, namespace, pace: pick(PACES[kind] ?? [{}]), replicas, size: 200, tag: "1", pod: {} };
  const limited = (spare) => quota({ "requests.cpu": `${replicas * 200 + spare}m` }, undefined, namespace);
  const rules = [
    enforcing("baseline", namespace),
    limitRange({ max: { cpu: "450m" } }, namespace),
    limited(pick([0, 100, 200, 500])),
  ];
  const scales = kind === "Deployment" || kind === "StatefulSet";
  const rescaled = scales ? replicas + pick([-1, 1, 2]) || 1 : replicas;
  const edit = pick([
    { tag: "2" },
    { tag: "2", size: pick([100, 250, 300, 500]) },
    { tag: "2", size: pick([100, 250]), replicas: rescaled },
    { replicas: rescaled },
    { tag: "2", ...pick(FAULTS) },
    undefined,
  ]);
  if (kind === "Job")
    return { namespace, before: rules, after: [workload({ ...old, ...edit })], wanted: { ...old, ...edit } };
  const before = [...rules, workload(old)];
  if (edit) return { namespace, before, old, after: [workload({ ...old, ...edit })], wanted: { ...old, ...edit } };
  const ceiling = limitRange({ max: { cpu: pick(["150m", "200m"]) } }, namespace);
  const rule = pick([enforcing("restricted", namespace), ceiling, limited(-50), limited(0)]);
  return { namespace, before, old, after: [rule], wanted: old, losesPod: true };
}

describeLive("refused Pods, against the real controllers", (plane) => {
  const list = async (path) => (await plane.request("GET", path)).body.items;
  const inNamespace = (items, namespace) => items.filter(({ metadata }) => metadata.namespace === namespace);
  const podPath = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;

  async function apply(items) {
    const text = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    const { code, stderr } = await plane.kubectl(["apply", "--validate=false", "-f-"], text);
    expect(code, stderr).toBe(0);
  }

  /** In place of a kubelet. */
  async function startPods() {
    const pods = await list("/api/v1/pods");
    const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
    const pending = pods.filter((pod) => pod.status.phase === "Pending");
    await pLimit(8).map(pending, (pod) => plane.request("PATCH", `${podPath(pod)}/status`, { status }, MERGE));
    return pods;
  }

  function hasAll(pods, { namespace, replicas, tag }) {
    const own = inNamespace(pods, namespace);
    return (
      own.length === replicas && own.every((pod) => pod.metadata.labels.tag === tag && pod.status.phase === "Running")
    );
  }

  function untilCounted() {
    const isCounted = ({ spec, status }) => spec.hard["requests.cpu"] === status.hard?.["requests.cpu"] && status.used;
    return waitFor("the quotas", async () => (await list("/api/v1/resourcequotas")).every(isCounted), PATIENCE_S);
  }

  /** A controller backs off after a refusal, and tries at once when its object is edited. */
  async function nudge(namespaces) {
    const patch = { metadata: { annotations: { nudged: String(Date.now()) } } };
    for (const resource of OWNERS) {
      const owners = (await list(`/apis/${resource}`)).filter(({ metadata }) =>
        namespaces.includes(metadata.namespace),
      );
      await pLimit(8).map(owners, ({ metadata: { namespace, name } }) => {
        const path = resource.replace("v1/", `v1/namespaces/${namespace}/`);
        return plane.request("PATCH", `/apis/${path}/${name}`, patch, MERGE);
      });
    }
  }

  /** The namespaces whose controller was refused a Pod, and gets no further when it tries again. */
  async function stuckAmong(stories) {
    let [versions, since, nudges, stuck] = ["", 0, 0, []];
    async function isSettled() {
      const pods = await startPods();
      const all = [...pods, ...(await list("/api/v1/resourcequotas"))];
      const now = all.map(({ metadata }) => metadata.resourceVersion).join();
      if (now !== versions) [versions, since, nudges] = [now, Date.now(), 0];
      if (Date.now() - since < QUIET_MS) return false;
      stuck = stories.filter(({ wanted }) => !hasAll(pods, wanted)).map(({ namespace }) => namespace);
      const failures = await list("/api/v1/events?fieldSelector=reason=FailedCreate");
      if (nudges > 0 && stuck.every((namespace) => inNamespace(failures, namespace).length > 0)) return true;
      await nudge(stuck);
      [since, nudges] = [Date.now(), nudges + 1];
      return false;
    }
    await waitFor("the controllers", isSettled, PATIENCE_S);
    return stuck;
  }

  test(`${CHANGES} generated changes of seed ${SEED}`, { timeout: 4 * PATIENCE_S * 1000 }, async () => {
    plane.startControllers(CONTROLLERS);
    const pick = chooser(SEED);
    const stories = Array.from({ length: CHANGES }, (_, index) => generate(pick, index));
    await apply([...NODES, ...POLICY, ...stories.flatMap(({ before }) => before)]);
    await untilCounted();
    const running = stories.filter(({ old }) => old).map(({ namespace, old }) => ({ namespace, wanted: old }));
    expect(await stuckAmong(running)).toEqual([]);

    const objects = stories.flatMap(({ after }) => after);
    const report = await diff({ objects, kubeconfig: plane.kubeconfig });
    expect(report.uncheckedConsequences).toEqual([]);
    const found = report.consequences.filter(({ rule }) => rule === "pods-refused");
    await apply(objects);
    await untilCounted();
    const pods = await list("/api/v1/pods");
    for (const { namespace } of stories.filter(({ losesPod }) => losesPod)) {
      await plane.request("DELETE", podPath(inNamespace(pods, namespace)[0]));
    }
    const stuck = await stuckAmong(stories);
    const isMissed = ({ namespace }) => stuck.includes(namespace) !== found.some((one) => one.namespace === namespace);
    if (process.env.KUBEDELTA_CHANGES) console.log(`${stuck.length} of ${CHANGES} were refused Pods`);
    const misses = stories.filter(isMissed).map(({ namespace, before, old, wanted }) => {
      return JSON.stringify({ isStuck: stuck.includes(namespace), quota: before[2].spec.hard, old, wanted });
    });
    expect(misses).toEqual([]);
    expect(stuck.length).toBeGreaterThan(0);
    expect(stuck.length).toBeLessThan(CHANGES);
  });
});
