import { isForbidden } from "../../live/cluster/read-failure.js";
import { type ConnectionOptions, checkLiveOptions, type LiveOptions, openLiveSource } from "../../live/open.js";
import { KubedeltaError } from "../../object/errors.js";
import { describeRef, NAMESPACE_KIND } from "../../object/identity.js";
import { describeLiveSource, type LiveSource } from "../../object/live-source.js";
import type { Repair, StatusReport, Unchecked } from "../../report/status-report.js";
import { commandsFor } from "../../status/commands.js";
import { diagnose, timeText } from "../../status/diagnose.js";
import { examine } from "../../status/examine.js";
import type { Item } from "../../status/inventory.js";
import { withoutBlanks } from "../blank-options.js";
import { gatherInventory, itemsInScope, unreadKinds } from "./gather.js";
import { slimmed } from "./reader.js";
import { lookAgain } from "./reread.js";
import { namespaceOf, requireNamespace, resolveTarget } from "./target.js";

/** The flags of `kubedelta status`. */
export interface StatusOptions extends ConnectionOptions, LiveOptions {
  /** `KIND` or `KIND/NAME`, as kubectl names them. Without it, every kind. */
  readonly target?: string | undefined;
  /** Without it or `allNamespaces`: the context's, or all that a file holds. */
  readonly namespace?: string | undefined;
  readonly allNamespaces?: boolean | undefined;
  /** In RFC 3339. Without it, when the snapshot was taken, or else the present. */
  readonly now?: string | undefined;
  /** How long a disagreement may last before it is a finding. Five minutes by default. */
  readonly graceMs?: number | undefined;
  /** Writes to the cluster: overwrites the status fields that are provably wrong. */
  readonly repair?: RepairOptions | undefined;
}

export interface RepairOptions {
  /** Sees the report with the planned repairs. Nothing is written unless it gives true. */
  readonly confirm: (report: StatusReport & { readonly repairs: readonly Repair[] }) => boolean | Promise<boolean>;
  /** Where the previous statuses are saved first. By default, a new file in the working directory. */
  readonly backupFile?: string | undefined;
  /** How long to watch for the controller afterwards. One minute by default. */
  readonly timeoutMs?: number | undefined;
}

export const DEFAULT_GRACE_MS = 300_000;

/**
 * Holds each object's status against the objects behind it. It only reads, unless `repair` is given.
 * @throws KubedeltaError when the options make no sense, the live state cannot be opened, or the target does not exist.
 */
export async function status(given: StatusOptions = {}): Promise<StatusReport> {
  const options = withoutBlanks(given);
  checkLiveOptions(options);
  const fixedNow = checkOptions(options);
  const source = await openLiveSource({ ...options, slim: slimmed });
  try {
    const served = await source.kinds();
    const target = resolveTarget(options.target, served, source.info);
    const namespace = namespaceOf(
      options,
      target.resources,
      served.holdsAllNamespaces ? undefined : source.info.defaultNamespace,
    );
    const resources = target.resources.filter(({ namespaced }) => namespaced || namespace === undefined);
    const whole = options.target === undefined;
    const scope = { resources, namespace, withNamespace: whole };
    const inventory = await gatherInventory(source, served, scope);
    const unchecked = unreadKinds(inventory, resources, namespace, whole ? served : undefined);
    const unreadNamespace = whole && namespace ? inventory.gap(NAMESPACE_KIND, undefined) : undefined;
    // A role for one namespace seldom may read the Namespace itself, and that must not fail every run.
    const isNarrowRole = unreadNamespace !== undefined && isForbidden(unreadNamespace);
    if (unreadNamespace && !isNarrowRole) unchecked.push({ what: `Namespace ${namespace}`, reason: unreadNamespace });

    const subjects = itemsInScope(inventory, scope).filter(({ name }) => (target.name ?? name) === name);
    if (target.name !== undefined && subjects.length + unchecked.length === 0) {
      throw new KubedeltaError(
        `${describeRef({ kind: resources[0]?.kind ?? "", namespace, name: target.name })} does not exist`,
      );
    }
    if (subjects.length === 0 && namespace !== undefined) await requireNamespace(source, namespace);
    const commands = commandsFor(options);
    const { capturedAt } = source.info;
    const clock = {
      now: fixedNow ?? (capturedAt ? parseInstant(capturedAt, `capturedAt in ${source.info.name}`) : Date.now()),
      grace: options.graceMs ?? DEFAULT_GRACE_MS,
    };
    let examinations = subjects.map((item) => examine(item, inventory, commands));
    if (source.info.type === "cluster")
      examinations = await lookAgain(examinations, clock, source, served, options.onProgress);

    const verdicts = diagnose(examinations, clock);
    const report: StatusReport = {
      schemaVersion: 1,
      command: "status",
      generatedAt: new Date().toISOString(),
      against: describeLiveSource(source.info),
      ...(namespace !== undefined && { namespace }),
      now: timeText(clock.now),
      graceSeconds: clock.grace / 1000,
      ...verdicts,
      unchecked: [...unchecked, ...verdicts.unchecked, ...strippedNotice(source, subjects)],
      warnings: [
        ...(subjects.length === 0 && unchecked.length === 0
          ? [`There is nothing to check${namespace ? ` in namespace ${namespace}` : ""}.`]
          : []),
        ...(isNarrowRole ? [`The Namespace itself was not checked: ${unreadNamespace}.`] : []),
      ],
    };
    if (!options.repair) return report;
    const { repair } = await import("./repair.js");
    return await repair(report, examinations, {
      ...options.repair,
      clock,
      source,
      served,
      isNamed: target.name !== undefined,
      async examineAgain() {
        const latest = await gatherInventory(source, served, scope);
        return itemsInScope(latest, scope).map((item) => examine(item, latest, commands));
      },
      onProgress: options.onProgress,
    });
  } finally {
    source.close();
  }
}

function checkOptions({ now, namespace, allNamespaces, repair, live, graceMs = 0 }: StatusOptions): number | undefined {
  if (namespace !== undefined && allNamespaces)
    throw new KubedeltaError("give --namespace or --all-namespaces, not both");
  if (repair && live !== undefined)
    throw new KubedeltaError("--repair writes to a cluster, so it does not work with --live");
  if (repair && now !== undefined)
    throw new KubedeltaError("--repair acts on the present, so it does not work with --now");
  if (!(graceMs >= 0)) throw new KubedeltaError("the grace must not be negative");
  return now === undefined ? undefined : parseInstant(now, "--now");
}

function parseInstant(text: string, what: string): number {
  const day = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/i.exec(text)?.[1];
  // Date.parse takes 30 February for a day in March.
  const instant = day && new Date(day).toJSON()?.startsWith(day) ? Date.parse(text) : Number.NaN;
  if (!Number.isNaN(instant)) return instant;
  throw new KubedeltaError(
    `${what} must be a time with its zone, such as 2026-01-05T09:30:00Z, not ${JSON.stringify(text)}`,
  );
}

/** A Namespace, or a kind without a spec, can only be stuck in deletion, which has a time of its own. */
function strippedNotice({ info }: LiveSource, subjects: readonly Item[]): Unchecked[] {
  const needsAges = ({ object, kind, isCustom }: Item): boolean =>
    isCustom || (object.spec !== undefined && kind !== NAMESPACE_KIND.kind);
  const reason = `${info.name} has no managedFields, which tell a fresh change from a stuck one: export it with --show-managed-fields`;
  return info.managedFieldsStripped && subjects.some(needsAges)
    ? [{ what: "whatever depends on the age of a change", reason }]
    : [];
}
