import type { RuleHints } from "../../apiserver/rule-engine.js";
import type { Position } from "../../object/edit.js";
import { getKey, isList, isObject, type Json, type JsonObject, withValue } from "../../object/json.js";
import { cached, weaklyMemoized } from "../../object/memoized.js";
import type { Schema } from "../../schema/schema.js";
import { otherKeysOf } from "../nodes.js";
import { hintedKeys, hintedValues, sizesNear } from "./hinted.js";
import type { Fault } from "./judge.js";
import { interleave, map, Stream, take } from "./lazy.js";
import { isUnique, lengthen } from "./lists.js";
import { defaultOf, fieldOf, fieldsOf, freshKeys, itemsOf } from "./nodes.js";
import type { ValueSource } from "./value-source.js";

/** A value, or the lack of one. */
type Slot = Json | undefined;

const EVERY = "*";
/** Lists and maps are only grown up to this size to meet a number in a rule. */
const GROWTH_LIMIT = 2048;

/** Small changes to a value, at the places that a rule reads and towards the constants that it holds. */
export class Editor {
  private readonly hinted = weaklyMemoized((_: Schema) => new Map<RuleHints, Stream>());
  private readonly hintsByRule = new Map<string, RuleHints | undefined>();

  constructor(private readonly solver: ValueSource) {}

  hintsOf(rule: string): RuleHints | undefined {
    return cached(this.hintsByRule, rule, () => this.solver.judge.rules?.hints(rule));
  }

  valuesFor(node: Schema, hints: RuleHints): Stream {
    return cached(this.hinted(node), hints, () => new Stream(() => hintedValues(this.solver, node, hints)));
  }

  /** The places take turns. A result may break the node's keywords. */
  edits(value: Json, node: Schema, fault: Fault): Iterable<Json> {
    return interleave(this.editsByPlace(value, node, fault));
  }

  editsByPlace(value: Json, node: Schema, { location, rule }: Fault): Iterable<Json>[] {
    const hints = this.hintsOf(rule.rule);
    if (!hints) return [];
    return placesOf(hints).map((place) => defined(this.along(value, node, [...location, ...place], hints)));
  }

  /** The value with each edit at a path below it. */
  private *along(value: Slot, node: Schema, [step, ...rest]: Position, hints: RuleHints): Generator<Slot> {
    if (step === undefined) return yield* this.here(value, node, hints);
    const name = typeof step === "string" && step !== EVERY ? step : undefined;
    const base = value ?? this.simplest(node, name);
    if (value === undefined && base !== undefined) yield base;
    if (isList(base) && name === undefined) yield* this.inList(base, node, step, rest, hints);
    else if (isObject(base)) yield* this.inObject(base, node, name ?? someMapKey(base, node), rest, hints);
  }

  private simplest(node: Schema, statedKey: string | undefined): Slot {
    const values = statedKey === undefined ? this.solver.values(node, []) : this.solver.valuesWith(node, statedKey);
    return values.at(0);
  }

  /** Without an index, it edits the last item, a further one, the first, and all at once. */
  private inList(
    list: readonly Json[],
    node: Schema,
    step: string | number,
    rest: Position,
    hints: RuleHints,
  ): Iterable<Json> {
    const editsOf = (index: number): Iterable<Json> => defined(this.along(list[index], itemsOf(node), rest, hints));
    const at = (index: number): Iterable<Json> => map(editsOf(index), (item) => list.toSpliced(index, 1, item));
    if (typeof step === "number") return at(step);
    const indexes = new Set([Math.max(list.length - 1, 0), list.length, 0]);
    const sources = [...indexes].map(at);
    if (list.length > 1 && !isUnique(node)) sources.push(map(editsOf(0), (item) => list.map(() => item)));
    return interleave(sources);
  }

  private *inObject(object: JsonObject, node: Schema, key: string, rest: Position, hints: RuleHints): Generator<Json> {
    const child = fieldOf(node, key);
    if (!child) return;
    const stated = getKey(object, key);
    const current = stated === undefined && rest.length > 0 ? defaultOf(node, key) : stated;
    yield* map(this.along(current, child, rest, hints), (next) => withValue(object, [key], next));
  }

  private *here(value: Slot, node: Schema, hints: RuleHints): Generator<Slot> {
    if (value !== undefined) yield undefined;
    const values = this.valuesFor(node, hints);
    if (isList(value)) yield* interleave<Json>([this.resized(value, node, hints), values]);
    else if (isObject(value)) yield* interleave<Json>([this.rekeyed(value, node, hints), values]);
    else if (typeof value === "string" && !node.enum) {
      const joined = hints.strings.flatMap((text) => [text + value, value + text]);
      // A rule's own strings and their neighbours read better than two strings joined.
      yield* take(values, hints.strings.length * 3 + 2);
      yield* interleave<Json>([joined, values]);
    } else yield* values;
  }

  private *resized(list: readonly Json[], node: Schema, hints: RuleHints): Generator<Json> {
    const [first] = list;
    if (first !== undefined) yield* [list.slice(0, -1), [...list, first]];
    const limit = Math.min(node.maxItems ?? GROWTH_LIMIT, GROWTH_LIMIT);
    for (const size of [list.length + 1, ...sizesNear(hints, limit)]) {
      const resized = size <= list.length ? list.slice(0, size) : lengthen(this.solver, node, list, size);
      if (resized) yield resized;
      if (first !== undefined && size > list.length + 1)
        yield Array.from({ length: size }, (_, at) => list[at] ?? first);
    }
  }

  private *rekeyed(object: JsonObject, node: Schema, hints: RuleHints): Generator<Json> {
    const others = otherKeysOf(node);
    const filler = others && this.solver.values(others, []).at(0);
    if (filler === undefined) return;
    const last = Object.keys(object).findLast((key) => !fieldsOf(node).has(key));
    for (const key of hintedKeys(this.solver, hints)) {
      if (getKey(object, key) !== undefined) continue;
      if (last !== undefined) yield withValue(withValue(object, [last], undefined), [key], getKey(object, last));
      yield withValue(object, [key], filler);
    }
    for (const size of sizesNear(hints, GROWTH_LIMIT)) {
      const entries = Object.entries(object);
      const fresh = freshKeys((key) => getKey(object, key) !== undefined);
      while (entries.length < size) entries.push([fresh.next().value, filler]);
      yield Object.fromEntries(entries);
    }
  }
}

/** The last key that is no declared field, or else a new one. */
function someMapKey(object: JsonObject, node: Schema): string {
  const isDeclared = (key: string): boolean => fieldsOf(node).has(key);
  return Object.keys(object).findLast((key) => !isDeclared(key)) ?? freshKeys(isDeclared).next().value;
}

/** What a rule reads, and then all that leads there. */
const placesOf = weaklyMemoized(({ paths }: RuleHints): Position[] => {
  const leading = paths.flatMap((path) => path.map((_, length) => path.slice(0, length)).reverse());
  return [...new Map([...paths, ...leading, []].map((path) => [JSON.stringify(path), path])).values()];
});

function* defined(slots: Iterable<Slot>): Generator<Json> {
  for (const slot of slots) if (slot !== undefined) yield slot;
}
