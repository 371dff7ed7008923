import type { ConfiguredIgnoreRule } from "../diff/ignore.js";
import { buildDiffReport } from "../diff/report.js";
import { groupBy } from "../object/collections.js";
import { objectKey } from "../object/identity.js";
import { joinConsequences } from "../report/consequence.js";
import type { DiffReport, ResourceDiff } from "../report/diff-report.js";
import { findingKey, type Review } from "../report/report.js";
import type { StatusReport } from "../report/status-report.js";
import { timeText } from "../status/diagnose.js";
import type { Unit } from "../tools/unit.js";
import type { SourceResult } from "./diff-tracker.js";
import { looseEndsOf } from "./loose-ends.js";
import type { StatusResult } from "./status-tracker.js";

/** One source, after a recomputation. */
interface SourceState {
  readonly name: string;
  /** A repository's paths are in a checkout, which outlasts one more commit. */
  readonly unit: Unit;
  readonly resources: readonly ResourceDiff[];
  /** Without those that only its tool's inventory still lists. */
  readonly held: readonly ResourceDiff[];
  /** Why the source as it is now could not be read or compared. */
  readonly fault: string | undefined;
  /** How many parts of it could not be read or checked, such as its deletions. */
  readonly errors: number;
}

/** All that is known at one moment. Its reports are already masked. */
export interface Board {
  /** Absent without sources. */
  readonly diff: DiffReport | undefined;
  readonly status: StatusReport | undefined;
  readonly sources: readonly SourceState[];
  readonly clusterIsStale: boolean;
  readonly review: Review & Required<Omit<Review, "healing">>;
}

export interface Results {
  readonly sources: readonly (SourceResult & { readonly unit: Unit; readonly commit?: string | undefined })[];
  readonly status: StatusResult;
  readonly ignoreRules: readonly ConfiguredIgnoreRule[];
  readonly against: DiffReport["against"];
  readonly outage: { readonly since: number; readonly reason: string } | undefined;
}

export function drawBoard({ sources, status, ignoreRules, against, outage }: Results, now: number): Board {
  const compared = buildDiffReport(
    sources.flatMap(({ findings }) => findings ?? []),
    { against, ignoreRules, now: new Date(now).toISOString() },
  );
  const unread = sources.flatMap(({ unit, findings, fault }) =>
    findings ? [] : { file: `source ${unit.name}`, message: fault ?? "" },
  );
  const consequences = joinConsequences(sources.map((source) => source.consequences ?? {}));
  const bySource = groupBy(compared.resources, ({ source }) => source);
  const withEntries = sources.map((source) => {
    const resources = bySource.get(source.unit.name) ?? [];
    return { ...source, resources, held: heldBy(source, resources) };
  });
  const looseEnds = looseEndsOf(withEntries);
  const errors = [...compared.errors, ...unread];
  const commits = sources.flatMap(commitOf);
  const stale = whyStale({ sources, status, outage });
  const watched = { ...consequences, looseEnds, errors, commits, stale: stale.diff };
  const diff = sources.length > 0 ? { ...compared, ...watched } : undefined;
  const statusReport = status.report && { ...status.report, stale: stale.status };

  const firstSeen: Record<string, string> = {};
  const agesBySource = new Map(sources.map(({ unit, ages }) => [unit.name, ages]));
  for (const resource of compared.resources.filter(({ action }) => action !== "unchanged")) {
    const age = agesBySource.get(resource.source)?.get(objectKey(resource));
    if (age) firstSeen[findingKey(resource)] ??= age.since;
  }
  for (const finding of [...(status.report?.findings ?? []), ...(status.report?.settling ?? [])])
    if (finding.since) firstSeen[findingKey(finding)] = finding.since;

  return {
    diff,
    status: statusReport,
    sources: withEntries.map(({ unit, edition, findings, fault, resources, held }) => ({
      name: unit.name ?? "",
      unit: edition?.unit ?? unit,
      resources,
      held,
      fault,
      errors: findings?.problems.length ?? 1,
    })),
    clusterIsStale: outage !== undefined || status.fault !== undefined,
    review: { reports: [diff, statusReport].flatMap((report) => report ?? []), firstSeen, stale: stale.all },
  };
}

function heldBy({ findings }: SourceResult, entries: readonly ResourceDiff[]): ResourceDiff[] {
  const gone = new Set(findings?.removals.map(({ ref }) => objectKey(ref)));
  return entries.filter((entry) => !gone.has(objectKey(entry)));
}

/** A discovered owner has no checkout of its own. */
function commitOf(source: Results["sources"][number]): NonNullable<DiffReport["commits"]> {
  const commit = source.edition?.checkout?.commit ?? source.commit;
  return commit === undefined ? [] : [{ source: source.unit.name ?? "", commit }];
}

/** A source that cannot be used says nothing against the statuses. */
function whyStale({
  sources,
  status,
  outage,
}: Pick<Results, "sources" | "status" | "outage">): Record<"diff" | "status" | "all", string[]> {
  const ofWatches = outage
    ? [`The watches were found to be out of date at ${timeText(outage.since)}: ${outage.reason}.`]
    : [];
  const ofStatus = status.fault === undefined ? [] : [`The statuses could not be examined: ${status.fault}.`];
  const diff = [...ofWatches, ...sources.flatMap(staleSource)];
  return { diff, status: [...ofWatches, ...ofStatus], all: [...diff, ...ofStatus] };
}

function staleSource({ unit, edition, fault }: Results["sources"][number]): string[] {
  if (fault === undefined) return [];
  const good = edition?.checkout ? `commit, ${edition.checkout.commit.slice(0, 12)},` : "state";
  const shown = edition?.input.problems.length === 0 ? ` Its last good ${good} is shown.` : "";
  return [`The source ${unit.name} cannot be used: ${fault.replace(/\.$/, "")}.${shown}`];
}
