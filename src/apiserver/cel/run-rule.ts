// Matches what validateExpressions and evalMessageExpression in k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel
// do with one rule.

import type { Json } from "../../object/json.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import type { RuleResult } from "../rule-engine.js";
import { compile } from "./compile.js";
import { evaluate } from "./evaluate.js";
import { fromJson } from "./from-json.js";
import { type Activation, Failure, optional, Unsupported, type Value } from "./value.js";

/** `detail` is the rule's message, the error, or what the model lacks. */
export interface Verdict {
  readonly result: RuleResult;
  readonly detail?: string | undefined;
}

const MAX_MESSAGE_LENGTH = 5 * 1024;

export function runRule(rule: CelRule, schema: Schema, self: Json, stored: Json | undefined): Verdict {
  const { expr, problem, usesOldSelf } = compile(rule.rule);
  const oldSelf = stored ?? undefined;
  if (self === null) return { result: "holds" };
  if (usesOldSelf && oldSelf === undefined && !rule.optionalOldSelf) return { result: "skipped" };
  if (!expr) return { result: "unsupported", detail: problem };
  const activation = activationOf(schema, self, oldSelf, rule.optionalOldSelf === true);
  try {
    return { result: evaluate(expr, activation) === true ? "holds" : "fails" };
  } catch (error) {
    if (error instanceof Failure) return { result: "error", detail: error.message };
    if (error instanceof Unsupported) return { result: "unsupported", detail: error.message };
    throw error;
  }
}

/** The message of a rule that fails. The server falls back on `message` when the expression gives no usable line. */
export function messageFor(rule: CelRule, schema: Schema, self: Json, stored: Json | undefined): string | undefined {
  const expr = rule.messageExpression === undefined ? undefined : compile(rule.messageExpression).expr;
  try {
    const value = expr && evaluate(expr, activationOf(schema, self, stored ?? undefined, false));
    const text = typeof value === "string" ? value.trim() : "";
    if (text !== "" && text.length <= MAX_MESSAGE_LENGTH && !text.includes("\n")) return text;
  } catch (error) {
    if (!(error instanceof Failure || error instanceof Unsupported)) throw error;
  }
  return rule.message?.trim();
}

function activationOf(schema: Schema, self: Json, oldSelf: Json | undefined, optionalOldSelf: boolean): Activation {
  let current: Value | undefined;
  let previous: Value | undefined;
  return (name) => {
    if (name === "self") {
      current ??= fromJson(self, schema);
      return current;
    }
    if (name !== "oldSelf") return undefined;
    if (oldSelf !== undefined) previous ??= fromJson(oldSelf, schema);
    return optionalOldSelf ? optional(previous) : previous;
  };
}
