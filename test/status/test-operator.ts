import { setTimeout as sleep } from "node:timers/promises";
import type { ControlPlane } from "../support/control-plane.js";
import { GROUP } from "./builders.js";

export const MERGE = "application/merge-patch+json";
export const APPLY = "application/apply-patch+yaml";
export const OPERATOR_PATH = "/apis/apps/v1/namespaces/operators/deployments/collector-operator";

export function deploymentOf(name: string, replicas: number, pod: object, metadata = {}) {
  const labels = { app: name };
  const spec = { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, ...metadata }, spec };
}

/**
 * Gives each Collector a Deployment and a status. Its version is the image tag of its own Deployment, and it passes
 * over a Collector whose status is from a later version, in silence. It also marks pods ready, as a kubelet would.
 */
export function startOperator({ request }: ControlPlane) {
  const ignored = new Set<string>();
  let running = true;

  async function reconcile({ apiVersion, kind, metadata: { name, namespace, uid }, spec, status }, version: string) {
    if (ignored.has(name) || status?.version?.localeCompare(version, "en", { numeric: true }) > 0) return;
    const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
    const pod = { containers: [{ name: "collector", image: spec.image ?? `collector:${version}` }] };
    const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${name}?fieldManager=manager&force=true`;
    const { body } = await request("PATCH", path, deploymentOf(name, spec.replicas, pod, { ownerReferences }), APPLY);
    const { replicas = 0, readyReplicas = 0 } = body.status;
    const next = { version, replicas, selector: `app=${name}`, summary: `${readyReplicas}/${replicas}` };
    const own = `/apis/${GROUP}/v1/namespaces/${namespace}/collectors/${name}/status?fieldManager=manager`;
    await request("PATCH", own, { status: next }, MERGE);
  }

  async function pass() {
    const version = (await request("GET", OPERATOR_PATH)).body.spec.template.spec.containers[0].image.split(":")[1];
    for (const collector of (await request("GET", `/apis/${GROUP}/v1/collectors`)).body.items)
      await reconcile(collector, version);
    const ready = { status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] } };
    for (const { metadata } of (await request("GET", "/api/v1/pods?fieldSelector=status.phase=Pending")).body.items)
      await request("PATCH", `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/status`, ready, MERGE);
  }

  let current = Promise.resolve();
  const loop = (async () => {
    for (; running; await sleep(200)) {
      current = pass();
      await current;
    }
  })();
  return {
    ignored,
    /** Resolves once no pass that began earlier can still write. */
    settled: () => current,
    stop() {
      running = false;
      return loop;
    },
  };
}
