import type { ChosenApplier } from "../appliers/choose.js";
import { withoutBookkeeping } from "../object/bookkeeping.js";
import { digObject, type JsonObject, withValue } from "../object/json.js";
import type { Manifest } from "../object/manifest.js";
import { formatPath, type Path } from "../object/path.js";
import type { Action, Note, Reason, ResourceDiff } from "../report/diff-report.js";
import { maskSecrets, type ObjectPair } from "../report/mask-secrets.js";
import { differences } from "./changes.js";
import { type Comparison, quote, type Remark, sentence } from "./comparison.js";
import { describeChange } from "./describe-change.js";
import type { Subject } from "./live-state.js";
import { remarksOn } from "./notes/index.js";
import type { Obstacle } from "./types.js";

export interface EntryOptions {
  readonly explain?: boolean | undefined;
  readonly includeObjects?: boolean | undefined;
}

export interface Entry {
  readonly resource: ResourceDiff;
  /** How many differences in the text the server erases. */
  readonly normalized: number;
}

/** The entry for an object that has no prediction. */
export function obstructedEntry(subject: Subject, { cause, message }: Obstacle): Entry {
  const action = cause === "unchecked" ? "unchecked" : "rejected";
  const reasons = [{ cause, path: "", message }];
  return { resource: { ...heading(subject, action), changes: [], notes: [], reasons }, normalized: 0 };
}

export function comparedEntry(
  subject: Subject,
  comparison: Comparison & { readonly applier: ChosenApplier },
  { explain, includeObjects }: EntryOptions,
): Entry {
  const { baseline, prediction, mergeType, applier } = comparison;
  const pair = { live: baseline?.before, predicted: prediction.object };
  const { live, predicted, paths } = comparison.sensitive ? maskSecrets(pair) : { ...pair, paths: [] };
  const found =
    live && predicted && live !== predicted
      ? differences(content(live, comparison), content(predicted, comparison), mergeType)
      : [];
  const remarks = remarksOn(comparison, found);
  const shown = explain ? remarks : remarks.filter(({ kind }) => kind !== "normalized");
  const { mode, manager, forceConflicts, chosenBy } = applier;
  const resource: ResourceDiff = {
    ...heading(subject, actionOf(comparison, found.length > 0)),
    applier: { mode, manager, forceConflicts, chosenBy },
    changes: found.map((difference) => describeChange(difference, comparison, subject.manifest, paths)),
    notes: shown.map((remark) => noteOf(remark, subject.manifest)),
    reasons: reasonsOf(comparison, subject.manifest),
    ...(includeObjects && objectsOf({ live, predicted }, subject, comparison)),
  };
  return { resource, normalized: remarks.filter(({ kind }) => kind === "normalized").length };
}

function heading({ ref, manifest }: Subject, action: Action): Omit<ResourceDiff, "changes" | "notes" | "reasons"> {
  const { apiVersion, kind, namespace, name } = ref;
  return { apiVersion, kind, ...(namespace && { namespace }), name, action, ...manifest.location };
}

function content(object: JsonObject, { type }: Comparison): JsonObject {
  return withoutBookkeeping(type.hasStatusSubresource ? withValue(object, ["status"], undefined) : object);
}

function actionOf({ baseline, prediction: { refusals } }: Comparison, changed: boolean): Action {
  if (refusals.length > 0) return refusals.every(({ cause }) => cause === "immutable") ? "recreate" : "rejected";
  if (!baseline) return "create";
  return changed ? "update" : "unchanged";
}

function noteOf({ kind, path, reason }: Remark, manifest: Manifest): Note {
  const isStated = kind !== "foreign" && kind !== "unknown";
  return { kind, path: formatPath(path), message: sentence(path, reason), ...(isStated && lineAt(path, manifest)) };
}

function reasonsOf(comparison: Comparison, manifest: Manifest): Reason[] {
  return comparison.prediction.refusals.map(({ cause, path, reason, value }) => {
    const offending = quote(value ?? undefined, comparison);
    const message = sentence(path, offending ? `${reason} (it is ${offending})` : reason);
    return { cause, path: formatPath(path), message, ...lineAt(path, manifest) };
  });
}

function lineAt(path: Path, { lineOf }: Manifest): { line: number } | undefined {
  return lineOf && path.length > 0 ? { line: lineOf(path) } : undefined;
}

function objectsOf(
  { live, predicted }: ObjectPair,
  subject: Subject,
  { type }: Comparison,
): Pick<ResourceDiff, "live" | "predicted"> {
  const managedFields =
    subject.live.state === "found" ? digObject(subject.live.value, "metadata")?.managedFields : undefined;
  return {
    ...(live && { live: withValue(live, ["metadata", "managedFields"], managedFields) }),
    ...(predicted && {
      predicted: live && type.hasStatusSubresource ? withValue(predicted, ["status"], live.status) : predicted,
    }),
  };
}
