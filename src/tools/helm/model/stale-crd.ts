import type { Effect, Refusal } from "../../../apiserver/outcome.js";
import type { ApplyInput, Prediction } from "../../../apply/applier.js";
import { refOf } from "../../../object/identity.js";
import type { JsonObject } from "../../../object/json.js";
import { formatPath } from "../../../object/path.js";
import { typeFromCrd } from "../../../schema/from-crd.js";

/** Applies under the live CRD, and blames it for each refusal and loss that the chart's `crd` would not cause. */
export function applyUnderStaleCrd(
  apply: (input: ApplyInput) => Prediction,
  input: ApplyInput,
  crd: JsonObject,
): Prediction {
  const prediction = apply(input);
  const losses = prediction.effects.filter(({ kind, step }) => kind === "ineffective" && step === "prune");
  if (prediction.refusals.length === 0 && losses.length === 0) return prediction;
  const type = typeFromCrd(crd, input.type.apiVersion);
  if (!type) return prediction;
  const underChartCrd = apply({ ...input, type });
  const pruned = underChartCrd.effects.filter(({ step }) => step === "prune");
  const failingAnyway = new Set([...underChartCrd.refusals, ...pruned].map(({ path }) => formatPath(path)));
  const advice = `The chart's CRD allows it, but Helm never upgrades crds/: apply ${refOf(crd).name} first`;
  const blamed = <T extends Effect | Refusal>(entry: T): T =>
    failingAnyway.has(formatPath(entry.path)) ? entry : { ...entry, reason: `${entry.reason}. ${advice}` };
  return {
    ...prediction,
    refusals: prediction.refusals.map(blamed),
    effects: prediction.effects.map((effect) => (losses.includes(effect) ? blamed(effect) : effect)),
  };
}
