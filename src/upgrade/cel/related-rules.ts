import { propertyName } from "../../apiserver/cel/names.js";
import { FEW_RULES, fieldsRead, readersByField, rulesAt } from "../../apiserver/cel/rules-by-field.js";
import { weaklyMemoized } from "../../object/memoized.js";
import type { CelRule, Schema } from "../../schema/schema.js";

/** What may tie any field of a node to any other: rules that read the whole object, and branches. */
const tiesOf = weaklyMemoized((schema: Schema) => {
  const { rules = [] } = schema;
  const positions = rules.flatMap(({ rule }, position) => (fieldsRead(rule)?.length ? [] : [position]));
  const words = rulesAt(rules, positions).flatMap(({ rule }) => rule.match(/\w+/g) ?? []);
  return { positions, fields: [...words.map(propertyName), ...fieldsInBranches(schema)] };
});

function fieldsInBranches({ allOf = [], anyOf = [], oneOf = [], not }: Schema): string[] {
  const branches = [...allOf, ...anyOf, ...oneOf, ...(not ? [not] : [])];
  return branches.flatMap((branch) => [...(branch.required ?? []), ...fieldsInBranches(branch)]);
}

/**
 * The rules of a node that can help to prove `goal` there: those that share a field with it, directly or through others.
 * Leaving out an assumption never makes a false proof.
 */
export function relatedRules(schema: Schema, goal: CelRule): readonly CelRule[] {
  const { rules = [] } = schema;
  if (rules.length <= FEW_RULES || !schema.properties) return rules;
  const wanted = fieldsRead(goal.rule);
  if (!wanted) return rules;
  const readers = readersByField(rules);
  const ties = tiesOf(schema);
  const positions = new Set(ties.positions);
  // The loop also visits the fields that it adds.
  const fields = new Set([...wanted, ...ties.fields]);
  for (const field of fields) {
    for (const position of readers.get(field) ?? []) {
      positions.add(position);
      for (const other of fieldsRead(rules[position]?.rule ?? "") ?? []) fields.add(other);
    }
  }
  return rulesAt(rules, positions);
}
