import type { Json } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";
import type { Goal } from "./goal.js";
import type { Judge } from "./judge.js";
import type { Doubt, Stream } from "./lazy.js";

/** What the builders of lists, objects and edits ask of the solver, to get the parts of their values. */
export interface ValueSource {
  readonly judge: Judge;
  /** When the stream is empty and not doubtful, there is no such value. Null counts where the node allows it. */
  values(node: Schema, goals: readonly Goal[]): Stream;
  /** Objects that state a key. */
  valuesWith(node: Schema, key: string): Stream;
  /** Values that the node's own CEL rules have yet to see. */
  drafts(node: Schema, goals: readonly Goal[], doubt: Doubt): Iterable<Json>;
}
