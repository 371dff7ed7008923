import { deepStrictEqual, ok } from "node:assert";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { refOf } from "../src/object/identity.js";
import type { DiffReport } from "../src/report/diff-report.js";
import { type ControlPlane, startControlPlane } from "../test/support/control-plane.js";
import type { ConsequenceCost } from "./consequence-cost.js";
import { deploy, writeManifests } from "./deploy.js";
import { benchSnapshots } from "./diff-snapshot.js";
import { atDistance } from "./latency.js";
import { describeRuns, inTurns, medianSeconds, peakOf, type Run, timeKubedelta, timeProcess } from "./measure.js";

interface Size {
  readonly applications: number;
  /** kubectl takes minutes for a run of the larger size. */
  readonly kubectlRounds: number;
  readonly target: { readonly speedUp: number; readonly overFloor?: number; readonly megabytes: number };
}

const CONSEQUENCES_SHARE = 0.15;
const LATENCY = { roundTripMs: 30, kubectlRounds: 3, speedUp: 18 };
const SMALL: Size = { applications: 250, kubectlRounds: 5, target: { speedUp: 8, megabytes: 300 } };
const LARGE: Size = { applications: 2500, kubectlRounds: 1, target: { speedUp: 8, overFloor: 1.3, megabytes: 600 } };

/** `kubedelta diff` beside `kubectl diff --server-side` and the floor, with 5% of the objects changed. */
export async function benchDiff(): Promise<boolean> {
  const plane = await startControlPlane();
  try {
    const folder = join(plane.folder, "manifests");
    await deploy(plane, SMALL.applications);
    const small = await benchSize(plane, folder, SMALL);
    const distant = await benchLatency(plane, folder);
    await deploy(plane, LARGE.applications, SMALL.applications);
    const large = await benchSize(plane, folder, LARGE);
    return (await benchSnapshots(plane, folder)) && small && distant && large;
  } finally {
    await plane.stop();
  }
}

async function benchSize(plane: ControlPlane, folder: string, size: Size): Promise<boolean> {
  const { applications, kubectlRounds, target } = size;
  const edited = writeManifests(folder, applications, (index) => (index % 5 === 0 ? index % 4 : undefined))
    .map((object) => nameOf(refOf(object)))
    .sort();
  const common = ["diff", "--server-side", `--kubeconfig=${plane.kubeconfig}`, "-f", folder];
  const kubectlArgs = [...common, "--concurrency=8", `--cache-dir=${join(plane.folder, "cache")}`];
  const kubectl = async (): Promise<Run> => {
    const run = await timeProcess(plane.binaries.kubectl, kubectlArgs, 1);
    deepStrictEqual(changedInKubectlDiff(run.stdout), edited, "kubectl does not report exactly the edited objects");
    return run;
  };
  const floorArgs = [bundle("floor", plane.folder), folder, plane.url, plane.caFile, plane.tokens.admin ?? ""];
  const floor = (): Promise<Run> => timeProcess(process.execPath, floorArgs, 0);

  // These runs are not timed. They also warm the server, and kubectl's cache of discovery and OpenAPI.
  const report: DiffReport = JSON.parse((await timeKubedelta([...common, "-o", "json"], 1)).stdout);
  deepStrictEqual(changedInReport(report), edited, "kubedelta does not report exactly the edited objects");
  const flagged = new Set((await floor()).stdout.split("\n"));
  ok(
    edited.every((name) => flagged.has(name)),
    "the floor misses an edited object",
  );
  if (kubectlRounds > 1) await kubectl();

  const [ours = [], floors = [], theirs = []] = await inTurns([
    () => timeKubedelta(common, 1),
    floor,
    (round) => (round < kubectlRounds ? kubectl() : undefined),
  ]);
  const cost = await costOfConsequences(plane, folder);
  const speedUp = medianSeconds(theirs) / medianSeconds(ours);
  const overFloor = medianSeconds(ours) / medianSeconds(floors);
  console.log(`diff: ${report.resources.length} objects on Kubernetes ${report.against.serverVersion}; both tools find the same ${edited.length} changed
  kubectl diff     ${describeRuns(theirs)}
  the floor        ${describeRuns(floors)}
  kubedelta diff   ${describeRuns(ours)}
  speed-up         ${speedUp.toFixed(1)} times (target: at least ${target.speedUp}); the floor's is ${(speedUp * overFloor).toFixed(1)}
  over the floor   ${overFloor.toFixed(2)} times${target.overFloor ? ` (target: at most ${target.overFloor})` : ""}
  consequences     add ${(cost.share * 100).toFixed(1)}% (target: under ${CONSEQUENCES_SHARE * 100}), with ${cost.requests} requests, and find ${cost.found}
  peak memory      ${peakOf(ours).toFixed(0)} MB (target: under ${target.megabytes})`);
  const isFast = speedUp >= target.speedUp && overFloor <= (target.overFloor ?? overFloor);
  return isFast && peakOf(ours) < target.megabytes && cost.share < CONSEQUENCES_SHARE;
}

/** The same comparison, of what is in `folder`, as from another data centre. */
async function benchLatency(plane: ControlPlane, folder: string): Promise<boolean> {
  const { roundTripMs, kubectlRounds } = LATENCY;
  const server = await atDistance(plane, roundTripMs);
  try {
    const common = ["diff", "--server-side", `--kubeconfig=${server.kubeconfig}`, "-f", folder];
    const kubectlArgs = [...common, "--concurrency=8", `--cache-dir=${join(plane.folder, "cache")}`];
    const kubectl = (): Promise<Run> => timeProcess(plane.binaries.kubectl, kubectlArgs, 1);
    // kubectl keeps a cache for each address, which this run warms.
    const { stdout } = await kubectl();
    const report: DiffReport = JSON.parse((await timeKubedelta([...common, "-o", "json"], 1)).stdout);
    deepStrictEqual(changedInReport(report), changedInKubectlDiff(stdout), "the tools disagree");
    const [ours = [], theirs = []] = await inTurns([
      () => timeKubedelta(common, 1),
      (round) => (round < kubectlRounds ? kubectl() : undefined),
    ]);
    const speedUp = medianSeconds(theirs) / medianSeconds(ours);
    console.log(`diff: the same, with a round trip of ${roundTripMs} ms
  kubectl diff     ${describeRuns(theirs)}
  kubedelta diff   ${describeRuns(ours)}
  speed-up         ${speedUp.toFixed(1)} times (target: at least ${LATENCY.speedUp})`);
    return speedUp >= LATENCY.speedUp;
  } finally {
    server.close();
  }
}

/** The median of five fresh processes. */
async function costOfConsequences(plane: ControlPlane, folder: string): Promise<ConsequenceCost> {
  const args = [bundle("consequence-cost", plane.folder), folder, plane.kubeconfig];
  const [runs = []] = await inTurns([() => timeProcess(process.execPath, args, 0)]);
  const costs = runs.map(({ stdout }): ConsequenceCost => JSON.parse(stdout));
  const median = costs.sort((a, b) => a.share - b.share)[costs.length >> 1];
  ok(median && median.found > 0, "the edited images restart nothing");
  return median;
}

/** Bundled as kubedelta is, so that neither pays for loading TypeScript. */
function bundle(name: string, folder: string): string {
  const outfile = join(folder, `${name}.mjs`);
  const entryPoints = [fileURLToPath(new URL(`./${name}.ts`, import.meta.url))];
  const banner = { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' };
  buildSync({ entryPoints, outfile, banner, bundle: true, minify: true, format: "esm", platform: "node" });
  return outfile;
}

function nameOf({ kind, namespace, name }: { kind: string; namespace?: string | undefined; name: string }): string {
  return `${kind}.${namespace}.${name}`;
}

function changedInReport({ resources }: DiffReport): string[] {
  return resources
    .filter(({ action }) => action !== "unchanged")
    .map(nameOf)
    .sort();
}

/** kubectl compares files named GROUP.VERSION.KIND.NAMESPACE.NAME. */
function changedInKubectlDiff(output: string): string[] {
  return [...output.matchAll(/^diff .*\bv1\.(\S+)$/gm)].map(([, name = ""]) => name).sort();
}
