import { enforcedFormat, TYPED_IN_CEL } from "../../../apiserver/validation/formats.js";
import { type Claim, describeEdit, type NodePair } from "../../claim.js";

const NARROW = ["int32", "float"];

/** A format also tells clients and CEL how to read a value. Whether the server enforces it is a constraint. */
export function* format({ before, after, underRule }: NodePair): Iterable<Claim> {
  const edit = { before: before.format, after: after.format };
  if (edit.before === edit.after) return;
  const claim = { message: describeEdit("format", edit.before, edit.after), ...edit };
  const isOneOf = (names: readonly string[], name = ""): boolean => names.includes(name);
  if (before.type !== "string" && isOneOf(NARROW, edit.after)) {
    yield { ...claim, rule: "format-narrowed" };
  } else if (underRule && (isOneOf(TYPED_IN_CEL, edit.before) || isOneOf(TYPED_IN_CEL, edit.after))) {
    yield { ...claim, rule: "cel-input-changed" };
  } else if (!enforcedFormat(edit.before) && !enforcedFormat(edit.after)) {
    yield { ...claim, rule: edit.before === undefined ? "constraint-implied" : "constraint-relaxed" };
  }
}
