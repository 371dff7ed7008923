import type { Claim, NodePair, Tools } from "../../claim.js";
import { fieldOf, isRequired, requiredOf } from "../../nodes.js";
import { violations } from "../../violations.js";

/** A field may become required only if it is always there. Defaults are filled in first. */
export function* required(node: NodePair, tools: Tools): Iterable<Claim> {
  const { before, after, path } = node;
  const was = requiredOf(before);
  const now = requiredOf(after);
  for (const key of now.filter((name) => !isRequired(before, name))) {
    const message = fieldOf(before, key) ? "the field becomes required" : "the field is new, and required";
    const claim = { message, path: [...path, key], before: "optional", after: "required" };
    if (after.properties?.get(key)?.default !== undefined) {
      yield { ...claim, rule: "constraint-implied" };
    } else {
      const search = () => violations(node, { required: [key] }, tools);
      yield { ...claim, rule: "required-added", test: { at: path, search, ifNone: "constraint-implied" } };
    }
  }
  for (const key of was.filter((name) => !isRequired(after, name) && fieldOf(after, name))) {
    const message = "the field is no longer required";
    yield { rule: "constraint-relaxed", message, path: [...path, key], before: "required", after: "optional" };
  }
}
