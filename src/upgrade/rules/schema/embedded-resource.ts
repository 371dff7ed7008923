import { isObject, type Json } from "../../../object/json.js";
import { type Claim, type NodePair, type Tools, trying } from "../../claim.js";
import { ANYTHING, fieldOf, RESOURCE_KEYS } from "../../nodes.js";

/** An embedded resource must have an apiVersion and a kind, and keeps its metadata without declaring it. */
export function* embeddedResource({ before, after, path }: NodePair, { searcher }: Tools): Iterable<Claim> {
  const edit = { before: before.embeddedResource === true, after: after.embeddedResource === true };
  if (edit.before === edit.after) return;
  const message = `it is ${edit.after ? "now" : "no longer"} an embedded resource`;
  if (edit.before && RESOURCE_KEYS.every((key) => fieldOf(after, key) === ANYTHING)) {
    yield { rule: "constraint-relaxed", message, ...edit };
    return;
  }
  function* values(): Iterable<Json> {
    for (const value of searcher.examples(before)) {
      if (!isObject(value)) continue;
      yield edit.before ? { ...value, metadata: { name: "example", labels: { app: "example" } } } : value;
      if (edit.after) yield { ...value, kind: "not a kind" };
    }
  }
  yield { rule: "embedded-resource-changed", message, ...edit, test: { at: path, search: () => trying(values()) } };
}
