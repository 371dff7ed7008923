import { propertyName } from "../../apiserver/cel/names.js";
import { is } from "../../apiserver/cel/value.js";
import { keywordFlaws } from "../../apiserver/validation/keywords.js";
import type { Schema } from "../../schema/schema.js";
import { less } from "./comparisons.js";
import { FALSE, type Proposition, TRUE } from "./logic.js";
import { element, property } from "./places.js";
import { valuesOf } from "./same-reading.js";
import { always, type Cases, type Item, type Place, type Proof, type Term } from "./terms.js";

/** Names a list or map whichever schema it is seen through. */
export function idOf(term: Term): string {
  return term.place && valuesOf(term.place.before) ? term.place.id : term.key;
}

/** The items of a list that is written out or constant. */
export function itemsOf(proof: Proof, { items, value }: Term): readonly Item[] | undefined {
  if (items) return items;
  if (!is(value, "list")) return undefined;
  return value.map((item) => ({ present: TRUE, cases: always(proof.constant(item)) }));
}

/** A field, map value or list item. Undefined where nothing is known of it. */
export function lookUp(proof: Proof, from: Term, key: Term): Item | undefined {
  const { place, value } = from;
  if (is(value, "map") && key.value !== undefined) {
    const found = proof.fold(() => ({ type: "optional", value: value.find(key.value ?? null) }));
    if (!found?.[0]) return undefined;
    const { inner } = found[0].term;
    return inner ? { present: TRUE, cases: always(inner) } : { present: FALSE, cases: [] };
  }
  if (!place) return undefined;
  if (valuesOf(place.before)) return elementAt(proof, from, place, key);
  if (from.type !== "map" || typeof key.value !== "string") return undefined;
  return property(proof, place, propertyName(key.value));
}

function elementAt(proof: Proof, from: Term, place: Place, key: Term): Item | undefined {
  const isIndex = typeof key.value === "bigint" && key.value >= 0n;
  const isUsable = from.type === "list" ? isIndex : key.type === "string";
  if (!isUsable) return undefined;
  const item = element(proof, place, key.key);
  proof.name(place.id, key.key);
  if (from.type === "list") {
    proof.given([], -proof.differ(item.present, less(proof, key, sizeTerm(proof, from)).holds));
  } else {
    proof.given([item.present], isFilled(proof, from));
  }
  return item;
}

/** What a macro's variables are bound to at one element of a list or map of unknown size. */
export function bindingsAt(
  proof: Proof,
  range: Term,
  name: string,
  count: number,
): { present: Proposition; values: Cases[] } {
  const opaque = (role: string): Cases => proof.unknown(`${role} of ${name}`, [range]);
  const index = always({ key: `index ${name} of ${range.view ? range.key : idOf(range)}`, type: "int" });
  if (range.view) {
    const { present, cases } = range.view.at(name);
    return { present, values: count === 2 ? [index, cases] : [cases] };
  }
  const isKnown = range.place && valuesOf(range.place.before);
  const item = isKnown && element(proof, range.place, name);
  const present = item ? item.present : proof.atom(`has ${range.key}[${name}]`);
  proof.given([present], isFilled(proof, range));
  if (!item) return { present, values: count === 2 ? [opaque("key"), opaque("value")] : [opaque("element")] };
  if (range.type === "list") return { present, values: count === 2 ? [index, item.cases] : [item.cases] };
  const key = always({ key: name, type: "string" });
  return { present, values: count === 2 ? [key, item.cases] : [key] };
}

export function isFilled(proof: Proof, term: Term): Proposition {
  return less(proof, proof.constant(0n), sizeTerm(proof, term)).holds;
}

export function sizeOf(proof: Proof, term: Term): Cases {
  const presences = term.items?.map(({ present }) => present);
  if (presences) return countOf(proof, presences);
  const isSized = term.type === "string" || term.type === "list" || term.type === "map" || term.type === "bytes";
  return [{ when: isSized ? TRUE : proof.atom(`sized ${term.key}`), term: sizeTerm(proof, term) }];
}

/** How many of the propositions hold. */
function countOf(proof: Proof, propositions: readonly Proposition[]): Cases {
  const add = (count: Term, more: bigint): Term => proof.constant((count.value as bigint) + more);
  return propositions.reduce(
    (counts, proposition) =>
      proof.chain(counts, (count) => [
        { when: proposition, term: add(count, 1n) },
        { when: -proposition, term: add(count, 0n) },
      ]),
    always(proof.constant(0n)),
  );
}

export function sizeTerm(proof: Proof, term: Term): Term {
  if (term.view?.sameSize) return sizeTerm(proof, term.view.base);
  const base = term.view?.base ?? term;
  const { limits } = base;
  const [minimum = 0, maximum] = limits ? sizeLimits(base, limits.schema) : [];
  const schema: Schema = { type: "integer", minimum: term.view ? 0 : minimum, maximum };
  return { key: `size(${idOf(term)})`, type: "int", limits: { schema, exists: limits?.exists ?? TRUE } };
}

function sizeLimits({ type }: Term, schema: Schema): (number | undefined)[] {
  if (type === "string") {
    const refusesEmpty = keywordFlaws("", schema).length > 0;
    return [Math.max(schema.minLength ?? 0, refusesEmpty ? 1 : 0), schema.maxLength];
  }
  if (type === "list") return [schema.minItems, schema.maxItems];
  return type === "map" && valuesOf(schema) ? [schema.minProperties, schema.maxProperties] : [];
}
