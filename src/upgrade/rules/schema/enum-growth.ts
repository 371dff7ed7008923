import type { Json } from "../../../object/json.js";
import type { Schema } from "../../../schema/schema.js";
import { type Claim, describeEdit, type NodePair, quote, type Tools } from "../../claim.js";
import { conjunctsOf } from "../../nodes.js";
import { valuesLost } from "./constraints.js";

/** A client may rely on an enum to know every value that it can meet. */
export function* enumGrowth({ before, after }: NodePair, { searcher }: Tools): Iterable<Claim> {
  const was = allowedBy(before);
  const now = allowedBy(after);
  if (!was) return;
  if (!now) {
    const rule = searcher.violations(after, { enum: was }).found === "none" ? "constraint-relaxed" : "enum-removed";
    yield { rule, message: describeEdit("the enum", was, undefined), before: was };
    return;
  }
  const gained = valuesLost(now, was);
  if (gained.length > 0) {
    yield {
      rule: "enum-value-added",
      message: `the enum gains ${gained.map(quote).join(", ")}`,
      before: was,
      after: now,
    };
  }
}

function allowedBy(schema: Schema): readonly Json[] | undefined {
  const [first, ...others] = conjunctsOf(schema).flatMap((part) => (part.enum ? [part.enum] : []));
  return first?.filter((value) => others.every((other) => valuesLost([value], other).length === 0));
}
