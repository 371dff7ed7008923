import { scaleKeys } from "../../../schema/scale-keys.js";
import type { Schema } from "../../../schema/schema.js";
import { type Claim, describeEdit, type Pair, type Tools } from "../../claim.js";
import type { CrdVersion } from "../../decode-crd.js";
import { fieldOf } from "../../nodes.js";

const COUNT: Schema = { type: "integer", minimum: 0, maximum: 2 ** 31 - 1 };
/** What the server demands of the field at each path. */
const DEMANDS = [
  ["specReplicasPath", COUNT, "a count of replicas"],
  ["statusReplicasPath", COUNT, "a count of replicas"],
  ["labelSelectorPath", { type: "string" }, "a string"],
] as const;

/** Autoscalers must reach the same fields, and the fields must take the same values. */
export function* scale({ before, after }: Pair<CrdVersion>, { searcher }: Tools): Iterable<Claim> {
  const was = before.type.scale;
  const now = after.type.scale;
  const source = ["subresources", "scale"];
  if (was && !now) yield { rule: "scale-removed", message: "the scale subresource is removed", source };
  if (!now) return;
  for (const [name, demand, what] of DEMANDS) {
    const edit = { before: was?.[name], after: now[name] };
    if (edit.before === edit.after) continue;
    const claim = {
      message: describeEdit(`the scale subresource's ${name}`, edit.before, edit.after),
      source,
      ...edit,
    };
    if (edit.before !== undefined || edit.after === undefined) {
      yield { ...claim, rule: "scale-path-changed" };
      continue;
    }
    const path = scaleKeys(edit.after);
    const field = path.reduce<Schema | undefined>((parent, key) => parent && fieldOf(parent, key), before.type.schema);
    if (!field) {
      yield { ...claim, rule: "subresource-added" };
      continue;
    }
    const test = { at: path, search: () => searcher.violations(field, demand), ifNone: "subresource-added" } as const;
    yield {
      ...claim,
      rule: "scale-refuses-values",
      message: `the scale subresource now reads it as ${what}`,
      path,
      test,
    };
  }
}
