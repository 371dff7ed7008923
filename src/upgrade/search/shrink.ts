import { isList, isObject, type Json, withValue } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { map, take } from "./lazy.js";

const TRIES = 80;
/** A longer value is large because something asks for that. */
const LONGEST = 4000;

/** Drops the keys and items that a search picked up on its way and that turn out not to matter. */
export function shrink(value: Json, serves: (smaller: Json) => boolean): Json {
  if (typeof value !== "object" || canonicalJson(value).length > LONGEST) return value;
  let best: Json = value;
  let needed = 0;
  for (let tried = 0; tried < TRIES; tried++) {
    const smaller: Json | undefined = [...take(cutsOf(best), needed + 1)][needed];
    if (smaller === undefined) break;
    if (serves(smaller)) best = smaller;
    else needed++;
  }
  return best;
}

/** The value without one of its parts, each part before those inside it. */
function* cutsOf(value: Json): Generator<Json> {
  if (isList(value)) {
    for (const [index, item] of value.entries()) {
      yield value.toSpliced(index, 1);
      yield* map(cutsOf(item), (cut) => value.with(index, cut));
    }
  } else if (isObject(value)) {
    for (const [key, child] of Object.entries(value)) {
      yield withValue(value, [key], undefined);
      yield* map(cutsOf(child), (cut) => withValue(value, [key], cut));
    }
  }
}
