import type { Comparison } from "../../diff/comparison.js";
import type { Removal } from "../../diff/deletions.js";
import type { Findings } from "../../diff/report.js";
import { isFoundation } from "../../diff/select.js";
import { uniqueBy } from "../../object/collections.js";
import { bareRef, describeRef, type ObjectRef, objectKey } from "../../object/identity.js";
import { deployToolNamed, mayDeploy } from "../../object/managers.js";
import type { ResourceDiff } from "../../report/diff-report.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { SourceOptions } from "../diff/diff.js";
import { type ManagedBy, managedByInFlags, managedByOf } from "./managed-by.js";
import { sparingIgnored } from "./spare-ignored.js";
import { isPlanned, leave, type SyncTask } from "./task.js";
import { type Permissions, whyLeft } from "./why-left.js";

/** The tasks for one input, and the reasons for which nothing may be written. */
export function planTasks(
  findings: Findings,
  options: SourceOptions,
  permissions: Permissions,
): { tasks: SyncTask[]; blockers: string[] } {
  const wanted = permissions.only && new Set(permissions.only.map(objectKey));
  const isWanted = (ref: ObjectRef): boolean => wanted?.has(objectKey(ref)) ?? true;
  const managedBySubject = new Map(
    [...findings.entries.keys()].map((subject) => [
      subject,
      subject.live.state === "found" ? managedByOf(subject.live.value, subject.manifest.object) : undefined,
    ]),
  );
  const known = uniqueBy(
    [...managedBySubject.values()].flatMap((managedBy) => managedBy ?? []),
    ({ tool, name }) => `${tool} ${name}`,
  );
  const strict = options.validate !== false;
  const tasks: SyncTask[] = [];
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
    const managedBy = mostTelling(managedBySubject.get(subject), managedByInFlags(options) ?? inherited);
    const spared = managedBy ? comparison : sparingIgnored(comparison, entry);
    const task = {
      step: stepOf(subject.ref, action),
      resource: comparison.type,
      live,
      managedBy,
      comparison: spared ?? comparison,
      strict,
    };
    const why = spared
      ? whyLeft(task, options, permissions)
      : { reason: "the apply would also change a field that a rule ignores" };
    if (why) leave(task, why);
    tasks.push(task);
    const rivals = isPlanned(task) && !managedBy && !permissions.forceConflicts ? rivalsOf(comparison, entry) : [];
    if (rivals.length > 0) blockers.push(describeRivalry(entry, rivals));
  }
  for (const removal of findings.removals.filter(({ ref }) => isWanted(ref))) {
    if (removal.fate === "unchecked") blockers.push(`${describeRef(removal.ref)} is unchecked.`);
    if (removal.fate === "deleted") tasks.push(deletionTask(removal, options, permissions));
  }
  return { tasks, blockers };
}

/** Namespaces and CRDs first, and deletions last. */
export function inOrder(tasks: readonly SyncTask[]): SyncTask[] {
  const rank = ({ step }: SyncTask): number => (step.action === "delete" ? 2 : isFoundation(step) ? 0 : 1);
  return tasks.toSorted((a, b) => rank(a) - rank(b));
}

function mostTelling(own: ManagedBy | undefined, stated: ManagedBy | undefined): ManagedBy | undefined {
  return own && (own.name !== undefined || own.tool !== stated?.tool) ? own : stated;
}

function stepOf(ref: ObjectRef, action: SyncStep["action"]): SyncStep {
  return { ...bareRef(ref), action, outcome: "planned" };
}

function deletionTask(
  { ref, live, resource }: Removal & { fate: "deleted" },
  options: SourceOptions,
  permissions: Permissions,
): SyncTask {
  const managedBy = mostTelling(managedByOf(live, live), managedByInFlags(options));
  const task = { step: stepOf(ref, "delete"), resource, live, managedBy, strict: true };
  const why = whyLeft(task, options, permissions);
  if (why) leave(task, why);
  return task;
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
