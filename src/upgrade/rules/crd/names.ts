import { digList, digString } from "../../../object/json.js";
import { type Claim, describeEdit, type Pair, quote } from "../../claim.js";
import type { Crd } from "../../decode-crd.js";

const SINGLE = [
  [["spec", "scope"], "scope-changed", "the scope"],
  [["spec", "names", "kind"], "kind-changed", "the kind"],
  [["spec", "names", "listKind"], "list-kind-changed", "the kind of lists"],
  [["spec", "names", "singular"], "name-removed", "the singular name"],
] as const;

/** Every name by which the objects were reached must still reach them. */
export function* names({ before, after }: Pair<Crd>): Iterable<Claim> {
  for (const [source, rule, subject] of SINGLE) {
    const edit = { before: digString(before.json, ...source), after: digString(after.json, ...source) };
    if (edit.before === edit.after) continue;
    yield { rule, message: describeEdit(subject, edit.before, edit.after), source, ...edit };
    // The names that remain are derived from the kind.
    if (rule === "kind-changed") break;
  }
  for (const [key, subject] of [
    ["shortNames", "the short name"],
    ["categories", "the category"],
  ] as const) {
    const source = ["spec", "names", key];
    const was = digList(before.json, ...source);
    const now = digList(after.json, ...source);
    for (const name of was.filter((one) => !now.includes(one))) {
      yield { rule: "name-removed", message: `${subject} ${quote(name)} is removed`, source, before: { [key]: name } };
    }
    for (const name of now.filter((one) => !was.includes(one))) {
      yield { rule: "name-added", message: `${subject} ${quote(name)} is new`, after: { [key]: name } };
    }
  }
}
