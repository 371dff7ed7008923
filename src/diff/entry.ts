import type { ChosenApplier } from "../apply/applier.js";
import type { IgnoreRule } from "../apply/rollout.js";
import { withoutBookkeeping, withoutManagedFields } from "../object/bookkeeping.js";
import { digObject, type JsonObject, jsonEqual, withValue } from "../object/json.js";
import type { Manifest } from "../object/manifest.js";
import { weaklyMemoized } from "../object/memoized.js";
import { followPath, formatPath, type Path } from "../object/path.js";
import type { Action, ApplierReport, Note, Reason, ResourceDiff, ToolName } from "../report/diff-report.js";
import { maskDigests, withoutDigestsIn } from "../report/mask-digests.js";
import { maskSecrets, type ObjectPair, withoutInvalidKey } from "../report/mask-secrets.js";
import type { ResourceType } from "../schema/schema.js";
import { differences } from "./changes.js";
import { type Comparison, digestsToHide, quote, type Remark, sentence } from "./comparison.js";
import type { DeployedBy } from "./deployers.js";
import { describeChange, sourcePath } from "./describe-change.js";
import type { Subject } from "./live-state.js";
import { remarksOn } from "./notes/index.js";
import { withWithheldParts } from "./notes/withheld.js";
import { forcedDeletionOf } from "./recreation.js";
import { rightsDiff } from "./rights.js";
import type { Obstacle } from "./types.js";
import { holdsUnknowns, withUnknownsShown } from "./unknown-entry.js";
import { isRestated, ownersAt } from "./writers.js";

export interface EntryOptions {
  readonly explain?: boolean | undefined;
  readonly includeObjects?: boolean | undefined;
  /** As `includeObjects`, for the objects that would be created alone. */
  readonly includeCreated?: boolean | undefined;
  readonly showSecrets?: boolean | undefined;
  readonly ignoreRules?: readonly IgnoreRule[] | undefined;
  /** Nothing will need the comparison of an unchanged object, which holds that object several times over. */
  readonly dropsUnchanged?: boolean | undefined;
}

export interface Entry {
  readonly resource: ResourceDiff;
  /** Where the text differs from the live object, and the server erases the difference. */
  readonly erasedPaths: readonly string[];
  /** Absent where there is no apply to predict, and with `dropsUnchanged`. It holds Secret values. */
  readonly comparison?: Comparison;
  /** Present where `dropsUnchanged` has dropped the comparison: the type of the object, which stays as it is. */
  readonly staysAs?: ResourceType;
  /** Present where the object holds stand-ins: the entry that takes them for real values. It must not be shown. */
  readonly literal?: ResourceDiff;
  /** Why the tool does not count the object as desired state. It then has no place among the resources. */
  readonly skipped?: string;
}

/** The entry for an object that has no prediction. */
export function obstructedEntry(subject: Subject, { cause, message }: Obstacle): Entry {
  const action = cause === "unchecked" ? "unchecked" : "rejected";
  const reasons = [{ cause, path: "", message }];
  return { resource: { ...heading(subject, action), changes: [], notes: [], reasons }, erasedPaths: [] };
}

/** An entry that the model accepts, once something outside it refuses the write. Nothing is deleted for it either. */
export function rejectedEntry(entry: Entry, message: string): Entry {
  const { forcedDeletion: _, ...resource } = entry.resource;
  const reasons: Reason[] = [{ cause: "forbidden", path: "", message }, ...resource.reasons];
  return { ...entry, resource: { ...resource, action: "rejected", reasons } };
}

export function isWrite({ resource: { action } }: Entry): boolean {
  return action === "create" || action === "update" || action === "recreate";
}

/** For an object that was not predicted, since it was proven to stay as it is. */
export function unchangedEntry(
  subject: Subject,
  deployedBy: DeployedBy,
  staysAs: ResourceType,
  erasedPaths: readonly string[],
): Entry {
  const nothing = { applier: applierOf(deployedBy), changes: [], notes: [], reasons: [] };
  return { resource: Object.assign(heading(subject, "unchanged"), nothing), erasedPaths, staysAs };
}

/** Shared between entries, of which there may be hundreds of thousands. */
const applierOf = weaklyMemoized(({ tool, detected }: DeployedBy) => applierReport(tool, detected));

function applierReport(tool: ToolName, { mode, manager, forceConflicts, chosenBy }: ChosenApplier): ApplierReport {
  return { tool, mode, manager, forceConflicts, chosenBy };
}

/** An ignored change is still made in the model. */
export function leavesAsItIs({ resource }: Entry): boolean {
  return resource.action === "unchanged" && !("ignored" in resource);
}

/** Keeps the comparison unless the live object, as it was read, can stand in for the prediction. */
export function droppingUnchanged({ live }: Subject, entry: Entry): Entry {
  const { resource, erasedPaths, comparison } = entry;
  if (!comparison || !leavesAsItIs(entry) || holdsUnknowns(comparison)) return entry;
  const { type, baseline, prediction } = comparison;
  if (live.state !== "found" || live.value.apiVersion !== type.apiVersion || baseline?.valuesAssumed) return entry;
  return jsonEqual(prediction.object, baseline?.before) ? { resource, erasedPaths, staysAs: type } : entry;
}

/** What the server would store, and what it has. Undefined where nothing is predicted. */
export function predictedWriteOf({ live }: Subject, { comparison, staysAs }: Entry): PredictedWrite | undefined {
  if (staysAs && live.state === "found") {
    const object = withoutManagedFields(live.value);
    return { type: staysAs, object, before: object };
  }
  const object = comparison?.prediction.object;
  return comparison && object && { type: comparison.type, object, before: comparison.baseline?.before };
}

interface PredictedWrite {
  readonly type: ResourceType;
  readonly object: JsonObject;
  readonly before: JsonObject | undefined;
}

export function skippedEntry(subject: Subject, skipped: string): Entry {
  return {
    resource: { ...heading(subject, "unchanged"), changes: [], notes: [], reasons: [] },
    erasedPaths: [],
    skipped,
  };
}

const PATHS_NAMED = 3;

/** The entry for an object that the tool leaves as it is, whatever the manifest says. */
export function withheldEntry(subject: Subject, comparison: Comparison, reason: string, options: EntryOptions): Entry {
  const literal = predictedEntry(subject, comparison, options).resource;
  const { applier, changes, live } = withUnknownsShown(literal, comparison);
  const paths = changes.map(({ path }) => path);
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : "";
  const where = paths.length > 0 ? ` at ${paths.slice(0, PATHS_NAMED).join(", ")}${more}` : "";
  const note = {
    kind: "ineffective",
    path: "",
    message: `the manifest differs from the live object${where}, but ${reason}`,
  } as const;
  const resource: ResourceDiff = {
    ...heading(subject, "unchanged"),
    ...(applier && { applier }),
    changes: [],
    notes: paths.length + literal.reasons.length > 0 ? [note] : [],
    reasons: [],
    ...(live && { live, predicted: live }),
  };
  return { resource, erasedPaths: [] };
}

export function comparedEntry(subject: Subject, comparison: Comparison, options: EntryOptions): Entry {
  const entry = predictedEntry(subject, comparison, options);
  const isIgnored = (path: Path): boolean =>
    ruleThatIgnores(path, subject, comparison, options.ignoreRules ?? []) !== undefined;
  const resource = withWithheldParts(entry.resource, comparison, isIgnored);
  if (holdsUnknowns(comparison))
    return { ...entry, resource: withUnknownsShown(resource, comparison), literal: resource };
  return resource === entry.resource ? entry : { ...entry, resource };
}

/** The entry if the baseline is the whole truth. */
function predictedEntry(
  subject: Subject,
  comparison: Comparison,
  { explain, includeObjects, includeCreated, ignoreRules = [] }: EntryOptions,
): Entry {
  const { baseline, prediction, mergeType, applier } = comparison;
  const pair = { live: baseline?.before, predicted: prediction.object };
  const masked = comparison.sensitive ? maskSecrets(pair) : undefined;
  const { live, predicted } = masked ?? pair;
  const found =
    live && predicted && live !== predicted
      ? differences(content(live, comparison), content(predicted, comparison), mergeType)
      : [];
  const remarks = remarksOn(comparison, found);
  const shown = explain ? remarks : remarks.filter(({ kind }) => kind !== "normalized");
  const described = found.map((difference) => ({
    change: describeChange(difference, comparison, subject.manifest, masked?.paths ?? []),
    rule: ruleThatIgnores(difference.path, subject, comparison, ignoreRules),
  }));
  const changes = described.flatMap(({ change, rule }) => (rule ? [] : change));
  const ignored = described.flatMap(({ change, rule }) => (rule ? { ...change, reason: rule.reason } : []));
  // Spreading is several times slower, and this runs for every object.
  const resource: ResourceDiff = Object.assign(heading(subject, actionOf(comparison, changes.length > 0)), {
    applier: applierReport(comparison.tool, applier),
    changes,
    notes: shown
      .filter(({ kind, path }) => kind !== "conflict" || !ruleThatIgnores(path, subject, comparison, ignoreRules))
      .map((remark) => noteOf(remark, subject.manifest, comparison)),
    reasons: reasonsOf(comparison, subject.manifest),
  });
  if (ignored.length > 0) Object.assign(resource, { ignored });
  const forcedDeletion = forcedDeletionOf(prediction, comparison.recreation);
  if (forcedDeletion) Object.assign(resource, { forcedDeletion });
  // A stand-in for an unknown value must not be read as a right.
  const rights = live && predicted && !holdsUnknowns(comparison) && rightsDiff(resource, live, predicted);
  if (rights) Object.assign(resource, { rights });
  if (includeObjects || (includeCreated && resource.action === "create"))
    Object.assign(resource, objectsOf({ live, predicted }, subject, comparison));
  const erasedPaths = remarks
    .filter(({ kind }) => kind === "normalized")
    .map(({ path }) => formatPath(shownPath(path, comparison)));
  return { resource, erasedPaths, comparison };
}

function ruleThatIgnores(
  path: Path,
  { ref }: Subject,
  comparison: Comparison,
  configured: readonly IgnoreRule[],
): IgnoreRule | undefined {
  const rules = [...configured, ...comparison.ignoreRules];
  const live = comparison.baseline?.before;
  const predicted = comparison.prediction.object;
  if (rules.length === 0 || !live || !predicted) return undefined;
  // No rule can keep a value that goes with the deleted object.
  if (comparison.recreation && !isStated(path, comparison)) return undefined;
  const managers = ownersAt(path, comparison).map(({ manager }) => manager);
  const isRecreated = comparison.recreation !== undefined;
  const change = { ref, path, live, predicted, managers, isRecreated, restates: isRestated(path, comparison) };
  return rules.find((rule) => rule.ignores(change));
}

function isStated(path: Path, comparison: Comparison): boolean {
  return followPath(comparison.manifest, sourcePath(path, comparison)).value !== undefined;
}

function heading({ ref, manifest }: Subject, action: Action): Omit<ResourceDiff, "changes" | "notes" | "reasons"> {
  const { apiVersion, kind, namespace, name } = ref;
  const identity = namespace ? { apiVersion, kind, namespace, name, action } : { apiVersion, kind, name, action };
  return Object.assign(identity, manifest.location);
}

/** An object without what is no change. */
export function content(
  object: JsonObject,
  { type }: { readonly type: { readonly hasStatusSubresource: boolean } },
): JsonObject {
  return withoutBookkeeping(type.hasStatusSubresource ? withValue(object, ["status"], undefined) : object);
}

function actionOf({ baseline, prediction: { refusals } }: Comparison, changed: boolean): Action {
  if (refusals.length > 0) return refusals.every(({ cause }) => cause === "immutable") ? "recreate" : "rejected";
  if (!baseline) return "create";
  return changed ? "update" : "unchanged";
}

function shownPath(path: Path, { sensitive }: Comparison): Path {
  return sensitive ? withoutInvalidKey(path) : path;
}

function noteOf({ kind, path, reason }: Remark, manifest: Manifest, comparison: Comparison): Note {
  // Readers of `schemaVersion` 1 know a fixed set of kinds.
  if (kind === "warning") return { kind: "unknown", warning: true, path: "", message: sentence([], reason) };
  const isInManifest = kind !== "foreign" && kind !== "unknown";
  const shown = shownPath(path, comparison);
  const message = sentence(shown, reason);
  return { kind, path: formatPath(shown), message, ...(isInManifest && lineAt(path, manifest)) };
}

function reasonsOf(comparison: Comparison, manifest: Manifest): Reason[] {
  return comparison.prediction.refusals.map(({ cause, path, reason, value }) => {
    const offending = quote(value ?? undefined, comparison);
    const clause = withoutDigestsIn(reason, digestsToHide(comparison));
    const shown = shownPath(path, comparison);
    const message = sentence(shown, offending ? `${clause} (it is ${offending})` : clause);
    return { cause, path: formatPath(shown), message, ...lineAt(path, manifest) };
  });
}

function lineAt(path: Path, { lineOf }: Manifest): { line: number } | undefined {
  return lineOf && path.length > 0 ? { line: lineOf(path) } : undefined;
}

function objectsOf(
  pair: ObjectPair,
  subject: Subject,
  { type, showSecrets }: Comparison,
): Pick<ResourceDiff, "live" | "predicted"> {
  const { live, predicted } = showSecrets ? pair : maskDigests(pair);
  const managedFields =
    subject.live.state === "found" ? digObject(subject.live.value, "metadata")?.managedFields : undefined;
  return {
    ...(live && { live: withValue(live, ["metadata", "managedFields"], managedFields) }),
    ...(predicted && {
      predicted: live && type.hasStatusSubresource ? withValue(predicted, ["status"], live.status) : predicted,
    }),
  };
}
