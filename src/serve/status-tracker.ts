import { gatherInventory, itemsInScope, unreadKinds } from "../commands/status/gather.js";
import { asRulesSeeIt } from "../commands/status/health.js";
import { resolveTarget } from "../commands/status/target.js";
import { unreadCauses } from "../commands/status/unread-causes.js";
import { uniqueBy } from "../object/collections.js";
import { messageOf } from "../object/errors.js";
import { type ApiResource, describeLiveSource, type LiveSource } from "../object/live-source.js";
import type { ObjectHealth, StatusReport, Unchecked } from "../report/status-report.js";
import { diagnose, timeText } from "../status/diagnose.js";
import { type Examination, examine } from "../status/examine.js";
import { type HealthContext, healthOfAll } from "../status/health/health.js";
import { worstFirst } from "../status/health/verdict.js";
import type { Inventory, Item } from "../status/inventory.js";
import type { Commands } from "../status/rule.js";
import type { View } from "./mirror/view.js";
import type { Stopwatch } from "./stopwatch.js";
import type { Tracker, Tracking } from "./tracking.js";
import { createWorker } from "./worker.js";

export interface StatusResult {
  readonly report: StatusReport | undefined;
  /** Why the last recomputation failed. */
  readonly fault: string | undefined;
}

export interface StatusTracker extends Tracker<StatusResult> {
  setStale(isStale: boolean): void;
}

/** The kinds to examine in one namespace, or across all. */
interface Part {
  readonly namespace: string | undefined;
  readonly resources: readonly ApiResource[];
}

/** What was read of one part. */
interface Gathered {
  readonly items: readonly Item[];
  readonly inventory: Inventory;
}

const GATHER_MS = 100;
/** A busy cluster may cost a tenth of a core, unless that makes the report this late. */
const REST_FACTOR = 9;
const LONGEST_REST_MS = 5000;

/** Keeps the status report current. Rules compare objects with each other, so any change has all examined again. */
export function trackStatus(stopwatch: Stopwatch, commands: Commands, tracking: Tracking): StatusTracker {
  const { mirror, share, pollMs, log, healthChecks } = tracking;
  const { graceMs } = stopwatch;
  let result: StatusResult | undefined;
  let view: View | undefined;
  let tookMs = 0;

  const worker = createWorker({
    async run() {
      const before = view;
      const stopTimer = tracking.timed("status");
      const began = performance.now();
      view = mirror.view({
        listsWhole: false,
        onChange: () => worker.wake(GATHER_MS),
      });
      const { source } = view;
      const { examinations, unread, warnings, parts } = await examineShare(source, tracking, commands).finally(() =>
        before?.source.close(),
      );
      const now = Date.now();
      const { timed, due, nextDueAt } = stopwatch.time(examinations, now);
      const verdicts = diagnose(timed, { now, grace: graceMs, isDue: (suspicion) => due.has(suspicion) });
      const health = healthChecks && healthOfParts(parts, { checks: healthChecks, clock: { now, grace: graceMs } });
      const [namespace, another] = share.namespaces;
      const limits =
        another === undefined ? [] : [`Only these namespaces are checked: ${share.namespaces.join(", ")}.`];
      const report: StatusReport = {
        schemaVersion: 1,
        command: "status",
        generatedAt: new Date(now).toISOString(),
        against: describeLiveSource(source.info),
        ...(namespace !== undefined && another === undefined && { namespace }),
        now: timeText(now),
        graceSeconds: graceMs / 1000,
        ...verdicts,
        unchecked: uniqueBy([...unread, ...verdicts.unchecked], ({ what, reason }) => `${what} ${reason}`),
        ...(health && { health }),
        warnings: [...limits, ...warnings],
      };
      stopTimer();
      // The first pass waits for every list, which says nothing about the cost of the next.
      tookMs = result ? performance.now() - began : 0;
      result = { report, fault: undefined };
      worker.wake(nextDueAt - now + 1);
      // Time alone can turn progressing into degraded.
      if (health?.some((one) => one.health === "progressing")) worker.wake(pollMs);
      tracking.onResult();
    },
    onError(error) {
      log("error", "the statuses could not be examined", { reason: messageOf(error) });
      result = { report: result?.report, fault: messageOf(error) };
      worker.wake(pollMs);
      tracking.onResult();
    },
    restMs: () => Math.min(tookMs * REST_FACTOR, LONGEST_REST_MS),
    overdue: tracking.overdue,
  });
  worker.wake();

  return {
    result: () => result,
    setStale(isStale) {
      stopwatch.setStale(isStale, Date.now());
      if (!isStale) worker.wake(GATHER_MS);
    },
    stop: worker.stop,
  };
}

async function examineShare(
  source: LiveSource,
  { share, healthChecks }: Tracking,
  commands: Commands,
): Promise<{ examinations: Examination[]; unread: Unchecked[]; warnings: string[]; parts: Gathered[] }> {
  const withHealth = healthChecks !== undefined;
  const served = await source.kinds();
  const all = resolveTarget(undefined, served, source.info).resources;
  const parts = partsOf(share, all).map(async ({ namespace, resources }) => {
    const scope = { resources, namespace, withNamespace: namespace !== undefined && !share.clusterScoped, withHealth };
    const inventory = await gatherInventory(source, served, scope);
    const items = itemsInScope(inventory, scope);
    const subjects = withHealth ? items.map(asRulesSeeIt) : items;
    const unread = unreadKinds(inventory, resources, namespace, served);
    // A mistyped namespace must not pass for a healthy one.
    if (namespace !== undefined && subjects.length === 0)
      unread.push({ what: `namespace ${namespace}`, reason: "it does not exist, or nothing in it can be read" });
    const { unchecked, warnings } = unreadCauses(subjects, inventory, source.info);
    const examinations = subjects.map((item) => examine(item, inventory, commands));
    return { examinations, unread: [...unread, ...unchecked], warnings, items, inventory };
  });
  const done = await Promise.all(parts);
  return {
    examinations: done.flatMap((part) => part.examinations),
    unread: done.flatMap((part) => part.unread),
    warnings: done.flatMap((part) => part.warnings),
    parts: done,
  };
}

function healthOfParts(parts: readonly Gathered[], context: HealthContext): ObjectHealth[] {
  const entries = parts.flatMap(({ items, inventory }) => healthOfAll(items, inventory, context));
  return entries.sort(worstFirst);
}

function partsOf({ namespaces, clusterScoped }: Tracking["share"], all: readonly ApiResource[]): Part[] {
  if (namespaces.length === 0) return [{ namespace: undefined, resources: all }];
  const resources = all.filter(({ namespaced }) => namespaced);
  const parts: Part[] = namespaces.map((namespace) => ({ namespace, resources }));
  if (clusterScoped) parts.push({ namespace: undefined, resources: all.filter(({ namespaced }) => !namespaced) });
  return parts;
}
