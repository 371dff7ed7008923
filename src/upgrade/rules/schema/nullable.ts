import { validateSchema } from "../../../apiserver/validation/schema.js";
import type { Schema } from "../../../schema/schema.js";
import { type Claim, type NodePair, trying } from "../../claim.js";
import { conjunctsOf } from "../../nodes.js";

type Fate = "stored" | "dropped" | "defaulted" | "refused";

/** A null that was accepted must fare as it did. */
export function* nullable(node: NodePair): Iterable<Claim> {
  const { before, after, path, heldAs } = node;
  const edit = { before: before.nullable === true, after: after.nullable === true };
  if (heldAs === "root") return;
  if (edit.before === edit.after) return yield* nullAgainstEnum(node);
  const was = fateOfNull(before, heldAs);
  const now = fateOfNull(after, heldAs);
  const change = `it is ${edit.after ? "now" : "no longer"} nullable`;
  if (was === "refused" || was === now) {
    yield { rule: edit.after ? "constraint-relaxed" : "constraint-implied", message: change, ...edit };
    return;
  }
  const claim = { message: `${change}, so a null that was ${was} is ${now}`, ...edit };
  const test = { at: path, search: () => trying([null]) };
  if (was === "dropped" && now === "stored") {
    yield { ...claim, rule: "nullable-added", test: { ...test, ifRejected: "null-handling-changed" } };
  } else {
    yield { ...claim, rule: "null-handling-changed", test };
  }
}

/** No enum holds null, even one that lists it. The searches for a constraint's violations leave null to this rule. */
function* nullAgainstEnum({ before, after, path, heldAs }: NodePair): Iterable<Claim> {
  if (!conjunctsOf(after).some((part) => part.enum) || fateOfNull(before, heldAs) !== "stored") return;
  yield {
    rule: "null-handling-changed",
    message: "the enum refuses a null, which was stored",
    // An `allOf` at the node passes over a null, but one that its parent states does not.
    test: { at: path, search: () => trying([null]), onlyIfShown: !after.enum },
  };
}

function fateOfNull(schema: Schema, heldAs: NodePair["heldAs"]): Fate {
  if (!schema.nullable) {
    if (schema.default !== undefined) return "defaulted";
    if (heldAs !== "item") return heldAs === "required" ? "refused" : "dropped";
  }
  return validateSchema(null, schema).length === 0 ? "stored" : "refused";
}
