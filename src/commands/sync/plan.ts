import { clientSideManagers } from "../../appliers/server-side.js";
import type { Comparison } from "../../diff/comparison.js";
import type { Leaver } from "../../diff/deletions.js";
import type { Findings } from "../../diff/report.js";
import { isFoundation } from "../../diff/select.js";
import { uniqueBy } from "../../object/collections.js";
import { CRD_KIND, describeRef, kindKey, type ObjectRef, objectKey } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";
import type { ResourceDiff } from "../../report/diff-report.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { Commands } from "../../status/rule.js";
import type { SourceOptions } from "../diff.js";
import { type Keeper, keeperInFlags, keeperOf } from "./keeper.js";
import { sparingIgnored } from "./spare-ignored.js";

/** One step, with what it takes to carry it out. */
export interface Job {
  step: SyncStep;
  readonly resource: ApiResource;
  readonly live: JsonObject | undefined;
  readonly keeper: Keeper | undefined;
  /** Absent for a delete. */
  readonly comparison?: Comparison;
  readonly entry?: ResourceDiff;
  readonly strict: boolean;
}

export interface Permissions {
  readonly forceConflicts?: boolean | undefined;
  readonly prune?: boolean | undefined;
  readonly recreate?: boolean | undefined;
  readonly only?: readonly ObjectRef[] | undefined;
  readonly commands: Commands;
}

const HOLDS_DATA = new Set([kindKey(CRD_KIND), "Namespace", "PersistentVolume", "PersistentVolumeClaim"]);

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
      entry,
      strict,
    };
    const planned = leaving(
      job,
      spared
        ? whyLeft(job, options, permissions)
        : { reason: "the apply would also change a field that a rule ignores" },
    );
    jobs.push(planned);
    const rivals =
      planned.step.outcome === "planned" && !keeper && !permissions.forceConflicts ? rivalsOf(comparison, entry) : [];
    if (rivals.length > 0)
      blockers.push(
        `${describeRef(entry)} has fields that ${rivals.join(" and ")} set, which only --force-conflicts takes back.`,
      );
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

function stepOf({ apiVersion, kind, namespace, name }: ObjectRef, action: SyncStep["action"]): SyncStep {
  return { apiVersion, kind, ...(namespace && { namespace }), name, action, outcome: "planned" };
}

type Excuse = Pick<SyncStep, "reason" | "command">;

function leaving(job: Job, excuse: Excuse | undefined): Job {
  return excuse ? { ...job, step: { ...job.step, outcome: "left", ...excuse } } : job;
}

function deletionJob(
  { ref, live, resource }: Leaver & { fate: "deleted" },
  options: SourceOptions,
  permissions: Permissions,
): Job {
  const keeper = mostTelling(keeperOf(live, live), keeperInFlags(options));
  const job = { step: stepOf(ref, "delete"), resource, live, keeper, strict: true };
  return leaving(job, whyLeft(job, options, permissions));
}

function whyLeft(
  { step, live, keeper, comparison }: Job,
  options: SourceOptions,
  { prune, recreate, commands }: Permissions,
): Excuse | undefined {
  if (keeper?.tool === "helm") {
    const [namespace = "", name = "RELEASE"] = keeper.name?.split("/") ?? [];
    const flags = [
      ["-n", namespace ? [namespace] : []],
      ["--version", options.chartVersion ? [options.chartVersion] : []],
      ["--values", options.values],
      ["--set", options.set && ["…"]],
      ["--set-string", options.setString && ["…"]],
    ] as const;
    const words = flags.flatMap(([flag, values = []]) => values.flatMap((value) => [flag, value]));
    return {
      reason: "Helm keeps it, and its release record would not know of the write",
      command: commands.helm("upgrade", "--install", name, options.chart ?? "CHART", ...words),
    };
  }
  if (keeper?.tool === "pulumi") return { reason: "Pulumi keeps it", command: "pulumi up --refresh" };
  if (keeper && keeper.name === undefined)
    return {
      reason: `${keeper.tool === "flux" ? "Flux" : "Argo CD"} keeps it: name its owner with ${keeper.tool === "flux" ? "--flux" : "--argocd-app"}`,
    };
  if (step.action === "delete" || step.action === "recreate") {
    const takesClaims = digString(live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") === "Delete";
    const command = commands.kubectl("delete", step);
    if (HOLDS_DATA.has(kindKey(step)) || takesClaims)
      return { reason: "data goes with it, so sync never deletes it", command };
    if (step.action === "recreate" && keeper)
      return { reason: "it must be deleted before its owner can create it again", command };
    if (step.action === "delete" ? !prune : !recreate)
      return { reason: `that takes ${step.action === "delete" ? "--prune" : "--recreate"}` };
  }
  if (keeper || !comparison) return undefined;
  const { applier, owners } = comparison;
  if (
    applier.mode === "server-side" &&
    applier.migrates &&
    step.action === "update" &&
    clientSideManagers(owners).length > 0
  ) {
    return { reason: "it moves from client-side to server-side apply, which kubectl apply --server-side must do once" };
  }
  return step.action === "create" && options.applyset !== undefined
    ? { reason: "kubectl must add it to the ApplySet, whose parent lists the kinds" }
    : undefined;
}

/** Client-side apply overwrites others' fields without a conflict, so drift counts too. */
function rivalsOf({ prediction }: Comparison, { action, changes, notes }: ResourceDiff): string[] {
  if (action !== "update") return [];
  const conflicts = notes.some(({ kind }) => kind === "conflict")
    ? prediction.conflicts.map(({ owner }) => owner.manager)
    : [];
  return [...new Set([...conflicts, ...changes.flatMap(({ drift }) => drift?.manager ?? [])])];
}
