import { jsonEqual } from "../../../object/json.js";
import type { Claim, NodePair } from "../../claim.js";

/** Only a person can tell whether new words mean something new. */
export function* description({ before, after }: NodePair): Iterable<Claim> {
  const edit = { before: before.description, after: after.description };
  if (edit.before !== edit.after) {
    const was = unwrapped(edit.before);
    const now = unwrapped(edit.after);
    if (was === now)
      yield { rule: "description-reflowed", message: "the description is wrapped or spaced differently" };
    else if (!was) yield { rule: "description-added", message: "a description is added", after: now };
    else if (!now) yield { rule: "description-removed", message: "the description is removed", before: was };
    else yield { rule: "description-changed", message: "the description changes", before: was, after: now };
  }
  if (!jsonEqual(before.documentation, after.documentation)) {
    const message = "the title, example or link changes";
    yield { rule: "documentation-changed", message, before: before.documentation, after: after.documentation };
  }
}

function unwrapped(text = ""): string {
  return text.replace(/\s\s+|[^\S ]/g, " ").trim();
}
