import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { CONSEQUENCE_RULES } from "../consequences/rules/index.js";
import { isForbidden } from "../live/cluster/read-failure.js";
import { kindKey, SECRET_KIND } from "../object/identity.js";
import { SEVERITIES } from "../report/consequence.js";
import type { Action, LooseEnd } from "../report/diff-report.js";
import type { Unchecked } from "../report/status-report.js";
import { WORST_FIRST } from "../status/health/verdict.js";
import { STATUS_RULES } from "../status/rules/index.js";
import type { Board } from "./board.js";
import type { Collection } from "./mirror/collection.js";
import type { Tracking } from "./tracking.js";

interface Observed {
  board(): Board | undefined;
  collections(): readonly Collection[];
}

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number];

const ACTIONS: readonly Action[] = ["unchanged", "create", "update", "recreate", "delete", "rejected", "unchecked"];
const LOOSE_ENDS: readonly LooseEnd["type"][] = ["orphaned", "added", "shared"];
const UNCHECKED_REASONS = ["forbidden-secrets", "forbidden", "other"] as const;
/** At its default of 10 ms, the probe of the event loop would be all that an idle process does. */
const LOOP_PROBE_MS = 1000;

/** Every label takes its values from a fixed list or from the names of the sources. */
export function createMetrics(
  version: string,
  { board, collections }: Observed,
): { registry: Registry; timed: Tracking["timed"] } {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: LOOP_PROBE_MS });

  function gauge(name: string, help: string, labelNames: string[], samples: (known: Board) => Sample[]): void {
    new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      collect() {
        const known = board();
        this.reset();
        if (!known) return;
        for (const [labels, value] of samples(known)) this.set(labels, value);
      },
    });
  }

  const buildInfo = new Gauge({
    name: "kubedelta_build_info",
    help: "Always 1.",
    labelNames: ["version"],
    registers: [registry],
  });
  buildInfo.set({ version }, 1);
  gauge("kubedelta_diff_objects", "Objects of a source, by what an apply would do.", ["source", "action"], byAction);
  gauge("kubedelta_diff_errors", "Parts of a source that could not be read or checked.", ["source"], ({ sources }) =>
    sources.map(({ name: source, errors }) => [{ source }, errors]),
  );
  gauge("kubedelta_source_stale", "1 while a source cannot be fetched, read or compared.", ["source"], ({ sources }) =>
    sources.map(({ name: source, fault }) => [{ source }, Number(fault !== undefined)]),
  );
  gauge(
    "kubedelta_consequences",
    "What applying the sources would do to running things.",
    ["rule", "severity"],
    byConsequence,
  );
  gauge("kubedelta_loose_ends", "Disagreements that no apply would settle.", ["type"], ({ diff }) =>
    LOOSE_ENDS.map((type) => [{ type }, count(diff?.looseEnds, (one) => one.type === type)]),
  );
  gauge("kubedelta_status_findings", "Disagreements that have outlasted the grace.", ["rule", "severity"], byRule);
  gauge("kubedelta_health_objects", "With --health: objects, by their health.", ["health"], byHealth);
  gauge("kubedelta_status_objects", "Objects whose status is checked.", [], ({ status }) => [
    [{}, status?.summary.checked ?? 0],
  ]);
  gauge("kubedelta_status_unchecked", "Kinds and questions that status could not check.", ["reason"], ({ status }) =>
    UNCHECKED_REASONS.map((reason) => [{ reason }, count(status?.unchecked, (one) => reasonOf(one) === reason)]),
  );
  gauge("kubedelta_watches", "Watches, by their state.", ["state"], () =>
    ["starting", "current", "stale", "unreadable"].map((state) => [
      { state },
      count(collections(), (one) => one.state === state),
    ]),
  );
  gauge("kubedelta_watched_objects", "Objects that the watches hold.", [], () => [
    [{}, collections().reduce((total, { size }) => total + size, 0)],
  ]);
  new Gauge({
    name: "kubedelta_cluster_stale",
    help: "1 while what is known of the cluster may be out of date, and before the first report.",
    registers: [registry],
    collect() {
      this.set(Number(board()?.clusterIsStale ?? true));
    },
  });
  const durations = new Histogram({
    name: "kubedelta_recompute_duration_seconds",
    help: "How long each recomputation took.",
    labelNames: ["report"],
    buckets: [0.01, 0.05, 0.25, 1, 5, 30],
    registers: [registry],
  });
  return { registry, timed: (report) => durations.startTimer({ report }) };
}

function byAction({ sources }: Board): Sample[] {
  return sources.flatMap(({ name: source, resources }) =>
    ACTIONS.map((action): Sample => [{ source, action }, count(resources, (one) => one.action === action)]),
  );
}

function byConsequence({ diff }: Board): Sample[] {
  return CONSEQUENCE_RULES.flatMap(({ id: rule }) =>
    SEVERITIES.map((severity): Sample => {
      const found = count(diff?.consequences, (one) => one.rule === rule && one.severity === severity);
      return [{ rule, severity }, found];
    }),
  );
}

function byHealth({ status }: Board): Sample[] {
  if (!status?.health) return [];
  return WORST_FIRST.map((health) => [{ health }, count(status.health, (one) => one.health === health)]);
}

function byRule({ status }: Board): Sample[] {
  return STATUS_RULES.flatMap(({ id: rule }) =>
    ["error", "warning"].map((severity): Sample => {
      const findings = count(status?.findings, (one) => one.rule === rule && one.severity === severity);
      return [{ rule, severity }, findings];
    }),
  );
}

function count<T>(items: readonly T[] | undefined, fits: (item: T) => boolean): number {
  return items?.filter(fits).length ?? 0;
}

/** Most roles withhold Secrets on purpose, so an alert must be able to tell them apart. */
function reasonOf({ what, reason }: Unchecked): (typeof UNCHECKED_REASONS)[number] {
  if (!isForbidden(reason)) return "other";
  return what === kindKey(SECRET_KIND) ? "forbidden-secrets" : "forbidden";
}
