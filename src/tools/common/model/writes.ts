import { NO_FIELDS, union } from "../../../apiserver/merge/field-set.js";
import { type FieldOwner, isApplyOf } from "../../../apiserver/merge/owners.js";
import type { Effect } from "../../../apiserver/outcome.js";
import { write } from "../../../apiserver/write.js";
import type { ApplyInput, Prediction } from "../../../apply/applier.js";

export type Apply = (input: ApplyInput) => Prediction;

/** A note that the whole object may come out otherwise than predicted. */
export function unknownEffect(reason: string): Effect {
  return { kind: "unknown", step: "merge", path: [], reason };
}

export function withUnknownEffect(prediction: Prediction, reason: string): Prediction {
  return { ...prediction, effects: [...prediction.effects, unknownEffect(reason)] };
}

/** The input once the applier has rewritten managedFields to make these managers' fields its own. */
export function takingOver(input: ApplyInput, isTaken: (owner: FieldOwner) => boolean): ApplyInput {
  const { owners, applier, type } = input;
  const taken = owners.filter((owner) => !owner.subresource && isTaken(owner));
  if (taken.length === 0) return input;
  const merged = [...owners.filter((owner) => isApplyOf(owner, applier.manager)), ...taken];
  const own: FieldOwner = {
    manager: applier.manager,
    operation: "Apply",
    apiVersion: merged[0]?.apiVersion ?? type.apiVersion,
    fields: merged.reduce((all, { fields }) => union(all, fields), NO_FIELDS),
  };
  return { ...input, owners: [...owners.filter((owner) => !merged.includes(owner)), own] };
}

/** Flux and Pulumi match managers by prefix, so `kubectl` stands for `kubectl-edit` and its like too. */
export function isKubectlOwner(owner: FieldOwner): boolean {
  return owner.manager.startsWith("kubectl") || isUpdateBy(owner, "before-first-apply");
}

/** Whether the fields come from a request other than an apply, by a manager whose name starts like this. */
export function isUpdateBy({ manager, operation }: FieldOwner, prefix: string): boolean {
  return operation === "Update" && manager.startsWith(prefix);
}

/** `kubectl replace`, or a create: the manifest is the whole new object. */
export function replace(input: ApplyInput): Prediction {
  const { type, manifest, live, clusterView, strict } = input;
  const written = write({ type, object: manifest, live, clusterView }, { merged: false, strict });
  return { ...written, request: input, conflicts: [] };
}

/** Says of each immutable field what the tool does about it. */
export function whenImmutable(prediction: Prediction, consequence: string): Prediction {
  const refusals = prediction.refusals.map((refusal) =>
    refusal.cause === "immutable" ? { ...refusal, reason: `${refusal.reason}: ${consequence}` } : refusal,
  );
  return { ...prediction, refusals };
}
