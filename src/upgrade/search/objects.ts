import { defaultedFields } from "../../apiserver/custom/defaults.js";
import { type Json, type JsonDraft, type JsonObject, setKey, withValue } from "../../object/json.js";
import { cached } from "../../object/memoized.js";
import type { Schema } from "../../schema/schema.js";
import { otherKeysOf } from "../nodes.js";
import { type Case, sizesOf } from "./formula.js";
import { fit, type Goal, meets, pinsOf, stepInto } from "./goal.js";
import { type Doubt, distinct, filter, interleave, map, type Stream, take } from "./lazy.js";
import { defaultOf, fieldOf, fieldsOf, freshKeys, requiredOf, SIZE_LIMIT } from "./nodes.js";
import type { ValueSource } from "./value-source.js";

/** The fewest characters that a made-up key and its value take up. */
const ENTRY_SIZE = 15;

/** The smallest object of a case, and then others that differ from it in one field. */
export function* objectsOf(
  solver: ValueSource,
  node: Schema,
  goals: readonly Goal[],
  literals: Case,
  doubt: Doubt,
): Generator<JsonObject> {
  const { least, most } = sizesOf(literals);
  const demands = demandsOf(node, goals, literals);
  const { present, barred, goalsAt } = demands;
  const streams = new Map<string, Stream | undefined>();
  const valuesAt = (key: string): Stream | undefined =>
    cached(streams, key, () => {
      const child = barred.has(key) ? undefined : fieldOf(node, key);
      return child && solver.values(child, goalsAt.get(key) ?? []);
    });
  if (least > most || present.size > most) return;

  const base: JsonDraft = {};
  const add = (key: string): boolean => {
    const value = valuesAt(key)?.first(doubt);
    if (value !== undefined) setKey(base, key, value);
    return value !== undefined;
  };
  for (const key of present.keys()) {
    if (!defaultServes(node, key, demands) && !add(key)) return;
  }

  const fields = fieldsOf(node);
  const spare = (): Iterable<string> => filter(namedKeys(fields, goalsAt), (key) => !present.has(key));
  const fresh = freshKeys((key) => fields.has(key) || goalsAt.has(key) || present.has(key) || barred.has(key));
  // Declared fields make up the least size where they can, and made-up keys the rest.
  const padding = [...take(filter(spare(), add), least - present.size)];
  for (let size = present.size + padding.length; size < least; size++) {
    if (!add(fresh.next().value)) return;
    if (least * ENTRY_SIZE > SIZE_LIMIT) return doubt();
  }
  yield base;

  function* variedKeys(): Generator<string> {
    yield* Object.keys(base);
    yield* present.keys();
    if (Math.max(least, present.size) >= most) return;
    yield* spare();
    if (otherKeysOf(node)) yield fresh.next().value;
  }
  const keys = distinct(variedKeys(), (key) => key);
  const variants = (key: string): Iterable<JsonObject> =>
    map(valuesAt(key) ?? [], (value: Json) => withValue(base, [key], value));
  yield* filter(interleave(map(keys, variants)), (variant) => variant !== base);
}

/** Whether an object may leave a key to its default. */
function defaultServes(node: Schema, key: string, { present, goalsAt }: Demands): boolean {
  const mustBeStated = present.get(key);
  const fallback = defaultOf(node, key);
  if (mustBeStated || fallback === undefined) return false;
  return meets(fallback, fieldOf(node, key) ?? {}, goalsAt.get(key) ?? []);
}

/** One at a time, since a node may have thousands of fields and most searches end with their first value. */
function* namedKeys(fields: ReadonlyMap<string, Schema>, goalsAt: Demands["goalsAt"]): Generator<string> {
  yield* fields.keys();
  yield* filter(goalsAt.keys(), (key) => !fields.has(key));
}

interface Demands {
  /** The keys that the object has after its defaults, and whether it must state them. */
  readonly present: ReadonlyMap<string, boolean>;
  readonly barred: ReadonlySet<string>;
  readonly goalsAt: ReadonlyMap<string, readonly Goal[]>;
}

function demandsOf(node: Schema, goals: readonly Goal[], literals: Case): Demands {
  const present = new Map<string, boolean>();
  const barred = new Set<string>();
  const goalsAt = new Map<string, Goal[]>();
  const demandKey = (key: string, wanted: boolean, mustBeStated: boolean): void => {
    if (wanted) present.set(key, mustBeStated);
    else barred.add(key);
  };
  for (const key of requiredOf(node)) present.set(key, false);
  for (const [key] of defaultedFields(node)) present.set(key, false);
  for (const literal of literals) {
    if (literal.is === "field") cached(goalsAt, literal.key, () => []).push(fit(literal.schema, literal.holds));
    else if (literal.is === "has") demandKey(literal.key, literal.holds, false);
  }
  for (const goal of goals) {
    if (goal.is === "state") demandKey(goal.key, goal.wanted, true);
  }
  for (const pin of pinsOf(goals)) {
    const [step] = pin.place;
    const key = typeof step === "string" ? step : freshKeys((name) => fieldsOf(node).has(name)).next().value;
    present.set(key, true);
    cached(goalsAt, key, () => []).push(stepInto(pin));
  }
  return { present, barred, goalsAt };
}
