// Reads the literals and fields out of a rule, for the search in `upgrade/`.

import { uniqueBy } from "../../object/collections.js";
import type { RuleHints } from "../rule-engine.js";
import { propertyName } from "./names.js";
import { type Call, type Expr, isOptionalMacro, type Macro, parseRule } from "./parse.js";
import { numberOf, type Value } from "./value.js";

/** The places below `self` that a value may come from. */
type Origins = readonly (readonly string[])[];

type OriginsByVariable = ReadonlyMap<string, Origins>;

interface Mentions {
  readonly strings: Set<string>;
  readonly numbers: Set<number>;
  readonly patterns: Set<string>;
  readonly paths: string[][];
}

const REGEX_CALLS = new Set([".matches", "matches", ".find", ".findAll"]);
/** Calls whose result is an item of their first argument. */
const INDEXING = new Set(["_[_]", "_[?_]", ".first", ".last"]);
/** Calls whose result is one of their arguments, or is made of their items. */
const PASSING = new Set(["_?_:_", "_+_", "?", "dyn", "optional.of", ".or", ".orValue", ".value"]);
const ROOT_VARIABLES: OriginsByVariable = new Map([
  ["self", [[]]],
  ["oldSelf", [[]]],
]);

/** What a rule mentions, to steer a search for values that pass or fail it. */
export function ruleHints(rule: string): RuleHints {
  const mentions: Mentions = { strings: new Set(), numbers: new Set(), patterns: new Set(), paths: [] };
  const expr = parseRule(rule);
  if (typeof expr !== "string") visit(expr, ROOT_VARIABLES, mentions);
  return {
    strings: [...mentions.strings],
    numbers: [...mentions.numbers],
    patterns: [...mentions.patterns],
    paths: uniqueBy(mentions.paths, (path) => JSON.stringify(path)),
  };
}

function visit(expr: Expr, variables: OriginsByVariable, mentions: Mentions): Origins {
  switch (expr.op) {
    case "literal":
      recordLiteral(expr.value, mentions);
      return [];
    case "ident":
      return variables.get(expr.name) ?? [];
    case "call":
      return visitCall(expr, variables, mentions);
    case "macro":
      return visitMacro(expr, variables, mentions);
    default: {
      const holders = visit(expr.args[0], variables, mentions);
      return recordBelow(holders, propertyName(expr.name), mentions);
    }
  }
}

function visitCall({ name, args }: Call, variables: OriginsByVariable, mentions: Mentions): Origins {
  const [first, second] = args;
  if (REGEX_CALLS.has(name) && first && second?.op === "literal" && typeof second.value === "string") {
    mentions.patterns.add(second.value);
    visit(first, variables, mentions);
    return [];
  }
  const origins = args.map((arg) => visit(arg, variables, mentions));
  if (name === "-_" && first?.op === "literal") mentions.numbers.add(-Number(numberOf(first.value) ?? 0));
  if (INDEXING.has(name)) return recordBelow(origins[0] ?? [], "*", mentions);
  return PASSING.has(name) ? origins.flat() : [];
}

function visitMacro(macro: Macro, variables: OriginsByVariable, mentions: Mentions): Origins {
  const range = visit(macro.args[0] as Expr, variables, mentions);
  const items = isOptionalMacro(macro) ? range : recordBelow(range, "*", mentions);
  const inner = new Map(variables);
  for (const name of macro.variables) inner.set(name, name === macro.variables.at(-1) ? items : []);
  const bodies = macro.args.slice(1).map((body) => visit(body, inner, mentions));

  if (macro.name === "filter" || macro.name === "sortBy") return range;
  return isOptionalMacro(macro) ? (bodies.at(-1) ?? []) : [];
}

function recordLiteral(value: Value, { numbers, strings }: Mentions): void {
  const number = numberOf(value);
  if (number !== undefined) numbers.add(Number(number));
  if (typeof value === "string") strings.add(value);
}

function recordBelow(origins: Origins, key: string, { paths }: Mentions): Origins {
  const deeper = origins.map((path) => [...path, key]);
  paths.push(...deeper);
  return deeper;
}
