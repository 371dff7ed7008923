import type { Outcome } from "../../apiserver/outcome.js";
import { dig, isList, isObject, type Json, jsonEqual } from "../../object/json.js";
import { formatPath, type Path } from "../../object/path.js";
import type { Witness } from "../../report/upgrade-report.js";
import { quote } from "../claim.js";

/** One way in which the new CRD treats an object differently. */
interface Symptom {
  readonly path: Path;
  readonly effect: Witness["effect"];
  readonly clause: string;
}

/** How the new outcome differs from the old at or around `place`. Undefined when it does not, whatever happens elsewhere. */
export function contrast(was: Outcome, now: Outcome, place: Path): Pick<Witness, "effect" | "outcome"> | undefined {
  const refusals = now.refusals.map(({ path, reason }): Symptom => ({ path, effect: "rejected", clause: reason }));
  const { metadata: _old, ...before } = was.object;
  const { metadata: _new, ...after } = now.object;
  const distance = ({ path }: Symptom): number => Math.abs(path.length - place.length);
  const [symptom] = [...refusals, ...changes(before, after, [])]
    .filter(({ path }) => overlaps(path, place))
    .sort((a, b) => distance(a) - distance(b));
  if (!symptom) return undefined;
  const [refusal] = refusals;
  if (symptom.effect === "rejected" || !refusal) return { effect: symptom.effect, outcome: sentenceOf(symptom) };
  const outcome = `${sentenceOf(symptom)}, and the object is refused because ${sentenceOf(refusal)}`;
  return { effect: "rejected", outcome };
}

function changes(before: Json | undefined, after: Json | undefined, path: Path): Symptom[] {
  if (jsonEqual(before, after)) return [];
  if (isObject(before) && isObject(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
    return keys.flatMap((key) => changes(dig(before, key), dig(after, key), [...path, key]));
  }
  if (isList(before) && isList(after) && before.length === after.length) {
    return before.flatMap((item, index) => changes(item, after[index], [...path, index]));
  }
  const was = before === undefined ? "absent" : quote(before);
  return after === undefined
    ? [{ path, effect: "pruned", clause: `read back as ${was}, and is now absent` }]
    : [{ path, effect: "changed", clause: `read back as ${was}, and is now ${quote(after)}` }];
}

/** A step of the place that is no field name stands for any item or key. */
export function overlaps(path: Path, place: Path): boolean {
  return place.slice(0, path.length).every((step, index) => typeof step !== "string" || step === path[index]);
}

function sentenceOf({ path, clause }: Symptom): string {
  return `${formatPath(path) || "the object"} ${clause}`;
}
