import { dig, isList, isObject, type Json } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import { hasRules } from "../../schema/has-rules.js";
import { type CelRule, childSchema, type Schema } from "../../schema/schema.js";
import type { Effect, Outcome, Refusal } from "../outcome.js";
import type { RuleEngine } from "../rule-engine.js";
import { isUnchanged, storedItems } from "../validation/correlate.js";
import { compile } from "./compile.js";
import { asResource } from "./from-json.js";
import { ruleHints } from "./hints.js";
import { rulesToRun } from "./rules-by-field.js";
import { messageFor, runRule } from "./run-rule.js";

export const ruleEngine: RuleEngine = {
  evaluate: (rule, schema, self, oldSelf) => runRule(rule, schema, self, oldSelf).result,
  validate: (value, schema, stored) => validate(value, schema, stored, false),
  validateResource: (object, schema, stored) => validate(object, schema, stored, true),
  rulesToRun: (schema, value) => rulesToRun(schema, value, undefined),
  hints: ruleHints,
  usesOldSelf: (rule) => compile(rule).usesOldSelf,
};

function validate(root: Json, rootSchema: Schema, storedRoot: Json | undefined, isResource: boolean) {
  const effects: Effect[] = [];
  const refusals: Refusal[] = [];

  /** A value with no stored twin, such as an item of an atomic list, is as unchanged as the nearest one above it. */
  function visit(value: Json, schema: Schema | undefined, stored: Json | undefined, path: Path, above: () => boolean) {
    if (value === null || !schema || !hasRules(schema)) return;
    const unchanged = stored === undefined ? above : () => isUnchanged(value, stored, schema);
    const seenAs = isResource && path.length === 0 ? asResource(schema) : schema;
    for (const rule of rulesToRun(seenAs, value, stored)) {
      const { result, detail } = runRule(rule, seenAs, value, stored);
      if (result === "unsupported") {
        const reason = `was not checked against the rule ${quote(rule)}: ${detail}`;
        effects.push({ kind: "unknown", step: "validate", path, reason });
      } else if (result === "error") {
        refusals.push({
          cause: "invalid",
          path,
          reason: `makes the rule ${quote(rule)} fail with an error: ${detail}`,
        });
      } else if (result === "fails" && (compile(rule.rule).usesOldSelf || !unchanged())) {
        const message = messageFor(rule, seenAs, value, stored);
        refusals.push({
          cause: isTransition(rule, seenAs, value) ? "immutable" : "invalid",
          path: [...path, ...fieldPathOf(rule)],
          reason: message ? `fails a rule: ${message}` : `fails the rule ${quote(rule)}`,
        });
      }
    }
    if (isList(value)) {
      const paired = storedItems(value, stored, schema);
      for (const [index, item] of value.entries())
        visit(item, schema.items, paired[index], [...path, index], unchanged);
    } else if (isObject(value)) {
      for (const key in value) {
        visit(value[key] as Json, childSchema(schema, key), dig(stored, key), [...path, key], unchanged);
      }
    }
  }

  visit(root, rootSchema, storedRoot, [], () => false);
  return { effects, refusals } satisfies Omit<Outcome, "object">;
}

/** Whether the value that failed a rule would pass it as part of a new object. */
function isTransition(rule: CelRule, schema: Schema, value: Json): boolean {
  return (
    compile(rule.rule).usesOldSelf && ["holds", "skipped"].includes(runRule(rule, schema, value, undefined).result)
  );
}

function quote({ rule }: CelRule): string {
  return `\`${rule.trim().replace(/\s*\n\s*/g, " ")}\``;
}

/** Reads `.a.b` and `['a.b']`. */
function fieldPathOf({ fieldPath = "" }: CelRule): string[] {
  const steps = fieldPath.matchAll(/\.([^.[\]]+)|\['((?:\\.|[^'\\])*)'\]/g);
  return [...steps].map(([, plain, quoted = ""]) => plain ?? quoted.replace(/\\(.)/g, "$1"));
}
