import type { Json } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import { filled } from "./filled.js";
import { sizesNear } from "./hinted.js";
import { conforms } from "./judge.js";
import { distinct, filter, take } from "./lazy.js";
import { fieldOf } from "./nodes.js";
import type { Solver } from "./solver.js";

const NEAR_EDITS = 250;
const MIXTURES = 200;
const WALKS = 25;
const WALK_LENGTH = 12;
/** A walk picks among the first few edits of a place, which are the likeliest to matter. */
const WALK_CHOICES = 10;

/**
 * Values that a node's keywords accept and that differ where a rule looks: the simplest, those an edit or two away,
 * and then mixtures and longer walks, for a rule that only a coincidence of several fields breaks.
 */
export function neighbourhood(solver: Solver, node: Schema, rule: CelRule): Iterable<Json> {
  const site = { location: [], rule };
  const isUsable = (value: Json): boolean => value !== null && conforms(value, node);

  const hints = solver.editor.hintsOf(rule.rule);
  const paths = hints?.paths ?? [];
  const simplest = (leaf: Schema): Json | undefined => solver.values(leaf, []).at(0);
  const filledTo = (size: number, scalarFor = simplest): Json[] =>
    [filled(solver, node, paths, size, scalarFor) ?? null].filter(isUsable);

  /** Every place at once gets a value of its own, more often an early one. */
  function* mixtures(): Generator<Json> {
    const below = sequence();
    const sizes = [1, 2, 16, ...(hints ? sizesNear(hints, 16) : [])];
    const scalarFor = (leaf: Schema): Json | undefined => {
      const values = hints ? [...take(solver.editor.valuesFor(leaf, hints), 2 ** below(6))] : [];
      return values[below(values.length)];
    };
    for (let count = 0; count < MIXTURES; count++) yield* filledTo(sizes[below(sizes.length)] ?? 1, scalarFor);
  }

  function* seeds(): Generator<Json> {
    yield* take(solver.values(node, []), 1);
    const keys = new Set(paths.flatMap((path) => path.slice(0, 1)));
    for (const key of keys) if (key !== "*" && fieldOf(node, key)) yield* take(solver.valuesWith(node, key), 1);
    yield* filledTo(2);
    yield* take(solver.values(node, []), 3);
  }

  function* near(found: Json[]): Generator<Json> {
    for (const value of found) yield* solver.editor.edits(value, node, site);
  }

  function* walks(starts: readonly Json[]): Generator<Json> {
    const below = sequence();
    for (let count = 0; count < WALKS; count++) {
      const start = starts[below(starts.length)];
      if (start !== undefined) yield* walk(start, below);
    }
  }

  function* walk(start: Json, below: Random): Generator<Json> {
    let value = start;
    for (let step = 0; step < WALK_LENGTH; step++) {
      const edited = pickEdit(solver.editor.editsByPlace(value, node, site), below);
      if (edited === undefined || !isUsable(edited)) continue;
      value = edited;
      yield value;
    }
  }

  function* all(): Generator<Json> {
    const found: Json[] = [];
    const fresh = function* (): Generator<Json> {
      yield* seeds();
      yield* take(near(found), NEAR_EDITS * 4);
    };
    for (const value of take(filter(distinct(fresh(), canonicalJson), isUsable), NEAR_EDITS)) {
      found.push(value);
      yield value;
    }
    if (node.type !== "object" && node.type !== "array") return;
    yield* mixtures();
    yield* walks(found);
    for (const size of [16, 256, 2048]) yield* filledTo(size);
  }
  return distinct(all(), canonicalJson);
}

function pickEdit(places: readonly Iterable<Json>[], below: Random): Json | undefined {
  const place = places[below(places.length)] ?? [];
  const edits = [...take(place, 1 + below(WALK_CHOICES))];
  return edits.length < 4 ? edits[below(edits.length)] : edits.at(-1);
}

/** Gives a whole number below the limit. */
type Random = (limit: number) => number;

/** The same arbitrary numbers on every run. */
function sequence(): Random {
  let state = 1;
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}
