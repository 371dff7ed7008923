import type { Refusal } from "../apiserver/outcome.js";
import { withoutManagedFields } from "../object/bookkeeping.js";
import type { JsonObject } from "../object/json.js";
import { formatPath, type Path, pathsOverlap } from "../object/path.js";
import type { DryRun } from "../report/diff-report.js";
import { differences } from "./changes.js";
import type { Comparison } from "./comparison.js";
import { comparedEntry, content, type Entry, type EntryOptions } from "./entry.js";
import type { Subject } from "./live-state.js";

/** What the server said to a dry run, or why it was not asked. */
export type Answer = { readonly object: JsonObject } | { readonly refusal: string } | { readonly unasked: string };

/** The entry as the server's answer makes it, with each point on which the model said something else. */
export function withAnswer(subject: Subject, entry: Entry, answer: Answer, options: EntryOptions): Entry {
  const { comparison, resource } = entry;
  if (!comparison) return entry;
  if ("unasked" in answer) {
    const message = `the object got no dry run, so this is the model's prediction: ${answer.unasked}`;
    return { ...entry, resource: { ...resource, notes: [...resource.notes, { kind: "unknown", path: "", message }] } };
  }
  const { prediction } = comparison;
  const rebuilt = (changed: Partial<Comparison["prediction"]>, dryRun: DryRun): Entry => {
    const next = comparedEntry(subject, { ...comparison, prediction: { ...prediction, ...changed } }, options);
    return { ...next, resource: { ...next.resource, dryRun } };
  };
  if ("refusal" in answer) {
    if (prediction.refusals.length > 0) return rebuilt({}, { disagreements: [] });
    const refusal: Refusal = { cause: "invalid", path: [], reason: `is refused by the server: ${answer.refusal}` };
    return rebuilt(
      { refusals: [refusal] },
      { disagreements: [{ path: "", message: "the model accepts the object, and the server refuses it" }] },
    );
  }
  const object = withoutManagedFields(answer.object);
  const disagreements =
    prediction.refusals.length > 0
      ? [{ path: "", message: "the model refuses the object, and the server accepts it" }]
      : departures(comparison, object).map((path) => ({
          path: formatPath(path),
          message: `the server stores another ${formatPath(path)} than the model predicts`,
        }));
  // What the server allocates in a dry run is not what it will allocate, so those notes stay.
  const effects = prediction.effects.filter(({ kind, step }) => kind !== "unknown" || step === "strategy");
  return rebuilt({ object, effects, refusals: [] }, { disagreements });
}

/** Where a stored object differs from the prediction, apart from what the model said that it could not know. */
export function departures(comparison: Comparison, stored: JsonObject): Path[] {
  const { prediction, mergeType } = comparison;
  const open = prediction.effects
    .filter(({ kind, path }) => kind === "unknown" && path.length > 0)
    .map(({ path }) => path);
  return differences(content(prediction.object ?? {}, comparison), content(stored, comparison), mergeType)
    .map(({ path }) => path)
    .filter((path) => !open.some((known) => pathsOverlap(path, known)));
}
