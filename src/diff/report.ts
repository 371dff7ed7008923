import { bareRef, type ObjectRef } from "../object/identity.js";
import type { InputProblem, Manifest } from "../object/manifest.js";
import {
  countActions,
  type DiffReport,
  type HookDiff,
  type Origin,
  type ResourceDiff,
  type Stop,
} from "../report/diff-report.js";
import { warnOfMissingSchemas } from "../report/missing-schemas.js";
import { type Removal, removalEntry } from "./deletions.js";
import type { Deployers } from "./deployers.js";
import type { Entry } from "./entry.js";
import { diffHooks, skippedManifests } from "./hooks.js";
import type { IgnoreSpec } from "./ignore.js";
import { warnOfUnknownPaths } from "./ignore-paths.js";
import type { LiveState, Subject } from "./live-state.js";
import { releaseWarnings } from "./release-warnings.js";
import type { Selected } from "./select.js";

/** All that was found out about one input. */
export interface Findings {
  /** Its name in the configuration. */
  readonly name?: string | undefined;
  readonly selected: Selected;
  readonly state: LiveState;
  readonly deployers: Deployers;
  readonly entries: ReadonlyMap<Subject, Entry>;
  readonly removals: readonly Removal[];
  /** The hooks of the base revision, where it could be read whole. */
  readonly baseHooks?: readonly Manifest[] | undefined;
  /** The kinds of the changed objects that were compared as they are written. */
  readonly kindsWithoutSchema?: readonly string[];
  readonly originOfRemoval?: (ref: ObjectRef) => Origin;
  readonly inputKeys: () => ReadonlySet<string>;
  readonly problems: readonly InputProblem[];
  readonly stops?: readonly Stop[];
  readonly omissions: readonly string[];
  readonly warnings: readonly string[];
}

export interface ReportSettings {
  readonly against: DiffReport["against"];
  readonly base?: string | undefined;
  /** In RFC 3339. */
  readonly now: string;
  readonly includeObjects?: boolean | undefined;
  readonly showSecrets?: boolean | undefined;
  /** Those of the configuration, to be held against the schemas. */
  readonly ignoreRules?: readonly IgnoreSpec[] | undefined;
}

export function buildDiffReport(inputs: readonly Findings[], settings: ReportSettings): DiffReport {
  const entries = inputs.flatMap(entriesOf);
  const resources = inputs.flatMap((findings) => resourcesOf(findings, settings));
  const sum = (count: (entry: Entry) => number): number => entries.reduce((total, entry) => total + count(entry), 0);
  const stops = inputs.flatMap((findings) => findings.stops ?? []);
  const states = inputs.map(({ state }) => state);
  return {
    schemaVersion: 1,
    command: "diff",
    generatedAt: settings.now,
    against: settings.against,
    ...(settings.base !== undefined && { base: settings.base }),
    summary: {
      ...countActions(resources),
      normalized: sum(({ erasedPaths }) => erasedPaths.length),
      ignored: sum(({ resource }) => resource.ignored?.length ?? 0),
      excluded: inputs.reduce((total, { selected }) => total + selected.excluded, 0),
    },
    resources,
    ...(stops.length > 0 && { stops }),
    hooks: inputs.flatMap((findings) => hooksOf(findings, settings)),
    skipped: entries.flatMap(({ resource, skipped }) =>
      skipped === undefined ? [] : { ...bareRef(resource), reason: skipped },
    ),
    secondOpinions: inputs.flatMap((findings) =>
      [...findings.deployers.rollouts.values()].flatMap(
        (rollout) => rollout.secondOpinion?.(judged(findings, settings)) ?? [],
      ),
    ),
    errors: inputs.flatMap(({ problems }) => problems),
    warnings: [
      ...new Set(inputs.flatMap(warningsOf)),
      ...warnOfUnreadPolicies(inputs, resources),
      ...warnOfMissingSchemas(inputs.flatMap(({ kindsWithoutSchema = [] }) => kindsWithoutSchema)),
      ...warnOfUnknownPaths(settings.ignoreRules ?? [], states),
    ],
  };
}

/** Said once, and only where something would be written. */
function warnOfUnreadPolicies(inputs: readonly Findings[], resources: readonly ResourceDiff[]): string[] {
  if (!resources.some(({ action }) => ["create", "update", "recreate", "delete"].includes(action))) return [];
  const reasons = new Set(inputs.flatMap(({ state }) => state.unreadPolicies ?? []));
  return [...reasons].map((reason) => `Admission policies were not read, and may refuse or change a write: ${reason}.`);
}

/** Whether an owner says which objects belong to the input, so that deletions are known. */
export function hasInventory({ deployers }: Findings): boolean {
  return [...deployers.rollouts.values()].some(({ inventory }) => inventory);
}

/** In the order of the input. */
function entriesOf({ state, entries }: Findings): Entry[] {
  return state.subjects.flatMap((subject) => entries.get(subject) ?? []);
}

function judged(findings: Findings, settings: ReportSettings): Pick<Entry, "resource" | "erasedPaths">[] {
  const removals = findings.removals.map((removal) => {
    const resource = removalEntry(removal, settings);
    const origin = resource.action === "delete" ? findings.originOfRemoval?.(removal.ref) : undefined;
    return { resource: origin ? { ...resource, origin } : resource, erasedPaths: [] };
  });
  return [...entriesOf(findings).filter(({ skipped }) => skipped === undefined), ...removals];
}

function resourcesOf(findings: Findings, settings: ReportSettings): ResourceDiff[] {
  const { name: source } = findings;
  return judged(findings, settings).map(({ resource }) => (source === undefined ? resource : { ...resource, source }));
}

function hooksOf(findings: Findings, { showSecrets }: ReportSettings): HookDiff[] {
  const { name: source, baseHooks, deployers, problems, selected } = findings;
  const [recorded] = [...deployers.rollouts.values()].flatMap(({ recordedHooks }) => recordedHooks ?? []);
  const hooks = diffHooks(baseHooks ?? recorded?.manifests, skippedManifests(findings.entries), {
    whyHook: () => "its tool skips it",
    namespace: recorded?.namespace,
    showSecrets,
  });
  // A hook that the input lacks is removed only if the input would have shown it.
  const showsAll = baseHooks !== undefined || (recorded?.inputHasAll === true && selected.excluded === 0);
  const known = hooks.filter(({ action }) => action !== "delete" || (showsAll && problems.length === 0));
  return source === undefined ? known : known.map((hook) => ({ ...hook, source }));
}

function warningsOf({ state: { info }, selected, deployers, removals, omissions, warnings: own }: Findings): string[] {
  const warnings = releaseWarnings(info);
  if (info.managedFieldsStripped) {
    warnings.push(
      `${info.name} has no managedFields, so the applier and drift are not known: export it with --show-managed-fields.`,
    );
  }
  if (removals.some(({ fate }) => fate === "deleted"))
    warnings.push(...omissions.map((omission) => `The deletions may be a mistake: ${omission}.`));
  return [
    ...warnings,
    ...selected.unmatched.map((name) => `--exclude ${name} matches no object of the input.`),
    ...[...deployers.rollouts.values()].flatMap((rollout) => rollout.warnings ?? []),
    ...own,
  ];
}
