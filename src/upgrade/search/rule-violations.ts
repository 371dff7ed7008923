import { withDefaults } from "../../apiserver/custom/defaults.js";
import type { RuleEngine, RuleResult } from "../../apiserver/rule-engine.js";
import type { Json } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import { domainOf } from "./domain.js";
import { conforms } from "./judge.js";
import { distinct, filter, map, Stream, take } from "./lazy.js";
import { neighbourhood } from "./neighbourhood.js";
import { repair } from "./repair.js";
import { type Search, searchOf, type Trial } from "./search.js";
import { shrink } from "./shrink.js";
import type { Solver } from "./solver.js";

/** The largest domain of which every pair is tried. */
const PAIRED_DOMAIN = 48;
/** A transition rule is tried on all pairs of so many values, and on the rest against the first few. */
const PAIRED_VALUES = 24;
const UPDATED_VALUES = 200;
const REPAIRS = 6;
/** After a value on which the rule cannot be evaluated, so many more are tried for one on which it is false. */
const PATIENCE = 120;
const MOST_ERRORS = 4;

export function ruleViolations(solver: Solver, before: Schema, after: Schema, rule: CelRule): Search {
  const { judge } = solver;
  const rules: RuleEngine | undefined = judge.rules;
  if (!rules) return { found: "undecided" };
  const isTransition = rules.usesOldSelf(rule.rule);
  const domain = domainOf(before)?.filter((value) => value !== null);
  const exhaustive = domain && (!isTransition || domain.length <= PAIRED_DOMAIN) ? domain : undefined;
  const resultOf = ({ value, previous }: Trial): RuleResult => {
    const oldSelf = previous === undefined ? undefined : withDefaults(previous, after);
    return rules.evaluate(rule, after, withDefaults(value, after), oldSelf);
  };
  const isAccepted = ({ value, previous }: Trial): boolean =>
    (previous === undefined || judge.accepts(previous, before)) && judge.accepts(value, before, previous);

  function* trials(): Generator<Trial> {
    const values = new Stream(() => exhaustive ?? neighbourhood(solver, before, rule));
    if (!isTransition || rule.optionalOldSelf) yield* map(values, (value) => ({ value }));
    if (!isTransition) return;
    const storable = exhaustive ? values : filter(values, (value) => judge.faults(value, before).length === 0);
    yield* updatesAmong(storable, exhaustive !== undefined);
  }

  let repairs = exhaustive ? 0 : REPAIRS;
  /** The trial, or one near it with the same result that the old rules accept. */
  function accepted(trial: Trial, result: RuleResult): Trial | undefined {
    if (isAccepted(trial)) return trial;
    if (trial.previous !== undefined || repairs-- <= 0) return undefined;
    const value = repair(solver.editor, trial.value, before, {
      faultsOf: (edited) => judge.faults(edited, before),
      keeps: (edited) => conforms(edited, before) && resultOf({ value: edited }) === result,
    });
    return value !== undefined && isAccepted({ value }) ? { value } : undefined;
  }

  function smallest(trial: Trial): Trial {
    if (trial.previous !== undefined) return trial;
    return { value: shrink(trial.value, (value) => resultOf({ value }) === "fails" && isAccepted({ value })) };
  }

  let evaluable = true;
  /** A trial counts only if the old schema accepts it, or accepts a repair of it. */
  function outcomeOf(trial: Trial, wantsErrors: boolean): Outcome {
    const result = resultOf(trial);
    if (result === "unsupported") evaluable = false;
    if (result === "error" && wantsErrors) return { error: accepted(trial, result) };
    const found = result === "fails" ? accepted(trial, result) : undefined;
    return { failure: found && smallest(found) };
  }

  const violations = failuresFirst(trials(), outcomeOf);
  const search = searchOf(distinct(violations, ({ value, previous }) => canonicalJson([value, previous ?? null])));
  return search.found === "undecided" && exhaustive && evaluable ? { found: "none" } : search;
}

interface Outcome {
  readonly failure?: Trial | undefined;
  readonly error?: Trial | undefined;
}

/** A rule that is false makes a clearer witness than one that gives an error, so errors are held back for a while. */
function* failuresFirst(
  trials: Iterable<Trial>,
  outcomeOf: (trial: Trial, wantsErrors: boolean) => Outcome,
): Generator<Trial> {
  const errors: Trial[] = [];
  let patience = PATIENCE;
  for (const trial of trials) {
    const { failure, error } = outcomeOf(trial, errors.length < MOST_ERRORS);
    if (failure) yield failure;
    if (error) errors.push(error);
    if (errors.length > 0 && patience-- <= 0) yield* errors.splice(0);
  }
  yield* errors;
}

/** Updates between values, both ways, and from each to itself. */
function* updatesAmong(values: Iterable<Json>, triesAllPairs: boolean): Generator<Trial> {
  const earlier: Json[] = [];
  for (const value of take(values, UPDATED_VALUES)) {
    const pairsWithAll = triesAllPairs || earlier.length < PAIRED_VALUES;
    const partners = pairsWithAll ? earlier : [...earlier.slice(0, 2), ...earlier.slice(-2)];
    for (const other of partners) {
      yield { previous: other, value };
      yield { previous: value, value: other };
    }
    yield { previous: value, value };
    earlier.push(value);
  }
}
