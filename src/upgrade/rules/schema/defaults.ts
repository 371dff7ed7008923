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
import { conjunctsOf, declaredKeys, fieldOf, isRequired } from "../../nodes.js";
import { take } from "../../search/lazy.js";

/** An object that leaves a field out must read back as it did. */
export function* defaults(node: NodePair, tools: Tools): Iterable<Claim> {
  const { before, after } = node;
  for (const key of declaredKeys(before, after)) {
    const field = { before: before.properties?.get(key) ?? {}, after: after.properties?.get(key) ?? {} };
    if (jsonEqual(field.before.default, field.after.default) || !fieldOf(after, key)) continue;
    if (fieldOf(before, key)) yield defaultOnOldField(node, key, field, tools);
    else yield defaultOnNewField(node, key, field.after.default ?? null, tools);
  }
  yield* defaultForNull(node);
}

function defaultOnOldField({ before, path }: NodePair, key: string, field: Pair<Schema>, { searcher }: Tools): Claim {
  const neverAbsent = field.before.default === undefined && isRequired(before, key);
  const test = { at: path, search: () => trying(searcher.examples(before, { without: [key] })) };
  return { ...defaultClaim(field, neverAbsent ? undefined : test), path: [...path, key] };
}

function defaultOnNewField(node: NodePair, key: string, value: Json, { searcher }: Tools): Claim {
  return {
    rule: "default-on-new-field",
    message: `the field is new, with the default ${quote(value)}`,
    path: [...node.path, key],
    after: value,
    test: { at: node.path, search: () => trying(lacking(key, node, searcher)), ifRejected: "default-refused" },
  };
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
