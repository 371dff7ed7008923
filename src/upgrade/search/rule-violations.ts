import { withDefaults } from "../../apiserver/custom/defaults.js";
import type { RuleEngine, RuleResult } from "../../apiserver/rule-engine.js";
import type { Json } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import { domainOf } from "./domain.js";
import { conforms } from "./judge.js";
import { distinct, filter, Stream, take } from "./lazy.js";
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

export function ruleViolations(solver: Solver, before: Schema, after: Schema, rule: CelRule): Search {
  const { judge } = solver;
  const rules: RuleEngine | undefined = judge.rules;
  if (!rules) return { found: "undecided" };
  const isTransition = rules.usesOldSelf(rule.rule);
  const domain = domainOf(before)?.filter((value) => value !== null);
  const exhaustive = domain && (!isTransition || domain.length <= PAIRED_DOMAIN) ? domain : undefined;
  const resultOf = ({ value, previous }: Trial): RuleResult =>
    rules.evaluate(
      rule,
      after,
      withDefaults(value, after),
      previous === undefined ? previous : withDefaults(previous, after),
    );
  const isAccepted = ({ value, previous }: Trial): boolean =>
    (previous === undefined || judge.accepts(previous, before)) && judge.accepts(value, before, previous);

  function* trials(): Generator<Trial> {
    const values = new Stream(() => exhaustive ?? neighbourhood(solver, before, rule));
    if (!isTransition || rule.optionalOldSelf) for (const value of values) yield { value };
    if (!isTransition) return;
    const lawful = filter(values, (value) => exhaustive !== undefined || judge.faults(value, before).length === 0);
    const earlier: Json[] = [];
    for (const value of take(lawful, UPDATED_VALUES)) {
      const partners =
        exhaustive || earlier.length < PAIRED_VALUES ? earlier : [...earlier.slice(0, 2), ...earlier.slice(-2)];
      for (const other of partners)
        yield* [
          { previous: other, value },
          { previous: value, value: other },
        ];
      yield { previous: value, value };
      earlier.push(value);
    }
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
  function* violations(): Generator<Trial> {
    const errors: Trial[] = [];
    let patience = PATIENCE;
    for (const trial of trials()) {
      const result = resultOf(trial);
      if (result === "unsupported") evaluable = false;
      const isWanted = result === "fails" || (result === "error" && errors.length < 4);
      const found = isWanted ? accepted(trial, result) : undefined;
      if (found && result === "fails") yield smallest(found);
      else if (found) errors.push(found);
      if (errors.length > 0 && patience-- <= 0) yield* errors.splice(0);
    }
    yield* errors;
  }

  const search = searchOf(distinct(violations(), ({ value, previous }) => canonicalJson([value, previous ?? null])));
  return search.found === "undecided" && exhaustive && evaluable ? { found: "none" } : search;
}
