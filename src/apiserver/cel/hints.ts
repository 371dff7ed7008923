import { uniqueBy } from "../../object/collections.js";
import type { RuleHints } from "../rule-engine.js";
import { propertyName } from "./names.js";
import { type Expr, parseRule } from "./parse.js";
import { numberOf } from "./value.js";

/** The places below `self` that a value may come from. */
type Origins = readonly (readonly string[])[];

const REGEX_CALLS = new Set([".matches", "matches", ".find", ".findAll"]);
/** Calls whose result is one of their arguments, or is made of their items. */
const PASSING = new Set(["_?_:_", "_+_", "?", "dyn", "optional.of", ".or", ".orValue", ".value"]);

/** What a rule mentions, to steer a search for values that pass or fail it. */
export function ruleHints(rule: string): RuleHints {
  const strings = new Set<string>();
  const numbers = new Set<number>();
  const patterns = new Set<string>();
  const paths: string[][] = [];

  function below(origins: Origins, key: string): Origins {
    const deeper = origins.map((path) => [...path, key]);
    paths.push(...deeper);
    return deeper;
  }

  function visit(expr: Expr, scope: ReadonlyMap<string, Origins>): Origins {
    switch (expr.op) {
      case "literal": {
        const number = numberOf(expr.value);
        if (number !== undefined) numbers.add(Number(number));
        if (typeof expr.value === "string") strings.add(expr.value);
        return [];
      }
      case "ident":
        return scope.get(expr.name) ?? [];
      case "call":
        return visitCall(expr.name, expr.args, scope);
      case "macro": {
        const [range = [], ...rest] = [visit(expr.args[0] as Expr, scope), ...expr.args.slice(1)] as const;
        const items = expr.name.startsWith("opt") ? range : below(range, "*");
        const inner = new Map(scope);
        for (const variable of expr.variables) inner.set(variable, variable === expr.variables.at(-1) ? items : []);
        const result = rest.map((arg) => visit(arg, inner)).at(-1) ?? [];
        return expr.name === "filter" || expr.name === "sortBy" ? range : expr.name.startsWith("opt") ? result : [];
      }
      default:
        return below(visit(expr.args[0], scope), propertyName(expr.name));
    }
  }

  function visitCall(name: string, args: readonly Expr[], scope: ReadonlyMap<string, Origins>): Origins {
    const [first, second] = args;
    const text = second?.op === "literal" && typeof second.value === "string" ? second.value : undefined;
    if (first && text !== undefined && REGEX_CALLS.has(name)) {
      patterns.add(text);
      visit(first, scope);
      return [];
    }
    const origins = args.map((arg) => visit(arg, scope));
    if (name === "-_" && first?.op === "literal") numbers.add(-Number(numberOf(first.value) ?? 0));
    if (["_[_]", "_[?_]", ".first", ".last"].includes(name)) return below(origins[0] ?? [], "*");
    return PASSING.has(name) ? origins.flat() : [];
  }

  const expr = parseRule(rule);
  const scope = new Map<string, Origins>().set("self", [[]]).set("oldSelf", [[]]);
  if (typeof expr !== "string") visit(expr, scope);
  return {
    strings: [...strings],
    numbers: [...numbers],
    patterns: [...patterns],
    paths: uniqueBy(paths, (path) => JSON.stringify(path)),
  };
}
