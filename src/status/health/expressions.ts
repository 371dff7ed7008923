// Matches StatusEvaluator.Evaluate in github.com/fluxcd/pkg/runtime/cel.
import { unknownFunction } from "../../apiserver/cel/compile.js";
import { evaluate, TYPE_NAMES } from "../../apiserver/cel/evaluate.js";
import { type Expr, parseRule } from "../../apiserver/cel/parse.js";
import { fromUntyped } from "../../apiserver/cel/untyped.js";
import { Failure, typeOf, Unsupported, type Value } from "../../apiserver/cel/value.js";
import { dig, getKey, type JsonObject } from "../../object/json.js";
import { numberAt, progressing, unknown, type Verdict } from "./verdict.js";

/** In the order in which they are tried. The first that is true decides. */
export const EXPRESSION_NAMES = ["inProgress", "failed", "current"] as const;
const HEALTH_OF = { inProgress: "progressing", failed: "degraded", current: "healthy" } as const;

export interface HealthExpression {
  readonly name: (typeof EXPRESSION_NAMES)[number];
  readonly expr: Expr;
  /** The file and line at which it is written. */
  readonly place: string;
}

/** A string says why the text cannot be run. */
export function parseHealthExpression(text: string): Expr | string {
  const expr = parseRule(text);
  if (typeof expr === "string") return `it does not parse: ${expr}`;
  const missing = unknownFunction(expr);
  return missing === undefined ? expr : `it uses ${missing}, which kubedelta does not have`;
}

export function verdictOfExpressions(expressions: readonly HealthExpression[], object: JsonObject): Verdict {
  const generation = numberAt(object, "metadata", "generation");
  // One that is text, such as a hash, is left to the expressions.
  const observed = dig(object, "status", "observedGeneration");
  if (generation !== undefined && typeof observed === "number" && observed !== generation)
    return progressing(`its controller has seen generation ${observed}, and not yet ${generation}`);
  for (const { name, expr, place } of expressions) {
    const result = run(expr, object);
    const subject = `the expression "${name}" at ${place}`;
    if (result === true) return { health: HEALTH_OF[name], message: `${subject} is true` };
    if (result === false) continue;
    if (object.status === undefined) return progressing(`it has no status yet, and ${subject} fails: ${result}`);
    return unknown(`${subject} fails: ${result}`);
  }
  return progressing("none of the expressions for its kind is true yet");
}

/** A string says why there is no answer. */
function run(expr: Expr, object: JsonObject): boolean | string {
  const resolve = (name: string): Value | undefined => {
    const field = getKey(object, name);
    if (field !== undefined) return fromUntyped(field);
    if (TYPE_NAMES.has(name)) return undefined;
    throw new Failure("no such attribute", name);
  };
  try {
    const value = evaluate(expr, resolve);
    return typeof value === "boolean" ? value : `it gives a value of type ${typeOf(value)}, and not true or false`;
  } catch (error) {
    if (error instanceof Failure) return error.key === undefined ? error.message : `${error.message}: ${error.key}`;
    if (error instanceof Unsupported) return error.message;
    throw error;
  }
}
