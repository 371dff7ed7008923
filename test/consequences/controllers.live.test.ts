import pLimit from "p-limit";
import { expect, test } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import { groupBy } from "../../src/object/collections.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import { chooser, generateChange } from "./generated-changes.js";

const CHANGES = Number(process.env.KUBEDELTA_CHANGES ?? 16);
const SEED = Number(process.env.KUBEDELTA_SEED ?? 1);
const QUIET_MS = 700 + CHANGES * 10;
const PATIENCE_S = 120 + 2 * CHANGES;
const BATCH = 100;
const RULES = ["restart", "scale-reset", "no-endpoints", "drain-blocked"];
const CONTROLLERS = [
  "deployment",
  "replicaset",
  "statefulset",
  "endpointslice",
  "horizontalpodautoscaling",
  "disruption",
  "garbagecollector",
];
const LISTS = {
  pods: "/api/v1/pods",
  deployments: "/apis/apps/v1/deployments",
  statefulSets: "/apis/apps/v1/statefulsets",
  slices: "/apis/discovery.k8s.io/v1/endpointslices",
  budgets: "/apis/policy/v1/poddisruptionbudgets",
};

describeLive("consequences, against the real controllers", (plane) => {
  let addresses = 0;

  async function kubectl(args: string[], items) {
    const result = await plane.kubectl(
      [...args, "-f-", "-ojson"],
      JSON.stringify({ apiVersion: "v1", kind: "List", items }),
    );
    expect(result.code, result.stderr).toBe(0);
    const printed = JSON.parse(result.stdout);
    return printed.items ?? [printed];
  }

  /** One kubectl sends one request at a time. */
  async function apply(items) {
    const batches = groupBy(items.entries(), ([index]) => Math.floor(index / BATCH)).values();
    const applied = [...batches].map((batch) =>
      kubectl(
        ["apply", "--validate=false"],
        batch.map(([, item]) => item),
      ),
    );
    return (await Promise.all(applied)).flat();
  }

  /** In place of a kubelet. */
  function start({ metadata: { namespace, name } }) {
    addresses += 1;
    const podIP = `10.1.${addresses >> 8}.${addresses & 255}`;
    const status = {
      phase: "Running",
      podIP,
      podIPs: [{ ip: podIP }],
      conditions: [{ type: "Ready", status: "True" }],
    };
    const path = `/api/v1/namespaces/${namespace}/pods/${name}/status`;
    return plane.request("PATCH", path, { status }, "application/merge-patch+json");
  }

  async function read() {
    const lists = Object.entries(LISTS).map(async ([key, path]) => {
      const { items } = (await plane.request("GET", path)).body;
      return [key, items];
    });
    return Object.fromEntries(await Promise.all(lists));
  }

  /** What each namespace holds once the controllers have done their work, and nothing has moved for a while. */
  async function settled(changes) {
    let state = byNamespace(await read());
    let versions = "";
    let since = 0;
    async function isSettled() {
      const all = await read();
      const pending = all.pods.filter((pod) => !pod.status.podIP);
      await pLimit(8).map(pending, start);
      const now = Object.values(all)
        .flatMap((items) => items.map(({ metadata }) => metadata.resourceVersion))
        .join();
      if (now !== versions) since = Date.now();
      versions = now;
      state = byNamespace(all);
      return Date.now() - since > QUIET_MS && changes.every((change) => hasConverged(state(change.namespace), change));
    }
    await waitFor("the controllers", isSettled, PATIENCE_S);
    return state;
  }

  test(`${CHANGES} generated changes of seed ${SEED}`, { timeout: 4 * PATIENCE_S * 1000 }, async () => {
    plane.startControllers(CONTROLLERS);
    const pick = chooser(SEED);
    const changes = Array.from({ length: CHANGES }, (_, index) => generateChange(pick, index));
    const stage = (name: string) => changes.flatMap(({ stages }) => stages[name]);
    const namespaces = changes.map(({ namespace }) => ({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: namespace },
    }));
    await apply(namespaces);
    await apply(stage("first"));
    await settled(changes);
    const first = new Set(stage("first").map((object) => JSON.stringify(object)));
    await apply(stage("before").filter((object) => !first.has(JSON.stringify(object))));
    const before = await settled(changes);

    const report = await diff({
      objects: stage("after"),
      kubeconfig: plane.kubeconfig,
      prune: true,
      selector: "deployed-by=test",
    });
    expect(report.uncheckedConsequences).toEqual([]);
    const applied = groupBy(await apply(stage("after")), ({ metadata }) => metadata.namespace);
    for (const { namespace, after } of changes.filter((change) => change.after.isDeleted)) {
      const path = `/apis/apps/v1/namespaces/${namespace}/${after.kind.toLowerCase()}s/web`;
      expect((await plane.request("DELETE", path)).status).toBe(200);
    }
    const after = await settled(changes);

    const outcomes = changes.map((change) => {
      const { namespace } = change;
      const written = applied.get(namespace).find(({ kind }) => kind === change.after.kind);
      const seen = observe(change, before(namespace), written, after(namespace));
      const rules = report.consequences.filter((one) => one.namespace === namespace).map(({ rule }) => rule);
      return { change, seen: RULES.filter((rule) => seen[rule]), said: RULES.filter((rule) => rules.includes(rule)) };
    });
    const counts = RULES.map((rule) => [rule, outcomes.filter(({ seen }) => seen.includes(rule)).length]);
    const wrong = outcomes.filter(({ seen, said }) => seen.join() !== said.join());
    console.info(
      `${CHANGES} changes, ${wrong.length} wrong. Seen: ${counts.map((count) => count.join(" ")).join(", ")}`,
    );
    expect(
      wrong.map(({ change: { stages: _, ...change }, seen, said }) => JSON.stringify({ seen, said, ...change })),
    ).toEqual([]);
    expect(counts.filter(([, count]) => count === 0 || count === CHANGES)).toEqual([]);
  });
});

function byNamespace(all) {
  const group = (items) => groupBy(items, ({ metadata }) => metadata.namespace);
  const workloads = group([...all.deployments, ...all.statefulSets]);
  const pods = group(all.pods.filter(({ metadata }) => metadata.ownerReferences));
  const slices = group(all.slices);
  const budgets = group(all.budgets);
  return (namespace: string) => ({
    workload: workloads.get(namespace)?.[0],
    pods: pods.get(namespace) ?? [],
    slices: slices.get(namespace) ?? [],
    budget: budgets.get(namespace)?.[0],
  });
}

function hasConverged({ workload, pods, slices, budget }, { before }) {
  const isObserved = (object) => !object || object.status.observedGeneration === object.metadata.generation;
  if (slices.length === 0 || !isObserved(workload) || !isObserved(budget)) return false;
  if (!workload) return pods.length === 0;
  const { replicas } = workload.spec;
  return (
    pods.length === replicas && workload.status.readyReplicas === replicas && (!before.isAutoscaled || replicas === 4)
  );
}

/** What the controllers did. `written` is the workload as the apply stored it. */
function observe(change, before, written, after) {
  const old = new Set(before.pods.map(({ metadata }) => metadata.uid));
  const survivors = after.pods.filter(({ metadata }) => old.has(metadata.uid)).length;
  const count = written?.spec.replicas;
  const isRescaled = written !== undefined && count !== old.size;
  const isUndone = isRescaled && after.workload.spec.replicas === old.size;
  const serves = ({ slices }) => slices.some(({ ports, endpoints }) => ports?.length > 0 && endpoints?.length > 0);
  const blocks = ({ budget, pods }) => pods.length > 0 && budget?.status.disruptionsAllowed === 0;
  return {
    restart: written !== undefined && survivors < Math.min(old.size, count),
    "scale-reset": isUndone || (isRescaled && change.after.replicas === undefined),
    "no-endpoints": serves(before) && !serves(after),
    "drain-blocked": blocks(after) && !blocks(before),
  };
}
