import { digString } from "../../../object/json.js";
import { type Claim, type Pair, quote } from "../../claim.js";
import type { CrdVersion } from "../../decode-crd.js";

/** A deprecation sends every client a warning. */
export function* deprecation({ before, after }: Pair<CrdVersion>): Iterable<Claim> {
  const edit = { before: warningOf(before), after: warningOf(after) };
  if (edit.before === edit.after) return;
  if (edit.after === false) {
    yield { rule: "version-undeprecated", message: "the version is no longer deprecated", ...edit };
    return;
  }
  const change = edit.before === false ? "the version is deprecated" : "the deprecation warning changes";
  const message = edit.after === true ? change : `${change}: ${quote(edit.after)}`;
  yield { rule: "version-deprecated", message, source: ["deprecated"], ...edit };
}

function warningOf({ json }: CrdVersion): string | boolean {
  return json.deprecated === true && (digString(json, "deprecationWarning") ?? true);
}
