import { NO_FIELDS, union } from "../../../apiserver/merge/field-set.js";
import { mergeTypeOf } from "../../../apiserver/merge/merge-type.js";
import { type FieldOwner, isApplyOf } from "../../../apiserver/merge/owners.js";
import { write } from "../../../apiserver/write.js";
import type { ApplyInput, Prediction } from "../../../apply/applier.js";
import { type Picker, withLiveValues } from "./places.js";

export type Apply = (input: ApplyInput) => Prediction;

/** The input once the applier has rewritten managedFields to make these managers' fields its own. */
export function takingOver(input: ApplyInput, isTaken: (owner: FieldOwner) => boolean): ApplyInput {
  const { owners, applier, type } = input;
  const taken = owners.filter((owner) => !owner.subresource && isTaken(owner));
  if (taken.length === 0) return input;
  const folded = [...owners.filter((owner) => isApplyOf(owner, applier.manager)), ...taken];
  const own: FieldOwner = {
    manager: applier.manager,
    operation: "Apply",
    apiVersion: folded[0]?.apiVersion ?? type.apiVersion,
    fields: folded.reduce((all, { fields }) => union(all, fields), NO_FIELDS),
  };
  return { ...input, owners: [...owners.filter((owner) => !folded.includes(owner)), own] };
}

/** Flux and Pulumi match managers by prefix, so `kubectl` stands for `kubectl-edit` and its like too. */
export function isKubectls({ manager, operation }: FieldOwner): boolean {
  return manager.startsWith("kubectl") || (manager.startsWith("before-first-apply") && operation === "Update");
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

/**
 * For a tool that sends the live values of the fields that it ignores, so that they cannot fail its apply.
 * Where nothing fails, the manifest goes as it is, and the ignore rules count each change that they hide.
 */
export function keepingLive(apply: Apply, pick: Picker): Apply {
  return (input) => {
    const plain = apply(input);
    if (!input.live || plain.refusals.length === 0) return plain;
    const manifest = withLiveValues(input.manifest, input.live, pick, mergeTypeOf(input.type));
    return manifest === input.manifest ? plain : apply({ ...input, manifest });
  };
}
