import { type Claim, type Pair, type Tools, trying } from "../../claim.js";
import type { CrdVersion } from "../../decode-crd.js";
import { fieldOf } from "../../nodes.js";

/** Whoever wrote the status must be able to write it the same way. */
export function* statusSubresource({ before, after }: Pair<CrdVersion>, { searcher }: Tools): Iterable<Claim> {
  if (before.type.hasStatusSubresource === after.type.hasStatusSubresource) return;
  const source = ["subresources", "status"];
  const status = fieldOf(before.type.schema, "status");
  const [firstField] = status?.properties?.keys() ?? [];
  const stating = firstField === undefined ? {} : { with: [firstField] };
  const test = status && { at: ["status"], search: () => trying(searcher.examples(status, stating)) };
  const tested = test && { path: ["status"], test };
  if (before.type.hasStatusSubresource) {
    yield { rule: "status-subresource-removed", message: "the status subresource is removed", source, ...tested };
    return;
  }
  const message = "the status subresource is added";
  yield tested
    ? { rule: "status-subresource-added", message, source, ...tested }
    : { rule: "subresource-added", message, after: "status" };
}
