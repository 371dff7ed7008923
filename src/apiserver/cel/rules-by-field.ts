// Indexes the rules of a node by the fields that they read, so that most need not run. The server runs them all.

import { isObject, type Json } from "../../object/json.js";
import { cached, memoized, weaklyMemoized } from "../../object/memoized.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import { compile } from "./compile.js";
import { propertyName } from "./names.js";
import type { Expr } from "./parse.js";
import { runRule } from "./run-rule.js";

/** Up to this many rules on a node, going through them all costs less than an index. */
export const FEW_RULES = 16;

/** The properties that a rule selects from `self` or `oldSelf`. Undefined when it uses either as a whole. */
export const fieldsRead: (rule: string) => readonly string[] | undefined = memoized((rule) => {
  const { expr } = compile(rule);
  const fields = new Set<string>();
  return expr && collectFields(expr, fields) ? [...fields] : undefined;
});

function collectFields(expr: Expr, fields: Set<string>): boolean {
  const selects = expr.op === "select" || expr.op === "select?" || expr.op === "has";
  if (selects && isSelf(expr.args[0])) {
    fields.add(propertyName(expr.name));
    return true;
  }
  const args: readonly Expr[] = expr.args;
  return !isSelf(expr) && args.every((arg) => collectFields(arg, fields));
}

function isSelf(expr: Expr): boolean {
  return expr.op === "ident" && (expr.name === "self" || expr.name === "oldSelf");
}

/** For each property, the positions of the rules that select it. */
export const readersByField = weaklyMemoized((rules: readonly CelRule[]): ReadonlyMap<string, readonly number[]> => {
  const readers = new Map<string, number[]>();
  for (const [position, { rule }] of rules.entries()) {
    for (const field of fieldsRead(rule) ?? []) cached(readers, field, () => []).push(position);
  }
  return readers;
});

/** The rules at some positions, each once and in their order. */
export function rulesAt(rules: readonly CelRule[], positions: Iterable<number>): CelRule[] {
  return [...new Set(positions)].sort((a, b) => a - b).flatMap((position) => rules[position] ?? []);
}

const unconditionalOnCreate = weaklyMemoized((schema: Schema) => unconditionalRules(schema, undefined));
const unconditionalOnUpdate = weaklyMemoized((schema: Schema) => unconditionalRules(schema, {}));

/** The positions of the rules that may object even when none of their fields is there. */
function unconditionalRules(schema: Schema, stored: Json | undefined): number[] {
  const passesEmpty = (rule: CelRule): boolean =>
    fieldsRead(rule.rule) !== undefined && ["holds", "skipped"].includes(runRule(rule, schema, {}, stored).result);
  return (schema.rules ?? []).flatMap((rule, position) => (passesEmpty(rule) ? [] : [position]));
}

/**
 * The rules of a node that may object to a value. A rule that finds none of its fields says what it says of an empty
 * object, so a small object costs little on a node with many rules.
 */
export function rulesToRun(schema: Schema, value: Json, stored: Json | undefined): readonly CelRule[] {
  const { rules = [] } = schema;
  const comparesObjects = isObject(value) && (stored === undefined || isObject(stored));
  if (rules.length <= FEW_RULES || !schema.properties || !comparesObjects) return rules;
  const readers = readersByField(rules);
  const fields = [...Object.keys(value), ...Object.keys(stored ?? {})];
  const unconditional = stored === undefined ? unconditionalOnCreate(schema) : unconditionalOnUpdate(schema);
  return rulesAt(rules, [...unconditional, ...fields.flatMap((field) => readers.get(field) ?? [])]);
}
