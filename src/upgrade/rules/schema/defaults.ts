import { withDefaults } from "../../../apiserver/custom/defaults.js";
import { type Json, jsonEqual } from "../../../object/json.js";
import type { Schema } from "../../../schema/schema.js";
import {
  type Claim,
  describeEdit,
  type NodePair,
  type Pair,
  quote,
  type Test,
  type Tools,
  trying,
} from "../../claim.js";
import { conjunctsOf, fieldOf, isRequired } from "../../nodes.js";
import { take } from "../../search/lazy.js";

/** An object that leaves a field out must read back as it did. */
export function* defaults(node: NodePair, { searcher }: Tools): Iterable<Claim> {
  const { before, after, path } = node;
  for (const key of new Set([...(before.properties?.keys() ?? []), ...(after.properties?.keys() ?? [])])) {
    const pair = { before: before.properties?.get(key) ?? {}, after: after.properties?.get(key) ?? {} };
    if (jsonEqual(pair.before.default, pair.after.default) || !fieldOf(after, key)) continue;
    const test = { at: path, search: () => trying(searcher.examples(before, { without: [key] })) };
    if (fieldOf(before, key)) {
      const neverAbsent = pair.before.default === undefined && isRequired(before, key);
      yield { ...defaultClaim(pair, neverAbsent ? undefined : test), path: [...path, key] };
    } else {
      const value = pair.after.default ?? null;
      const message = `the field is new, with the default ${quote(value)}`;
      yield {
        rule: "default-on-new-field",
        message,
        path: [...path, key],
        after: value,
        test: { at: path, search: () => trying(lacking(key, node, searcher)), ifRejected: "default-refused" },
      };
    }
  }
  yield* defaultForNull(node);
}

/** Objects without a new field. First come those that have no room left for the new defaults. */
function* lacking(key: string, { before, after }: Pair<Schema>, searcher: Tools["searcher"]): Iterable<Json> {
  const limit = Math.min(...conjunctsOf(after).map(({ maxProperties = Infinity }) => maxProperties));
  const filled = [...(after.properties ?? [])].filter(
    ([name, field]) => field.default !== undefined && !fieldOf(before, name),
  );
  if (limit !== Infinity && limit >= filled.length) {
    const full = searcher.violations(before, { maxProperties: limit - filled.length });
    if (full.found === "examples") for (const { value } of take(full.trials, 2)) yield value;
  }
  yield* searcher.examples(before, { without: [key] });
}

/** An item or a map value cannot be absent, so its default only ever replaces a null. */
function* defaultForNull(node: NodePair): Iterable<Claim> {
  const { before, after, path, heldAs } = node;
  if (jsonEqual(before.default, after.default) || (heldAs !== "item" && heldAs !== "map value")) return;
  const hasNoEffect = before.nullable || (heldAs === "item" && before.default === undefined);
  yield defaultClaim(node, hasNoEffect ? undefined : { at: path, search: () => trying([null]) });
}

function defaultClaim({ before, after }: Pair<Schema>, test: Test | undefined): Claim {
  const edit = {
    message: describeEdit("the default", before.default, after.default),
    before: before.default,
    after: after.default,
  };
  if (!test || jsonEqual(filledIn(before), filledIn(after))) return { ...edit, rule: "constraint-implied" };
  if (before.default === undefined) return { ...edit, rule: "default-added", test };
  return { ...edit, rule: after.default === undefined ? "default-removed" : "default-changed", test };
}

function filledIn(schema: Schema): Json | undefined {
  return schema.default === undefined ? undefined : withDefaults(schema.default, schema);
}
