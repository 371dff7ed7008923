import { type Claim, type Pair, type Tools, trying } from "../../claim.js";
import type { CrdVersion } from "../../decode-crd.js";
import { fieldOf } from "../../nodes.js";

/** Whoever wrote the status must be able to write it the same way. */
export function* statusSubresource({ before, after }: Pair<CrdVersion>, { searcher }: Tools): Iterable<Claim> {
  if (before.type.hasStatusSubresource === after.type.hasStatusSubresource) return;
  const source = ["subresources", "status"];
  if (before.type.hasStatusSubresource) {
    yield { rule: "status-subresource-removed", message: "the status subresource is removed", source };
    return;
  }
  const message = "the status subresource is added";
  const status = fieldOf(before.type.schema, "status");
  if (!status) {
    yield { rule: "subresource-added", message, after: "status" };
    return;
  }
  const [firstField] = status.properties?.keys() ?? [];
  const search = () => trying(searcher.examples(status, firstField === undefined ? {} : { with: [firstField] }));
  yield { rule: "status-subresource-added", message, source, path: ["status"], test: { at: ["status"], search } };
}
