import type { Comparison } from "../../diff/comparison.js";
import type { Leaver } from "../../diff/deletions.js";
import type { Findings } from "../../diff/report.js";
import { isFoundation } from "../../diff/select.js";
import { uniqueBy } from "../../object/collections.js";
import { bareRef, describeRef, type ObjectRef, objectKey } from "../../object/identity.js";
import { deployToolNamed, mayDeploy } from "../../object/managers.js";
import type { ResourceDiff } from "../../report/diff-report.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { SourceOptions } from "../diff/diff.js";
import { isPlanned, type Job, leave } from "./job.js";
import { type Keeper, keeperInFlags, keeperOf } from "./keeper.js";
import { sparingIgnored } from "./spare-ignored.js";
import { type Permissions, whyLeft } from "./why-left.js";

/** The jobs for one input, and the reasons for which nothing may be written. */
export function planJobs(
  findings: Findings,
  options: SourceOptions,
  permissions: Permissions,
): { jobs: Job[]; blockers: string[] } {
  const wanted = permissions.only && new Set(permissions.only.map(objectKey));
  const isWanted = (ref: ObjectRef): boolean => wanted?.has(objectKey(ref)) ?? true;
  const keepers = new Map(
    [...findings.entries.keys()].map((subject) => [
      subject,
      subject.live.state === "found" ? keeperOf(subject.live.value, subject.manifest.object) : undefined,
    ]),
  );
  const known = uniqueBy(
    [...keepers.values()].flatMap((keeper) => keeper ?? []),
    ({ tool, name }) => `${tool} ${name}`,
  );
  const strict = options.validate !== false;
  const jobs: Job[] = [];
  const blockers = findings.problems.length > 0 ? ["Part of the input could not be read."] : [];

  for (const [subject, { resource: entry, comparison }] of findings.entries) {
    const { action } = entry;
    if (!isWanted(subject.ref) || action === "unchanged" || action === "delete") continue;
    if (action === "rejected" || action === "unchecked" || !comparison) {
      blockers.push(`${describeRef(entry)} is ${action}.`);
      continue;
    }
    const live = subject.live.state === "found" ? subject.live.value : undefined;
    // A new object belongs to whoever keeps the rest of the input.
    const inherited =
      live || comparison.tool === "kubectl"
        ? undefined
        : known.length === 1
          ? known[0]
          : { tool: comparison.tool, name: undefined };
    const keeper = mostTelling(keepers.get(subject), keeperInFlags(options) ?? inherited);
    const spared = keeper ? comparison : sparingIgnored(comparison, entry);
    const job = {
      step: stepOf(subject.ref, action),
      resource: comparison.type,
      live,
      keeper,
      comparison: spared ?? comparison,
      strict,
    };
    const excuse = spared
      ? whyLeft(job, options, permissions)
      : { reason: "the apply would also change a field that a rule ignores" };
    if (excuse) leave(job, excuse);
    jobs.push(job);
    const rivals = isPlanned(job) && !keeper && !permissions.forceConflicts ? rivalsOf(comparison, entry) : [];
    if (rivals.length > 0) blockers.push(describeRivalry(entry, rivals));
  }
  for (const leaver of findings.leavers.filter(({ ref }) => isWanted(ref))) {
    if (leaver.fate === "unchecked") blockers.push(`${describeRef(leaver.ref)} is unchecked.`);
    if (leaver.fate === "deleted") jobs.push(deletionJob(leaver, options, permissions));
  }
  return { jobs, blockers };
}

/** Namespaces and CRDs first, and deletions last. */
export function inOrder(jobs: readonly Job[]): Job[] {
  const rank = ({ step }: Job): number => (step.action === "delete" ? 2 : isFoundation(step) ? 0 : 1);
  return jobs.toSorted((a, b) => rank(a) - rank(b));
}

function mostTelling(own: Keeper | undefined, stated: Keeper | undefined): Keeper | undefined {
  return own && (own.name !== undefined || own.tool !== stated?.tool) ? own : stated;
}

function stepOf(ref: ObjectRef, action: SyncStep["action"]): SyncStep {
  return { ...bareRef(ref), action, outcome: "planned" };
}

function deletionJob(
  { ref, live, resource }: Leaver & { fate: "deleted" },
  options: SourceOptions,
  permissions: Permissions,
): Job {
  const keeper = mostTelling(keeperOf(live, live), keeperInFlags(options));
  const job = { step: stepOf(ref, "delete"), resource, live, keeper, strict: true };
  const excuse = whyLeft(job, options, permissions);
  if (excuse) leave(job, excuse);
  return job;
}

/** Client-side apply overwrites others' fields without a conflict, so drift counts too. */
function rivalsOf({ prediction }: Comparison, { action, changes, notes }: ResourceDiff): string[] {
  if (action !== "update") return [];
  const conflicts = notes.some(({ kind }) => kind === "conflict")
    ? prediction.conflicts.map(({ owner }) => owner.manager)
    : [];
  return [...new Set([...conflicts, ...changes.flatMap(({ drift }) => drift?.manager ?? [])])];
}

function describeRivalry(entry: ResourceDiff, rivals: readonly string[]): string {
  const fact = `${describeRef(entry)} has fields that ${rivals.join(" and ")} set, which only --force-conflicts takes back.`;
  const deployer = rivals.find((manager) => mayDeploy(manager) && !deployToolNamed(manager));
  return deployer ? `${fact} If ${deployer} is how this input is applied, give --field-manager ${deployer}.` : fact;
}
