import { deepStrictEqual, ok } from "node:assert";
import { once } from "node:events";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withValue } from "../src/object/json.js";
import { mountCertificate } from "../test/serve/certificate.js";
import { launchServe, put, type Running } from "../test/serve/running.js";
import type { ControlPlane } from "../test/support/control-plane.js";
import { widgetCrd } from "../test/support/widgets.js";
import { application } from "./workload.js";

type Probe = () => Promise<void>;

const TARGET_MS = 250;
const BETWEEN_PROBES_MS = 20;
const PATIENCE_SECONDS = 600;
const ROUTES = ["/", "/api/v1/review", "/api/v1/diff", "/api/v1/status"];
const COLUMNS = ["/healthz", "review", "idle /healthz", "idle review", "/metrics"];
const FLAGS = ["--listen=0", "--webhook-listen=0", "--webhook-cert=tls/tls.crt", "--webhook-key=tls/tls.key"];
const REVIEW = JSON.stringify({
  apiVersion: "admission.k8s.io/v1",
  kind: "AdmissionReview",
  request: {
    uid: "1",
    operation: "UPDATE",
    oldObject: widgetCrd({ size: { type: "integer" } }),
    object: widgetCrd({ name: { type: "string" } }),
  },
});

/**
 * How long `/healthz` and a review wait while `serve --health` does its longest work, on the deployed applications and
 * their manifests in `shop`. `/metrics` comes from the thread that computes, so it shows how long that was busy.
 * A second process that watches nothing is asked the same, and shows how much of a wait is the machine's.
 */
export async function benchWaits(plane: ControlPlane, applications: number): Promise<boolean> {
  const folder = join(plane.folder, "waits");
  writeChanged(join(folder, "changed"), applications);
  symlinkSync(join(plane.folder, "shop"), join(folder, "current"));
  put(folder, "kubedelta.yaml", { version: 1, sources: [{ name: "shop", files: "current" }] });
  const ca = mountCertificate(join(folder, "tls"), "first");
  const idle = await launchServe(folder, [...FLAGS, "--webhook-only"], {});
  const serve = await launchServe(folder, [...FLAGS, `--kubeconfig=${plane.kubeconfig}`, "--health", "--poll=1s"], {});
  try {
    const probes = [...(await probesOf(serve, ca)), ...(await probesOf(idle, ca)), routeProbe(serve, "/metrics")];
    const longest: number[] = [];
    console.log(`serve --health: the longest wait in ms (target: under ${TARGET_MS} in the first two columns)`);
    console.log(row("", [...COLUMNS, "MB after it"]));
    for (const [name, work] of phasesOf(plane, serve, folder, applications * 4)) {
      const waits = await longestWaits(probes, work);
      const megabytes = ((await serve.metric("process_resident_memory_bytes")) ?? Number.NaN) / 1e6;
      console.log(row(name, [...waits, megabytes].map(Math.round)));
      longest.push(...waits.slice(0, 2));
    }
    return Math.max(...longest) < TARGET_MS;
  } finally {
    await Promise.all([serve.stop(), idle.stop()]);
  }
}

function row(name: string, cells: readonly (string | number)[]): string {
  return `  ${name.padEnd(24)}${cells.map((cell) => String(cell).padStart(15)).join("")}`;
}

async function probesOf(serve: Running, ca: Buffer): Promise<Probe[]> {
  const { port } = await serve.logged("the webhook is listening");
  const review = reviewProbe(port, ca);
  // A judge loads its code at its first review, whatever else goes on.
  await review();
  return [routeProbe(serve, "/healthz"), review];
}

function phasesOf(plane: ControlPlane, serve: Running, folder: string, objects: number) {
  const untilMetric = (series: string, value: number): Promise<void> =>
    serve.until(series, async () => (await serve.metric(series)) === value, PATIENCE_SECONDS);

  async function changeEverything(): Promise<void> {
    symlinkSync("changed", join(folder, "next"));
    renameSync(join(folder, "next"), join(folder, "current"));
    await untilMetric('kubedelta_diff_objects{source="shop",action="update"}', objects);
    ok(await serve.metric('kubedelta_consequences{rule="restart",severity="info"}'), "no consequence was judged");
  }

  async function readReports(): Promise<void> {
    for (const route of ROUTES) deepStrictEqual((await serve.get(route)).status, 200);
  }

  async function relist(): Promise<void> {
    await plane.killApiServer();
    await untilMetric("kubedelta_cluster_stale", 1);
    await plane.restartApiServer();
    await untilMetric("kubedelta_cluster_stale", 0);
    // What the new lists set off.
    await sleep(10_000);
  }

  return new Map<string, () => Promise<unknown>>([
    ["the first reports", () => serve.logged("ready", PATIENCE_SECONDS)],
    ["every object changes", changeEverything],
    ["the page and the JSON", readReports],
    ["every kind is relisted", relist],
  ]);
}

/** Each object gains a label, and each Deployment has a new image. */
function writeChanged(folder: string, applications: number): void {
  mkdirSync(folder, { recursive: true });
  for (let index = 0; index < applications; index++) {
    const items = application(index, 0).map((object) => withValue(object, ["metadata", "labels", "release"], "next"));
    put(folder, `app-${index}.json`, { apiVersion: "v1", kind: "List", items });
  }
}

async function longestWaits(probes: readonly Probe[], work: () => Promise<unknown>): Promise<number[]> {
  let isWorking = true;
  async function longestWait(probe: Probe): Promise<number> {
    let longest = 0;
    while (isWorking) {
      const began = performance.now();
      await probe();
      longest = Math.max(longest, performance.now() - began);
      await sleep(BETWEEN_PROBES_MS);
    }
    return longest;
  }
  const worked = work().finally(() => {
    isWorking = false;
  });
  const [waits] = await Promise.all([Promise.all(probes.map(longestWait)), worked]);
  return waits;
}

function routeProbe(serve: Running, path: string): Probe {
  return async () => deepStrictEqual((await serve.get(path)).status, 200);
}

/** A breaking update, which needs a judge, over a new connection. */
function reviewProbe(port: number, ca: Buffer): Probe {
  return async () => {
    const sent = request({ host: "127.0.0.1", port, method: "POST", path: "/validate", ca, agent: false });
    const [reply] = await once(sent.end(REVIEW), "response");
    const answer = Buffer.concat(await reply.toArray()).toString();
    ok(answer.includes("kubedelta: breaking"), answer);
  };
}
