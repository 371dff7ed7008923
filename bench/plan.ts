import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { findTool, installTools } from "../test/support/binaries.js";
import { describeRuns, inTurns, medianSeconds, peakOf, type Run, timeKubedelta, timeProcess } from "./measure.js";
import { chartValues, git, makeRepository, OBJECTS_PER_APPLICATION, put } from "./plan-repository.js";

const APPLICATIONS = 100;
const ROUNDS = 3;
const TARGETS = { oneTag: 5, everything: 0.7, warm: 0.5, megabytes: 500 };

/** Times `plan` beside a shell loop that runs `helm template` for each Application at both revisions. */
export async function benchPlan(): Promise<boolean> {
  installTools();
  process.env.PATH = [findTool("helm4"), process.env.PATH].join(delimiter);
  const home = mkdtempSync(join(tmpdir(), "kubedelta-bench-"));
  try {
    return [await compareWithLoop(home), await measureMemory(home)].every(Boolean);
  } finally {
    rmSync(home, { recursive: true });
  }
}

async function compareWithLoop(home: string): Promise<boolean> {
  const folder = repositoryIn(home, APPLICATIONS);
  const cold = (updates: number) => (): Promise<Run> => timePlan(folder, mkdtempSync(join(home, "cache-")), updates);
  const warmCache = mkdtempSync(join(home, "cache-"));
  put(folder, "values/app-0.yaml", { tag: "v2" });
  await timePlan(folder, warmCache, 2);
  const [loop = [], oneTag = [], reached = [], warm = []] = await inTurns(
    [() => timeLoop(folder, APPLICATIONS), cold(2), () => timeLoop(folder, 1), () => timePlan(folder, warmCache, 2)],
    ROUNDS,
  );
  git(folder, "checkout", "--", ".");
  put(folder, "chart/values.yaml", chartValues("store"));
  const [loopAgain = [], everything = []] = await inTurns(
    [() => timeLoop(folder, APPLICATIONS), cold(APPLICATIONS * OBJECTS_PER_APPLICATION)],
    ROUNDS,
  );
  return [
    report("one image tag, cold", oneTag, loop, TARGETS.oneTag),
    report("everything, cold", everything, loopAgain, TARGETS.everything),
    report("one image tag, warm, beside its chart alone", warm, reached, TARGETS.warm),
  ].every(Boolean);
}

async function measureMemory(home: string): Promise<boolean> {
  const applications = 10 * APPLICATIONS;
  const objects = applications * OBJECTS_PER_APPLICATION;
  const folder = repositoryIn(home, applications);
  put(folder, "chart/values.yaml", chartValues("store"));
  const run = await timePlan(folder, mkdtempSync(join(home, "cache-")), objects);
  console.log(`plan, ${objects} objects that all change: ${run.seconds.toFixed(1)} s, ${peakOf([run]).toFixed(0)} MB`);
  return peakOf([run]) < TARGETS.megabytes;
}

function repositoryIn(home: string, applications: number): string {
  const folder = join(home, `repository-${applications}`);
  mkdirSync(folder);
  makeRepository(folder, applications);
  git(folder, "worktree", "add", "--detach", `${folder}-base`, "main");
  return folder;
}

async function timePlan(folder: string, cache: string, updates: number): Promise<Run> {
  process.env.XDG_CACHE_HOME = cache;
  const run = await timeKubedelta(["plan", "--base=main", "--offline", "-o", "json"], 1, folder);
  const found = JSON.parse(run.stdout).summary.update;
  if (found !== updates) throw new Error(`plan found ${found} updates, not ${updates}`);
  return run;
}

/** The base is checked out already, and nothing is compared, which favours the loop. */
function timeLoop(folder: string, applications: number): Promise<Run> {
  const render = 'helm template "app-$i" "$tree/chart" -n "app-$i" -f "$tree/values/app-$i.yaml"';
  const script = `for tree in "$0" "$0-base"; do for ((i = 0; i < $1; i++)); do ${render}; done; done >/dev/null`;
  return timeProcess("bash", ["-ec", script, folder, String(applications)], 0);
}

function report(title: string, ours: readonly Run[], theirs: readonly Run[], target: number): boolean {
  const ratio = medianSeconds(theirs) / medianSeconds(ours);
  console.log(`plan, ${title}: ${describeRuns(ours)}; the loop: ${describeRuns(theirs)}`);
  console.log(`  ${ratio.toFixed(2)} times as fast (target ${target})`);
  return ratio >= target;
}
