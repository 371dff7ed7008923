import { withDefaults } from "../../apiserver/custom/defaults.js";
import { mapKeyOf } from "../../apiserver/validation/correlate.js";
import { isObject, type Json, type JsonObject, withValue } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import type { Schema } from "../../schema/schema.js";
import { domainOf } from "./domain.js";
import { type Case, sizesOf } from "./formula.js";
import { fit, type Goal, meets, pinsOf, stepInto } from "./goal.js";
import { conforms } from "./judge.js";
import { type Doubt, interleave, map, product, type Stream, take } from "./lazy.js";
import { fieldOf, itemsOf, SIZE_LIMIT } from "./nodes.js";
import type { ValueSource } from "./value-source.js";

/** How many useless items in a row end the search for one more. */
const MISSES = 64;

export function isUnique({ listType }: Schema): boolean {
  return listType === "set" || listType === "map";
}

/** Equal for two items that a list of unique items takes for duplicates. */
export function identityOf(item: Json, list: Schema): string {
  const value = withDefaults(item, list.items);
  return list.listType === "map" ? mapKeyOf(value, list) : canonicalJson(value);
}

/** The shortest lists of a case. */
export function* listsOf(
  solver: ValueSource,
  node: Schema,
  goals: readonly Goal[],
  literals: Case,
  doubt: Doubt,
): Generator<readonly Json[]> {
  const { least, most } = sizesOf(literals);
  if (least > most || (least > 1 && least > capacityOf(node))) return;
  const item = itemsOf(node);
  const tests = literals.flatMap((literal) => (literal.is === "items" ? [literal] : []));
  const ofAll = tests.filter(({ holds }) => holds).map(({ schema }) => fit(schema));
  const ofSome = [
    ...pinsOf(goals).map(stepInto),
    ...tests.filter(({ holds }) => !holds).map(({ schema }) => fit(schema, false)),
  ];
  const mayBeEmpty = least === 0 && ofSome.length === 0;
  // A list of scalars reads better with an item. An object would bring its own required fields.
  const emptyFirst = mayBeEmpty && (item.type === "object" || most === 0);
  if (emptyFirst) yield [];
  if (most === 0) return;

  const goalsOfLeads = ofSome.length > 0 ? ofSome.map((goal) => [...ofAll, goal]) : [ofAll];
  const leads = goalsOfLeads.map((ofLead) => solver.values(item, ofLead));
  if (leads.some((stream) => stream.first(doubt) === undefined)) {
    if (mayBeEmpty) yield [];
    return;
  }
  // From here on a list may well exist, so failing to build one proves nothing.
  doubt();
  const shape = { node, least, most, ofAll };
  const [first, ...rest] = leads as [Stream, ...Stream[]];
  const others = rest.map((stream) => stream.at(0) as Json);
  const apart = listsLedBy(solver, shape, first, others);
  const together = rest.length > 0 ? listsLedBy(solver, shape, solver.values(item, [...ofAll, ...ofSome]), []) : [];
  yield* interleave([together, apart, mayBeEmpty ? [[]] : []]);
}

interface ListShape {
  readonly node: Schema;
  readonly least: number;
  readonly most: number;
  /** What every item must meet. */
  readonly ofAll: readonly Goal[];
}

/** For each lead, lists that start with it and the `others`. It stops once no lead is likely to give one. */
function* listsLedBy(
  solver: ValueSource,
  shape: ListShape,
  leads: Stream,
  others: readonly Json[],
): Generator<readonly Json[]> {
  const { node, least, most, ofAll } = shape;
  const length = others.length + 1;
  const variedLength = Math.max(least, 2);
  const canVary = length < variedLength && variedLength <= most;
  for (const lead of leads) {
    const isTooLarge = least * (canonicalJson(lead).length + 1) > SIZE_LIMIT * 2;
    if (length > most || isTooLarge) return;
    const start = [lead, ...others];
    if (length >= least) yield start;
    else if (!isUnique(node)) yield [...start, ...new Array<Json>(least - length).fill(lead)];
    if (!canVary) continue;
    const varied = lengthen(solver, node, start, variedLength, ofAll);
    if (varied) yield varied;
    else if (least > 1) return;
  }
}

/** How many different items a list of unique items can have at most. */
function capacityOf(list: Schema): number {
  const countOf = (node: Schema | undefined): number => (node && domainOf(node)?.length) ?? Number.POSITIVE_INFINITY;
  const item = itemsOf(list);
  if (list.listType !== "map") return countOf(list.listType === "set" ? item : undefined);
  const counts = (list.listMapKeys ?? []).map((key) => {
    const field = fieldOf(item, key);
    return countOf(field) + Number(!item.required?.includes(key) && field?.default === undefined);
  });
  return counts.reduce((total, count) => total * count, 1) + Number(item.nullable === true);
}

/** Adds items that differ from the others until a list has a size. Undefined when too few are found. */
export function lengthen(
  solver: ValueSource,
  list: Schema,
  start: readonly Json[],
  size: number,
  goals: readonly Goal[] = [],
): Json[] | undefined {
  const item = itemsOf(list);
  const items = [...start];
  const seen = new Set(start.map((value) => identityOf(value, list)));
  const stream = solver.values(item, goals);
  const model = stream.at(0);
  const copies = isObject(model) ? rekeyed(solver, list, model) : [];
  const fitsItem = (value: Json): boolean =>
    meets(value, item, goals) && conforms(value, item) && solver.judge.faults(value, item).length === 0;

  function addFrom(source: Iterable<Json>, isUsable: (value: Json) => boolean): void {
    if (items.length >= size) return;
    let misses = 0;
    for (const value of source) {
      const identity = identityOf(value, list);
      if (!seen.has(identity) && isUsable(value)) {
        misses = 0;
        seen.add(identity);
        items.push(value);
      } else {
        misses++;
      }
      if (items.length >= size || misses > MISSES + start.length) return;
    }
  }

  for (const source of copies) addFrom(source, fitsItem);
  addFrom(stream, () => true);
  return items.length >= size ? items : undefined;
}

/** Copies of an item under other keys. Without list keys, a rule may take any stated field for one. */
function rekeyed(solver: ValueSource, list: Schema, model: JsonObject): Iterable<Json>[] {
  const keys = list.listMapKeys ?? Object.keys(model);
  const streams = keys.map((key) => solver.values(fieldOf(itemsOf(list), key) ?? {}, []));
  const copy = (values: readonly (Json | undefined)[]): Json =>
    keys.reduce((item, key, at) => (values[at] === undefined ? item : withValue(item, [key], values[at])), model);
  function* inStep(): Generator<Json> {
    for (let index = 0; streams.some((stream) => stream.at(index) !== undefined); index++) {
      yield copy(streams.map((stream, at) => (at === 0 || !list.listMapKeys ? stream.at(index) : undefined)));
    }
  }
  function* combined(): Generator<Json> {
    yield* map(product(streams.map((stream) => [...take(stream, MISSES)])), copy);
  }
  return [inStep(), combined()];
}
