// Runs what the macros of github.com/google/cel-go/parser/macro.go and github.com/google/cel-go/ext/comprehensions.go
// expand to.

import { sortedBy } from "./library/lists.js";
import { decide } from "./logic.js";
import type { Expr, Macro } from "./parse.js";
import { type Activation, as, fail, is, mapOf, optional, type Value } from "./value.js";

type Entry = readonly [key: Value, value: Value];

export function runMacro(
  { name, variables, args }: Macro,
  activation: Activation,
  run: (expr: Expr, activation: Activation) => Value,
  spend: (steps: number) => void,
): Value {
  const range = run(args[0] as Expr, activation);
  const within = (values: readonly Value[]): Activation => {
    return (variable) => (variables.includes(variable) ? values[variables.indexOf(variable)] : activation(variable));
  };
  const body = (values: readonly Value[]): Value => run(args.at(-1) as Expr, within(values));
  if (name === "optMap" || name === "optFlatMap") {
    const { value } = as(range, "optional");
    if (value === undefined) return range;
    const result = body([value]);
    return name === "optMap" ? optional(result) : result;
  }

  const rounds = bindings(range, variables.length);
  spend(rounds.length / 10);
  const passes = (values: readonly Value[]): boolean => as(run(args[1] as Expr, within(values)), "bool");
  const kept = () => (args.length > 2 ? rounds.filter(passes) : rounds);
  switch (name) {
    case "all":
    case "exists":
      return decide(rounds, name === "exists", body);
    case "exists_one":
      return rounds.filter(passes).length === 1;
    case "filter":
      return rounds.filter(passes).map(([item]) => item);
    case "sortBy":
      return sortedBy(as(range, "list"), rounds.map(body));
    case "transformMap":
      return mapOf(kept().map((values) => [values[0], body(values)]));
    case "transformMapEntry": {
      const entries = kept().flatMap((values) => entriesOf(as(body(values), "map")));
      const merged = mapOf(entries);
      return merged.size === entries.length ? merged : fail("insert failed: a key already exists");
    }
    default:
      return kept().map(body);
  }
}

/** One variable takes a list's items or a map's keys. Two take the index or key, and the value. */
function bindings(range: Value, count: number): (readonly [Value, ...Value[]])[] {
  if (count === 2) return entriesOf(range);
  return (is(range, "map") ? range.keys() : as(range, "list")).map((item) => [item]);
}

function entriesOf(range: Value): Entry[] {
  if (is(range, "map")) return range.keys().map((key) => [key, range.find(key) ?? null]);
  return as(range, "list").map((item, index) => [BigInt(index), item]);
}
