import type { Schema } from "../../../schema/schema.js";
import type { Claim, NodePair, Pair, Tools } from "../../claim.js";
import { typeName } from "../../nodes.js";

const ALL = ["object", "array", "string", "integer", "fraction", "boolean"];

/** A field may take further types of value, but no fewer. */
export function* type({ before, after, path }: NodePair, { searcher }: Tools): Iterable<Claim> {
  const edit = { before: typeName(before), after: typeName(after) };
  if (edit.before === edit.after) return;
  const message = `the type changes from ${edit.before} to ${edit.after}`;
  const was = typesOf(before);
  const now = typesOf(after);
  if (was.every((name) => now.includes(name))) {
    yield { rule: "type-widened", message, ...edit };
    return;
  }
  const search = () => searcher.violations(before, { type: after.type, intOrString: after.intOrString });
  const ifNone = now.every((name) => was.includes(name)) ? "constraint-implied" : "type-widened";
  yield { rule: "type-changed", message, ...edit, test: { at: path, search, ifNone } };
}

export function sharesAType({ before, after }: Pair<Schema>): boolean {
  return typesOf(before).some((name) => typesOf(after).includes(name));
}

function typesOf({ type, intOrString }: Schema): readonly string[] {
  if (intOrString) return ["integer", "string"];
  if (type === "number") return ["integer", "fraction"];
  return type ? [type] : ALL;
}
