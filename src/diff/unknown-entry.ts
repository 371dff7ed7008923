import type { JsonObject } from "../object/json.js";
import { formatPath, type Path, parsePath, startsWith } from "../object/path.js";
import type { Change, Reason, ResourceDiff } from "../report/diff-report.js";
import { type Comparison, sentence } from "./comparison.js";
import {
  type MaskedSides,
  maskedChange,
  maskedObject,
  maskedPath,
  maskedSentence,
  sideOf,
  type UnknownKey,
} from "./unknown-masks.js";
import { isWithinAny } from "./unknown-values.js";

export function holdsUnknowns({ unknown, imagined }: Comparison): boolean {
  return unknown.length > 0 || (imagined?.base?.unknown?.length ?? 0) > 0;
}

/** The entry as it may be shown, from the one that takes each stand-in for a real value. */
export function withUnknownsShown(literal: ResourceDiff, comparison: Comparison): ResourceDiff {
  if (!holdsUnknowns(comparison)) return literal;
  const sides = sidesOf(comparison, comparison.baseline?.before, comparison.prediction.object);
  const resource = comparison.imagined ? literal : withoutStandInDrift(literal, comparison, sides.after.items);
  const { changes, ignored, notes, reasons, live, predicted } = resource;
  const masked = <Said extends { path: string; message: string }>(said: Said): Said => ({
    ...said,
    path: maskedPath(said.path, sides),
    message: maskedSentence(said.message, sides),
  });
  const objects = sidesOf(comparison, live, predicted);
  return {
    ...resource,
    changes: changes.map((change) => maskedChange(change, sides)),
    ...(ignored && { ignored: ignored.map((change) => maskedChange(change, sides)) }),
    notes: notes.map(masked),
    reasons: reasons.map(masked),
    ...(live && { live: maskedObject(objects.before) }),
    ...(predicted && { predicted: maskedObject(objects.after) }),
  };
}

/** An object as the apply of `comparison` has stored it. */
export function withoutStandIns(stored: JsonObject, comparison: Comparison | undefined): JsonObject {
  if (!comparison || !holdsUnknowns(comparison)) return stored;
  return maskedObject(sidesOf(comparison, undefined, stored).after);
}

function sidesOf(
  { manifest, unknown, imagined, mergeType, showSecrets }: Comparison,
  before: JsonObject = {},
  after: JsonObject = {},
): MaskedSides {
  const head = { object: manifest, unknown };
  const liveFields = showSecrets ? undefined : head;
  const base = imagined ? imagined.base : liveFields;
  return {
    before: sideOf(before, base ?? { object: manifest }, mergeType, !imagined),
    after: sideOf(after, head, mergeType),
  };
}

/** A stand-in always differs from the live value. Unless the base has another one, that is neither a change nor drift. */
function withoutStandInDrift(
  literal: ResourceDiff,
  { unknown, manifest, baseline }: Comparison,
  items: readonly UnknownKey[],
): ResourceDiff {
  const places = unknown.map(({ path }) => path);
  const { origin, ...rest } = literal;
  if (!baseline) {
    const hasName = !isWithinAny(["metadata", "name"], places, manifest);
    const isReal = hasName || origin === "change" || literal.action !== "create";
    return isReal ? literal : { ...rest, action: "unchecked", reasons: unknown.map(reasonOf), notes: [] };
  }
  const isInDoubt = ({ path }: { readonly path: string }): boolean =>
    isWithinAny(parsePath(path), places, manifest) || items.some((item) => mayBeItem(parsePath(path), item));
  const changes = literal.changes
    .filter((change) => change.origin === "change" || !isInDoubt(change))
    .map((change) => (isInDoubt(change) ? withoutWriter(change) : change));
  const notes = literal.notes.filter((note) => note.kind === "unknown" || !isInDoubt(note));
  const mayBeUnchanged = changes.length === 0 && (literal.action === "update" || literal.action === "unchanged");
  if (!mayBeUnchanged) return { ...literal, changes, notes };

  const ignored = (literal.ignored ?? []).map(({ path }) => parsePath(path));
  const gaps = unknown.filter(({ path }) => !ignored.some((one) => isWithinAny(one, [path], manifest)));
  const reasons = gaps.map(reasonOf);
  return {
    ...rest,
    action: reasons.length > 0 ? "unchecked" : "unchanged",
    changes,
    notes: notes.filter((note) => !reasons.some(({ path }) => path === note.path)),
    reasons,
  };
}

/** Where a key is not known, the item cannot be matched, and reads as one that goes and one that comes. */
function mayBeItem(path: Path, { list }: UnknownKey): boolean {
  return startsWith(path, list) && path.length === list.length + 1;
}

function withoutWriter({ drift: _, ...change }: Change): Change {
  return change;
}

function reasonOf({ path, reason }: Comparison["unknown"][number]): Reason {
  const message = sentence(path, `was not compared: it ${reason}`);
  return { cause: "unchecked", path: formatPath(path), message, unknown: true };
}
