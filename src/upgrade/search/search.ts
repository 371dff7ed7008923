import type { Json } from "../../object/json.js";
import { Stream } from "./lazy.js";

/** A value to try at some node. With `previous`, it is an update from that value. */
export interface Trial {
  readonly value: Json;
  readonly previous?: Json | undefined;
}

/** The outcome of a search for counterexamples at one node of a schema. */
export type Search =
  /** Proved: there is none. */
  | { readonly found: "none" }
  /** Neither a proof nor an example. */
  | { readonly found: "undecided" }
  /** At least one, the simplest first. Later ones are made only when asked for, as rules higher up may refuse the first. */
  | { readonly found: "examples"; readonly trials: Iterable<Trial> };

/** The outcome of a search that can find but not prove. Its trials can be read more than once. */
export function searchOf(found: Iterable<Trial>): Search {
  const trials = new Stream(() => found);
  return trials.at(0) ? { found: "examples", trials } : { found: "undecided" };
}
