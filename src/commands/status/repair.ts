import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { failedWith } from "../../live/cluster/request-failure.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { kindKey } from "../../object/identity.js";
import { dig, type JsonObject, jsonEqual, withValue } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import type { LiveSource, ServedKinds } from "../../object/live-source.js";
import { parsePath } from "../../object/path.js";
import { endsOnResuming, type Repair, type StatusReport } from "../../report/status-report.js";
import { type Clock, overdue } from "../../status/diagnose.js";
import type { Examination } from "../../status/examine.js";
import { planRepair } from "../../status/plan-repair.js";
import { writeWhole } from "../../system/output-file.js";
import type { RepairOptions } from "./options.js";
import { reexamine } from "./reread.js";

interface RepairContext extends RepairOptions {
  readonly clock: Clock;
  readonly source: LiveSource;
  readonly served: ServedKinds;
  /** The user named one object. */
  readonly isNamed: boolean;
  /** Lists everything anew, which also finds a workload that has appeared since. */
  readonly examineAgain: () => Promise<readonly Examination[]>;
  readonly onProgress?: ((message: string) => void) | undefined;
}

interface Job {
  readonly examination: Examination;
  repair: Repair;
  /** The object as our write left it. */
  written?: JsonObject;
}

const DEFAULT_TIMEOUT_MS = 60_000;
const POLL_MS = 1000;
const FIELD_MANAGER = "kubedelta";

/** Plans, asks, saves the previous statuses, writes, and watches what the controllers do next. */
export async function repair(
  report: StatusReport,
  examinations: readonly Examination[],
  context: RepairContext,
): Promise<StatusReport> {
  const jobs: Job[] = [];
  const warnings = [...report.warnings];
  for (const examination of examinations) {
    const rules = overdue(examination, context.clock).map(({ rule }) => rule);
    const plan = rules.length > 0 ? planRepair(examination.subject, rules, context.isNamed) : undefined;
    if (typeof plan === "string") warnings.push(plan);
    else if (plan) jobs.push({ examination, repair: plan });
  }
  const current = () => ({ ...report, warnings, repairs: jobs.map((job) => job.repair) });
  if (jobs.length === 0) return current();
  const backupFile = context.backupFile ?? `kubedelta-status-${report.generatedAt.replace(/[-:.]/g, "")}.json`;
  requireNewFile(backupFile);
  if (!(await context.confirm(current()))) return current();

  // The answer may have taken long, and the right values come from other objects than the one that is written.
  const examinedAgain = await context.examineAgain();
  const latest = new Map(examinedAgain.map((examination) => [examination.subject.item.key, examination]));
  requireNewFile(backupFile);
  await saveBackup(current(), backupFile);
  for (const job of jobs) {
    const error = await whyOutdated(job, latest.get(job.examination.subject.item.key), context);
    if (error) job.repair = { ...job.repair, outcome: "failed", error };
    else await write(job, context);
  }
  const writtenJobs = jobs.filter(({ written }) => written);
  await watch(writtenJobs, context);
  return { ...current(), backupFile };
}

function requireNewFile(file: string): void {
  if (file === "-" || existsSync(file))
    throw new KubedeltaError(`--backup must name a new file, and ${file} is not one. Nothing was written`);
}

/** Plans the repair once more from what the cluster holds now. Only the same changes may be written. */
async function whyOutdated(
  job: Job,
  recent: Examination | undefined,
  context: RepairContext,
): Promise<string | undefined> {
  const { source, served, clock, isNamed } = context;
  const reexamined = await reexamine(recent ? [recent] : [], source, served);
  const now = recent && reexamined.get(recent);
  if (!now) return "it was deleted, or could not be read again, after the plan was made";
  const unread = newlyUnchecked(now, job.examination);
  if (unread) return `it was left alone, since ${unread.what} failed: ${unread.reason}`;
  const planned = overdue(job.examination, clock).map(({ rule }) => rule);
  const rules = now.suspicions.map(({ rule }) => rule).filter((rule) => planned.includes(rule));
  const plan = planRepair(now.subject, rules, isNamed);
  if (typeof plan === "object" && isDeepStrictEqual(plan.changes, job.repair.changes)) return undefined;
  return "the object, or what stands behind it, changed after it was read, so it was left alone. Run the command again";
}

function newlyUnchecked(now: Examination, before: Examination): Examination["unchecked"][number] | undefined {
  return now.unchecked.find(({ what }) => !before.unchecked.some((known) => known.what === what));
}

async function saveBackup({ repairs = [], against, generatedAt }: StatusReport, file: string): Promise<void> {
  const objects = repairs.map(({ apiVersion, kind, namespace, name, resourceVersion, previousStatus }) => ({
    apiVersion,
    kind,
    metadata: { namespace, name, resourceVersion },
    status: previousStatus,
  }));
  const backup = {
    format: "kubedelta-status-backup",
    version: 1,
    savedAt: generatedAt,
    context: against.name,
    objects,
  };
  await writeWhole(file, `${stringifyJson(backup, 2)}\n`);
}

async function write(job: Job, { source, served }: RepairContext): Promise<void> {
  const { repair } = job;
  const resource = served.resources.find((candidate) => kindKey(candidate) === kindKey(repair));
  const patch = repair.changes.reduce<JsonObject>(
    (all, { path, after = null }) => withValue(all, parsePath(path).map(String), after),
    { metadata: { resourceVersion: repair.resourceVersion } },
  );
  try {
    if (!resource) throw new Error("its kind is no longer served");
    const request = {
      method: "PATCH",
      subresource: "status",
      contentType: "application/merge-patch+json",
      query: { fieldManager: FIELD_MANAGER },
    } as const;
    job.written = await (source as ClusterSource).write(resource, repair, { ...request, body: patch });
    job.repair = { ...repair, outcome: "silent" };
  } catch (error) {
    const cause = failedWith(error, 409)
      ? "the object changed after it was read, so it was left alone. Run the command again"
      : messageOf(error);
    job.repair = { ...repair, outcome: "failed", error: cause };
  }
}

async function watch(
  jobs: readonly Job[],
  { source, served, timeoutMs = DEFAULT_TIMEOUT_MS, onProgress }: RepairContext,
): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  let open = jobs;
  while (open.length > 0 && Date.now() < deadline) {
    onProgress?.(`Waiting up to ${Math.ceil((deadline - Date.now()) / 1000)} s for the controller`);
    await sleep(Math.min(POLL_MS, Math.max(deadline - Date.now(), 0)));
    const examinations = open.map(({ examination }) => examination);
    const latest = await reexamine(examinations, source, served);
    for (const job of open) {
      const { error: _, ...repair } = job.repair;
      job.repair = { ...repair, ...outcomeOf(job, latest.get(job.examination)) };
    }
    open = open.filter((job) => job.repair.outcome !== "resumed");
  }
}

/** Our own write makes the numbers agree, so only a write by someone else shows that the controller is back. */
function outcomeOf({ examination, written }: Job, now: Examination | undefined): Pick<Repair, "outcome" | "error"> {
  if (!now) return { outcome: "failed", error: "the object was deleted after the write" };
  const unread = newlyUnchecked(now, examination);
  if (unread) return { outcome: "failed", error: `it was written, but ${unread.what} failed: ${unread.reason}` };
  const generations = ({ subject: { item, inventory } }: Examination) =>
    inventory.workloadsOf(item).map(({ object }) => dig(object, "metadata", "generation") ?? null);
  const acted =
    !jsonEqual(now.subject.item.object.status, written?.status) ||
    !jsonEqual(generations(now), generations(examination));
  if (!acted) return { outcome: "silent" };
  return { outcome: now.suspicions.some(endsOnResuming) ? "still-wrong" : "resumed" };
}
