import type { ApplyInput, Prediction } from "../apply/applier.js";
import { withoutServerFields } from "../object/bookkeeping.js";
import type { JsonObject } from "../object/json.js";

/** The create that takes the place of an update which only immutable fields stand against. */
export interface Recreation {
  /** Without the `uid` and the like of an exported manifest, which would tie it to the deleted object. */
  readonly manifest: JsonObject;
  readonly prediction: Prediction;
}

export function needsRecreate({ refusals }: Prediction): boolean {
  return refusals.length > 0 && refusals.every(({ cause }) => cause === "immutable");
}

export function predictRecreation(apply: (input: ApplyInput) => Prediction, update: ApplyInput): Recreation {
  const manifest = withoutServerFields(update.manifest);
  const prediction = apply({ ...update, manifest, live: undefined, owners: [] });
  return { manifest, prediction };
}

/** The refused update, with the new object as its result: whatever else the live object holds goes with the delete. */
export function asRecreated(update: Prediction, { prediction: create }: Recreation): Prediction {
  return {
    ...update,
    object: create.object,
    effects: create.effects,
    refusals: [...update.refusals, ...create.refusals],
    conflicts: [],
  };
}
