import { isForbidden } from "../../live/cluster/read-failure.js";
import { checkLiveOptions, openLiveSource } from "../../live/open.js";
import { KubedeltaError } from "../../object/errors.js";
import { describeRef, NAMESPACE_KIND } from "../../object/identity.js";
import { describeLiveSource, type LiveSource, type ServedKinds } from "../../object/live-source.js";
import type { StatusReport, Unchecked, WaitResult } from "../../report/status-report.js";
import { commandsFor } from "../../status/commands.js";
import { type Clock, diagnose, timeText } from "../../status/diagnose.js";
import { examine } from "../../status/examine.js";
import { type HealthChecks, healthOfAll } from "../../status/health/health.js";
import type { Inventory, Item } from "../../status/inventory.js";
import { examineIfStuck, unfinishedBelow } from "../../status/stuck/below.js";
import { withoutBlanks } from "../options/blanks.js";
import { gatherInventory, itemsInScope, type StatusScope, unreadKinds } from "./gather.js";
import { asRulesSeeIt, readHealthChecks, slimmedForHealth } from "./health.js";
import { checkOptions, parseInstant, type StatusOptions } from "./options.js";
import { slimmed } from "./reader.js";
import { lookAgain } from "./reread.js";
import { requireNamespace, resolveScope } from "./target.js";
import { unreadCauses } from "./unread-causes.js";
import { waitForScope } from "./wait.js";

export const DEFAULT_GRACE_MS = 300_000;

/**
 * Holds each object's status against the objects behind it. It only reads, unless `repair` is given.
 * @throws KubedeltaError when the options make no sense, the live state cannot be opened, or the target does not exist.
 */
export async function status(given: StatusOptions = {}): Promise<StatusReport> {
  const options = withoutBlanks(given);
  checkLiveOptions(options);
  checkOptions(options);
  const checks = options.health || options.wait ? await readHealthChecks(options.config) : undefined;
  const source = await openLiveSource({ ...options, slim: options.health ? slimmedForHealth : slimmed });
  try {
    if (!options.wait || !checks) return await statusOf(source, options, checks);
    const wait = await waitForScope(source, options, checks, options.graceMs ?? DEFAULT_GRACE_MS);
    return { ...(await statusOf(source, options, checks, wait)), wait };
  } finally {
    source.close();
  }
}

async function statusOf(
  source: LiveSource,
  options: StatusOptions,
  checks: HealthChecks | undefined,
  wait?: WaitResult,
): Promise<StatusReport> {
  const { onProgress } = options;
  const served = await source.kinds();
  const { scope: target, name } = resolveScope(options, served, source.info);
  const scope = { ...target, withHealth: options.health };
  const inventory = await gatherInventory(source, served, scope);
  const named = itemsInScope(inventory, scope).filter((item) => name === undefined || item.name === name);
  const subjects = options.health ? named.map(asRulesSeeIt) : named;
  const { unchecked, warnings } = unreadParts(inventory, scope, served);
  // A target that the wait has seen was deleted, and not mistyped.
  if (subjects.length === 0 && !wait?.objects.length) {
    const isAllRead = unchecked.length === 0;
    if (isAllRead && name !== undefined) throw notFound(scope, name);
    if (scope.namespace !== undefined) await requireNamespace(source, scope.namespace);
    if (isAllRead) warnings.unshift(nothingToCheck(scope));
  }

  const commands = commandsFor(options);
  const clock = clockOf(options, source);
  let examinations = subjects.map((item) => examine(item, inventory, commands));
  const below = unfinishedBelow(subjects, inventory);
  examinations = examinations.concat(below.flatMap((workload) => examineIfStuck(workload, inventory, commands)));
  const causes = unreadCauses([...subjects, ...below], inventory, source.info);
  if (source.info.type === "cluster") examinations = await lookAgain(examinations, clock, source, served, onProgress);

  const verdicts = diagnose(examinations, wait?.outcome === "failed" ? withoutGraceForFailures(clock) : clock);
  const report: StatusReport = {
    schemaVersion: 1,
    command: "status",
    generatedAt: new Date().toISOString(),
    against: describeLiveSource(source.info),
    ...(scope.namespace !== undefined && { namespace: scope.namespace }),
    now: timeText(clock.now),
    graceSeconds: clock.grace / 1000,
    ...verdicts,
    unchecked: [...unchecked, ...verdicts.unchecked, ...causes.unchecked, ...strippedNotice(source, subjects)],
    ...(options.health && { health: healthOfAll(named, inventory, { checks, clock }) }),
    warnings: [...warnings, ...causes.warnings],
  };
  if (!options.repair) return report;

  const { repair } = await import("./repair.js");
  return repair(report, examinations, {
    ...options.repair,
    clock,
    source,
    served,
    isNamed: name !== undefined,
    async examineAgain() {
      const latest = await gatherInventory(source, served, scope);
      return itemsInScope(latest, scope).map((item) => examine(item, latest, commands));
    },
    onProgress,
  });
}

function unreadParts(
  inventory: Inventory,
  { resources, namespace, withNamespace }: StatusScope,
  served: ServedKinds,
): { unchecked: Unchecked[]; warnings: string[] } {
  const unchecked = unreadKinds(inventory, resources, namespace, withNamespace ? served : undefined);
  const reason = withNamespace && namespace ? inventory.gap(NAMESPACE_KIND, undefined) : undefined;
  if (!reason) return { unchecked, warnings: [] };
  // A role for one namespace seldom may read the Namespace itself, and that must not fail every run.
  if (isForbidden(reason)) return { unchecked, warnings: [`The Namespace itself was not checked: ${reason}.`] };
  return { unchecked: [...unchecked, { what: `Namespace ${namespace}`, reason }], warnings: [] };
}

function notFound({ resources, namespace }: StatusScope, name: string): KubedeltaError {
  const kind = resources[0]?.kind ?? "";
  return new KubedeltaError(`${describeRef({ kind, namespace, name })} does not exist`);
}

function nothingToCheck({ namespace }: StatusScope): string {
  return namespace ? `There is nothing to check in namespace ${namespace}.` : "There is nothing to check.";
}

function clockOf({ now, graceMs, repair }: StatusOptions, { info }: LiveSource): Clock {
  const grace = graceMs ?? DEFAULT_GRACE_MS;
  if (now !== undefined) return { now: parseInstant(now, "--now"), grace };
  if (info.capturedAt) return { now: parseInstant(info.capturedAt, `capturedAt in ${info.name}`), grace };
  // A watcher offers this for what it has timed itself, of which managedFields may hold no age at all.
  if (repair && grace === 0) return { now: Date.now(), grace, isDue: () => true };
  return { now: Date.now(), grace };
}

/** What has ended a wait is not too recent to judge, and its finding has the cure. */
function withoutGraceForFailures(clock: Clock): Clock {
  return { ...clock, isDue: ({ stuck, since }) => stuck?.canRecover === false || clock.now - since > clock.grace };
}

/** A Namespace, or a kind without a spec, can only be stuck in deletion, which has a time of its own. */
function strippedNotice({ info }: LiveSource, subjects: readonly Item[]): Unchecked[] {
  const needsAges = ({ object, kind, isCustom }: Item): boolean =>
    isCustom || (object.spec !== undefined && kind !== NAMESPACE_KIND.kind);
  if (!info.managedFieldsStripped || !subjects.some(needsAges)) return [];
  const reason = `${info.name} has no managedFields, which tell a fresh change from a stuck one: export it with --show-managed-fields`;
  return [{ what: "whatever depends on the age of a change", reason }];
}
