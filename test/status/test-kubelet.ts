import { setTimeout as sleep } from "node:timers/promises";
import type { ControlPlane } from "../support/control-plane.js";
import { MERGE } from "./test-operator.js";

const now = () => new Date().toISOString().replace(/\.\d+/, "");
const waiting = (reason: string, message = "") => ({ state: { waiting: { reason, message } } });
const backingOff = (end: object) => ({
  ...waiting("CrashLoopBackOff", "back-off 5m0s restarting failed container"),
  restartCount: 7,
  lastState: { terminated: { startedAt: now(), finishedAt: now(), ...end } },
});

/** What a kubelet reports of a container, by the tag of its image. */
const FAULTS = {
  absent: () => waiting("ErrImagePull", 'failed to resolve reference "example.com/web:absent": not found'),
  crashes: () => backingOff({ exitCode: 1, reason: "Error" }),
  greedy: () => backingOff({ exitCode: 137, reason: "OOMKilled" }),
  unready: () => ({ state: { running: { startedAt: now() } } }),
  slow: () => waiting("ContainerCreating"),
};

function statusOf({ spec }, fault) {
  const ends = !fault && spec.restartPolicy !== "Always";
  const ready = !fault && !ends;
  const working = { state: ends ? { terminated: { exitCode: 0 } } : { running: { startedAt: now() } } };
  const [{ name, image }] = spec.containers;
  const hasRun = !fault?.state.waiting || fault.lastState;
  const phase = hasRun ? "Running" : "Pending";
  return {
    phase: ends ? "Succeeded" : phase,
    conditions: [{ type: "Ready", status: ready ? "True" : "False", lastTransitionTime: now() }],
    startTime: now(),
    containerStatuses: [{ name, image, imageID: "", ready, ...(fault ?? working) }],
  };
}

/** Registers a Node, and writes the status of its pods. In a namespace of `mended`, every image works. */
export async function startKubelet(plane: ControlPlane, node: string) {
  const mended = new Set<string>();
  const reported = new Map<string, string>();
  const capacity = { cpu: "100", memory: "100Gi", pods: "500" };
  const status = { capacity, allocatable: capacity, conditions: [{ type: "Ready", status: "True" }] };
  await plane.request("POST", "/api/v1/nodes", { metadata: { name: node }, status });
  await plane.request("PATCH", `/api/v1/nodes/${node}`, { spec: { taints: null } }, MERGE);

  async function faultOf({ metadata: { namespace }, spec }) {
    const [{ image, envFrom }] = spec.containers;
    const secret = envFrom?.[0].secretRef.name;
    if (secret && (await plane.request("GET", `/api/v1/namespaces/${namespace}/secrets/${secret}`)).status === 404)
      return waiting("CreateContainerConfigError", `secret "${secret}" not found`);
    return mended.has(namespace) ? undefined : FAULTS[image.split(":")[1]]?.();
  }

  async function report(pod) {
    const { namespace, name, uid, deletionTimestamp } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    if (deletionTimestamp) return plane.request("DELETE", `${path}?gracePeriodSeconds=0`);
    const fault = await faultOf(pod);
    const state = fault ? "faulty" : "working";
    if (reported.get(uid) === state) return;
    reported.set(uid, state);
    const status = statusOf(pod, fault);
    await plane.request("PATCH", `${path}/status`, { status }, "application/strategic-merge-patch+json");
  }

  let isRunning = true;
  async function run() {
    while (isRunning) {
      const { body } = await plane.request("GET", `/api/v1/pods?fieldSelector=spec.nodeName%3D${node}`);
      await Promise.all(body.items.map(report));
      await sleep(200);
    }
  }
  const running = run();
  async function stop() {
    isRunning = false;
    await running;
  }
  return { mended, stop };
}
