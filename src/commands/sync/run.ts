import type { Findings } from "../../diff/report.js";
import { isFoundation } from "../../diff/select.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { CRD_KIND, describeRef, groupOf, sameKind } from "../../object/identity.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { Commands } from "../../status/rule.js";
import { askOwner, byOwner } from "./ask-owner.js";
import { guardOwnedData } from "./guard-data.js";
import { guardPrunes, plannedDeletions, whyPrunesAreStale } from "./guard-prunes.js";
import { isPlanned, type Job, leave, type StepResult } from "./job.js";
import { carryOut } from "./write.js";

export interface Run {
  readonly jobs: readonly Job[];
  readonly inputs: readonly Findings[];
  readonly cluster: ClusterSource;
  readonly commands: Commands;
  readonly backupDir?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onStep?: ((step: SyncStep) => void) | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
}

/** Takes the planned steps: first the applies, then the deletions, and last what is asked of owners. */
export async function takeSteps(run: Run): Promise<void> {
  const own = run.jobs.filter(({ keeper }) => !keeper);
  const applies = own.filter(({ step }) => step.action !== "delete");
  const mayGoOn = await writeAll(applies, run);
  if (!mayGoOn) return;
  await checkDeletionsAgain(run);
  await writeAll(plannedDeletions(own), run);
  await askOwners(run);
}

/** False when the run must end here. */
async function writeAll(jobs: readonly Job[], run: Run): Promise<boolean> {
  const { cluster, backupDir } = run;
  const freshCrds = new Set<string>();
  for (const job of jobs) {
    const { step, resource } = job;
    if (run.signal?.aborted) return false;
    // What replaces an object must be there before that one goes.
    if (step.action === "delete" && hasFailed(run)) return false;
    if (step.action === "recreate") await reportingLeft(run, () => guardOwnedData([job], cluster, run.commands));
    if (!isPlanned(job)) continue;
    run.onProgress?.(`Writing ${describeRef(step)}`);
    const crdIsFresh = freshCrds.has(`${resource.plural}.${groupOf(resource.apiVersion)}`);
    finish(job, await carryOut(job, { cluster, crdIsFresh, backupDir }), run);
    if (job.step.outcome === "failed" && isFoundation(step)) return false;
    if (sameKind(step, CRD_KIND)) freshCrds.add(step.name);
  }
  return !run.signal?.aborted;
}

/** A deletion rests on other objects, whose changes its own resourceVersion does not show. */
async function checkDeletionsAgain(run: Run): Promise<void> {
  const { jobs, inputs, cluster, commands } = run;
  if (plannedDeletions(jobs).length === 0 || hasFailed(run)) return;
  await reportingLeft(run, async () => {
    guardPrunes(jobs);
    await guardOwnedData(jobs, cluster, commands);
    const reason = await whyPrunesAreStale(inputs, jobs, cluster);
    if (reason) for (const job of plannedDeletions(jobs)) leave(job, { reason });
  });
}

async function askOwners(run: Run): Promise<void> {
  for (const { keeper, jobs } of byOwner(run.jobs)) {
    if (run.signal?.aborted) return;
    await reportingLeft(run, () => guardPrunes(run.jobs));
    const wouldDelete = plannedDeletions(jobs).length > 0;
    if (!jobs.some(isPlanned) || (wouldDelete && hasFailed(run))) continue;
    const result = await askOwner(keeper, jobs, run.cluster);
    for (const job of jobs.filter(isPlanned)) finish(job, result, run);
  }
}

/** Runs a guard, and tells of each step that the plan showed and the guard has now left. */
async function reportingLeft({ jobs, onStep }: Run, guard: () => unknown): Promise<void> {
  const planned = jobs.filter(isPlanned);
  await guard();
  for (const job of planned) if (!isPlanned(job)) onStep?.(job.step);
}

function hasFailed({ jobs }: Run): boolean {
  return jobs.some(({ step }) => step.outcome === "failed");
}

function finish(job: Job, result: StepResult, { onStep }: Run): void {
  job.step = { ...job.step, ...result };
  onStep?.(job.step);
}
