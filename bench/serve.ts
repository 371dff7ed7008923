import { deepStrictEqual } from "node:assert";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { put, type Running, startServe } from "../test/serve/running.js";
import { type ControlPlane, startControlPlane } from "../test/support/control-plane.js";
import { apply, deploy, pathOf, writeManifests } from "./deploy.js";
import { benchWaits } from "./serve-waits.js";
import { application } from "./workload.js";

const APPLICATIONS = 2500;
const EDITS = 9;
/** Long enough that the few collections which V8 makes after a busy spell do not pass for a steady load. */
const IDLE_MS = 180_000;
/** Each round of the churn makes four writes. */
const ROUND_MS = 200;
const TARGET = { megabytes: 500, latencySeconds: 2, idlePercent: 2, growthPercent: 10 };

/** `kubedelta serve` on 10,000 objects, all of which are in a source. */
export async function benchServe(churnMs: number): Promise<boolean> {
  const plane = await startControlPlane();
  let serve: Running | undefined;
  try {
    await deploy(plane, APPLICATIONS);
    writeManifests(join(plane.folder, "shop"), APPLICATIONS);
    put(plane.folder, "kubedelta.yaml", { version: 1, sources: [{ name: "shop", files: "shop" }] });
    const began = performance.now();
    serve = await startServe(plane.folder, [`--kubeconfig=${plane.kubeconfig}`]);
    const startSeconds = (performance.now() - began) / 1000;
    await expectInStep(serve);
    const latencies = await timeEdits(plane, serve);
    const idlePercent = await idleLoad(serve);
    const { writes, heaps, busyPercent, residents } = await churn(plane, serve, churnMs);
    const megabytes = Math.max(peakBytes(serve), ...residents) / 1e6;
    await expectInStep(serve);

    // The lowest of many samples is close to what a full collection leaves.
    const third = Math.ceil(heaps.length / 3);
    const [early, late] = [Math.min(...heaps.slice(0, third)) / 1e6, Math.min(...heaps.slice(-third)) / 1e6];
    const growthPercent = (late / early - 1) * 100;
    const slowest = Math.max(...latencies);
    console.log(`serve: ${APPLICATIONS * 4} objects in a source, and ${await serve.metric('kubedelta_watches{state="current"}')} watches
  ready after      ${startSeconds.toFixed(1)} s
  one edit         ${latencies[EDITS >> 1]?.toFixed(2)} s, and at worst ${slowest.toFixed(2)} s (target: under ${TARGET.latencySeconds})
  idle             ${idlePercent.toFixed(1)}% of a core (target: under ${TARGET.idlePercent})
  churn            ${writes} writes in ${churnMs / 1000} s, at ${busyPercent.toFixed(0)}% of a core
  heap             ${early.toFixed(0)} MB in its first third, ${late.toFixed(0)} MB in its last (target: under ${TARGET.growthPercent}% more)
  peak memory      ${megabytes.toFixed(0)} MB (target: under ${TARGET.megabytes})`);
    await serve.stop();
    const answersInTime = await benchWaits(plane, APPLICATIONS);
    return (
      answersInTime &&
      slowest < TARGET.latencySeconds &&
      idlePercent < TARGET.idlePercent &&
      growthPercent < TARGET.growthPercent &&
      megabytes < TARGET.megabytes
    );
  } finally {
    await serve?.stop();
    await plane.stop();
  }
}

async function expectInStep(serve: Running): Promise<void> {
  const unchanged = () => serve.metric('kubedelta_diff_objects{source="shop",action="unchanged"}');
  await serve.until("every object to be unchanged", async () => (await unchanged()) === APPLICATIONS * 4);
  deepStrictEqual(await serve.metric("kubedelta_cluster_stale"), 0, "the watches are stale");
}

/** From sending the edit of a Deployment's image to the log's line on it, in seconds and in order. */
async function timeEdits(plane: ControlPlane, serve: Running): Promise<number[]> {
  const latencies: number[] = [];
  for (let index = 0; index < EDITS; index++) {
    const found = () => serve.logs("found").find(({ name }) => name === `app-${index}`);
    const sentAt = Date.now();
    await apply(plane, application(index, 0)[0] ?? {});
    await serve.until("the edit to be found", found);
    latencies.push((Date.parse(found().time) - sentAt) / 1000);
    await apply(plane, application(index)[0] ?? {});
    await expectInStep(serve);
  }
  return latencies.sort((a, b) => a - b);
}

async function loadDuring(serve: Running, work: () => Promise<unknown>): Promise<number> {
  const cpuSeconds = async (): Promise<number> => (await serve.metric("process_cpu_seconds_total")) ?? Number.NaN;
  const [before, began] = [await cpuSeconds(), performance.now()];
  await work();
  return (((await cpuSeconds()) - before) * 100_000) / (performance.now() - began);
}

async function idleLoad(serve: Running): Promise<number> {
  await sleep(10_000);
  return loadDuring(serve, () => sleep(IDLE_MS));
}

/** Each round edits an object of the source and reverts it, and creates and deletes one with a new name. */
async function churn(plane: ControlPlane, serve: Running, forMs: number) {
  const [heaps, residents]: [number[], number[]] = [[], []];
  let round = 0;
  const busyPercent = await loadDuring(serve, async () => {
    for (const began = performance.now(); performance.now() - began < forMs; round++) {
      const [index, position] = [round % APPLICATIONS, round % 4];
      const stray = { ...application(APPLICATIONS + round)[position] };
      await Promise.all([apply(plane, application(index, position)[position] ?? {}), apply(plane, stray)]);
      await sleep(Math.max(began + (round + 1) * ROUND_MS - performance.now(), 0));
      await Promise.all([apply(plane, application(index)[position] ?? {}), plane.request("DELETE", pathOf(stray))]);
      // As an open page does.
      if (round % 10 === 0) await serve.get("/api/v1/review");
      if (round % 5 > 0) continue;
      heaps.push((await serve.metric("nodejs_heap_size_used_bytes")) ?? Number.NaN);
      residents.push((await serve.metric("process_resident_memory_bytes")) ?? Number.NaN);
    }
  });
  return { writes: round * 4, heaps, residents, busyPercent };
}

/** Only Linux tells. Elsewhere the samples have to do. */
function peakBytes({ child }: Running): number {
  const file = `/proc/${child.pid}/status`;
  return existsSync(file) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(file, "utf8"))?.[1]) * 1024 : 0;
}
