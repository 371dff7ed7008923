import { propertyName } from "../../apiserver/cel/names.js";
import { is } from "../../apiserver/cel/value.js";
import { keywordFlaws } from "../../apiserver/validation/keywords.js";
import type { Schema } from "../../schema/schema.js";
import { less } from "./comparisons.js";
import { type Claim, FALSE, TRUE } from "./logic.js";
import { element, property } from "./places.js";
import { valuesOf } from "./same-reading.js";
import { always, type Cases, type Item, type Proof, type Term } from "./terms.js";

/** Names a list or map whichever schema it is seen through. */
export function idOf(term: Term): string {
  return term.place && valuesOf(term.place.before) ? term.place.id : term.key;
}

/** The items of a list that is written out or constant. */
export function itemsOf(proof: Proof, { items, value }: Term): readonly Item[] | undefined {
  return (
    items ??
    (is(value, "list") ? value.map((item) => ({ present: TRUE, cases: always(proof.constant(item)) })) : undefined)
  );
}

/** A field, map value or list item. Undefined where nothing is known of it. */
export function lookUp(proof: Proof, from: Term, key: Term): Item | undefined {
  const { place, value } = from;
  if (is(value, "map") && key.value !== undefined) {
    const found = proof.fold(() => ({ type: "optional", value: value.find(key.value ?? null) }));
    const inner = found?.[0]?.term.inner;
    return found?.[0] && { present: inner ? TRUE : FALSE, cases: inner ? always(inner) : [] };
  }
  if (!place) return undefined;
  if (!valuesOf(place.before)) {
    return from.type === "map" && typeof key.value === "string"
      ? property(proof, place, propertyName(key.value))
      : undefined;
  }
  if (from.type === "list" ? typeof key.value !== "bigint" || key.value < 0n : key.type !== "string") return undefined;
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
): { present: Claim; values: Cases[] } {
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

export function isFilled(proof: Proof, term: Term): Claim {
  return less(proof, proof.constant(0n), sizeTerm(proof, term)).holds;
}

export function sizeOf(proof: Proof, term: Term): Cases {
  if (term.items)
    return countOf(
      proof,
      term.items.map(({ present }) => present),
    );
  const isSized = term.type === "string" || term.type === "list" || term.type === "map" || term.type === "bytes";
  return [{ when: isSized ? TRUE : proof.atom(`sized ${term.key}`), term: sizeTerm(proof, term) }];
}

/** How many of the claims hold. */
export function countOf(proof: Proof, claims: readonly Claim[]): Cases {
  const add = (count: Term, more: bigint): Term => proof.constant((count.value as bigint) + more);
  return claims.reduce(
    (counts, claim) =>
      proof.chain(counts, (count) => [
        { when: claim, term: add(count, 1n) },
        { when: -claim, term: add(count, 0n) },
      ]),
    always(proof.constant(0n)),
  );
}

export function sizeTerm(proof: Proof, term: Term): Term {
  if (term.view?.sameSize) return sizeTerm(proof, term.view.base);
  const { limits } = term.view?.base ?? term;
  const [minimum = 0, maximum] = limits ? sizeLimits(term.view?.base ?? term, limits.schema) : [];
  const schema: Schema = { type: "integer", minimum: term.view ? 0 : minimum, maximum };
  return { key: `size(${idOf(term)})`, type: "int", limits: { schema, exists: limits?.exists ?? TRUE } };
}

function sizeLimits({ type }: Term, schema: Schema): (number | undefined)[] {
  if (type === "string")
    return [Math.max(schema.minLength ?? 0, keywordFlaws("", schema).length > 0 ? 1 : 0), schema.maxLength];
  if (type === "list") return [schema.minItems, schema.maxItems];
  return type === "map" && valuesOf(schema) ? [schema.minProperties, schema.maxProperties] : [];
}
