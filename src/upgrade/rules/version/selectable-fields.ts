import { digList, digString } from "../../../object/json.js";
import type { Claim, Pair } from "../../claim.js";
import type { CrdVersion } from "../../decode-crd.js";

/** A field selector that worked must still work. */
export function* selectableFields({ before, after }: Pair<CrdVersion>): Iterable<Claim> {
  const was = selectableIn(before);
  const now = selectableIn(after);
  for (const field of was.filter((one) => !now.includes(one))) {
    const message = `${field} can no longer be used in field selectors`;
    yield { rule: "selectable-field-removed", message, before: field, source: ["selectableFields"] };
  }
  for (const field of now.filter((one) => !was.includes(one))) {
    yield { rule: "selectable-field-added", message: `${field} can be used in field selectors`, after: field };
  }
}

function selectableIn({ json }: CrdVersion): string[] {
  return digList(json, "selectableFields").map((field) => (digString(field, "jsonPath") ?? "").replace(/^\./, ""));
}
