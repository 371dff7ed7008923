import type { Json, JsonObject } from "../../object/json.js";
import { conditionsIn, summaryOf } from "./conditions.js";
import { numberAt, progressing, type Verdict } from "./verdict.js";

const FIELDS = ["observedGeneration", "lastObservedGeneration", "reconciledGeneration", "lastReconciledGeneration"];

/** The generation that a status was written for. */
export function observedGenerationOf(status: Json | undefined): number | undefined {
  const conditions = conditionsIn(status);
  const stated = FIELDS.map((field) => numberAt(status, field)).find((generation) => generation !== undefined);
  const summary = summaryOf(conditions);
  const summarized = summary?.observedGeneration;
  // Some controllers raise the generation of the status only once they succeed, so bad news goes by its own.
  if (summarized !== undefined)
    return summary?.status === "True" ? Math.min(summarized, stated ?? Infinity) : summarized;
  const others = conditions.flatMap(({ observedGeneration }) => observedGeneration ?? []);
  return stated ?? others.sort((a, b) => a - b).at(-1);
}

/** A status that was written for an earlier spec says nothing of this one. */
export function outdatedStatus(object: JsonObject, status: Json | undefined = object.status): Verdict | undefined {
  const generation = numberAt(object, "metadata", "generation");
  const observed = observedGenerationOf(status);
  if (generation === undefined || observed === undefined || observed >= generation) return undefined;
  return progressing(`its controller has seen generation ${observed}, and not yet ${generation}`);
}
