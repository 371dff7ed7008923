import type { RuleEngine } from "../../apiserver/rule-engine.js";
import type { Json } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import type { CelRule, ResourceType, Schema } from "../../schema/schema.js";
import { collisions } from "./collisions.js";
import { type Embedding, embed } from "./embed.js";
import { fit, type Goal } from "./goal.js";
import { Judge } from "./judge.js";
import { filter, map, Stream, take } from "./lazy.js";
import { ruleViolations } from "./rule-violations.js";
import { type Search, searchOf, type Trial } from "./search.js";
import { Solver } from "./solver.js";

export type { Embedding } from "./embed.js";

export interface ExampleOptions {
  /** Keys that an object must state. */
  readonly with?: readonly string[] | undefined;
  /** Keys that it must leave out. */
  readonly without?: readonly string[] | undefined;
}

/**
 * Finds values that the model of the server accepts at a node. They are never null, are judged after the node's
 * defaults, and leave defaulted fields out. For the root of a kind, pass `resourceSchema(type)`.
 */
export interface Searcher {
  /** Small values, the simplest first. */
  examples(schema: Schema, options?: ExampleOptions): Iterable<Json>;
  /** Values that `schema` accepts and that the value validations in `constraint` refuse. */
  violations(schema: Schema, constraint: Schema): Search;
  /** Lists that `before` accepts in which `after` finds duplicates. */
  collisions(before: Schema, after: Schema): Search;
  /** Values, or updates, that `before` accepts and that `rule` refuses at `after`. */
  ruleViolations(before: Schema, after: Schema, rule: CelRule): Search;
  /** Complete objects that `type` accepts and that hold the trial at `place`. */
  embed(type: ResourceType, place: Path, trial: Trial): Iterable<Embedding>;
}

const MOST_EXAMPLES = 64;

/** `rules` may be left out when no schema has CEL rules. A searcher remembers what it found at each node. */
export function createSearcher(rules: RuleEngine | undefined): Searcher {
  const solver = new Solver(new Judge(rules));
  const accepted = (values: Stream, schema: Schema): Iterable<Json> =>
    filter(take(values, MOST_EXAMPLES), (value) => value !== null && solver.judge.accepts(value, schema));
  return {
    examples(schema, { with: stated = [], without = [] } = {}) {
      const goals = [
        ...stated.map((key): Goal => ({ is: "state", key, wanted: true })),
        ...without.map((key): Goal => ({ is: "state", key, wanted: false })),
      ];
      return new Stream(() => accepted(solver.values(schema, goals), schema));
    },
    violations(schema, constraint) {
      const values = solver.values(schema, [fit(constraint, false)]);
      const isEmpty = values.at(0) === undefined || (values.at(0) === null && values.at(1) === undefined);
      if (isEmpty && !values.doubtful) return { found: "none" };
      return searchOf(map(accepted(values, schema), (value) => ({ value })));
    },
    collisions: (before, after) => collisions(solver, before, after),
    ruleViolations: (before, after, rule) => ruleViolations(solver, before, after, rule),
    embed: (type, place, trial) => new Stream(() => embed(solver, type, place, trial)),
  };
}
