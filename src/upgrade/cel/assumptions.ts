import { compile } from "../../apiserver/cel/compile.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import { equals, truthOf } from "./comparisons.js";
import { type Proposition, TRUE } from "./logic.js";
import { meaningOf } from "./meaning.js";
import { isStated, property, read } from "./places.js";
import { keepsUnknown } from "./same-reading.js";
import { always, type Cases, type Item, NONE, type Place, type Proof, some } from "./terms.js";

/** `oldSelf` as a rule with `optionalOldSelf` sees it. */
export function optionalOf(proof: Proof, { present, cases }: Item): Cases {
  return [
    ...proof.only(present, () => proof.chain(cases, (term) => always(some(term)))),
    ...proof.only(-present, () => always(NONE)),
  ];
}

/** Records that some old rules at a place hold. `stored` is the place of `oldSelf` at the top. */
export function assumeRules(
  proof: Proof,
  rules: readonly CelRule[],
  place: Place,
  stored: Place,
  namesElements: boolean,
): void {
  for (const { rule, optionalOldSelf } of rules) {
    const { expr, usesOldSelf } = compile(rule);
    const twin = usesOldSelf ? storedTwin(proof, place, stored) : undefined;
    if (!expr || (usesOldSelf && !twin)) continue;
    const scope = new Map([["self", read(proof, place)]]);
    if (twin) scope.set("oldSelf", optionalOldSelf ? optionalOf(proof, twin) : twin.cases);
    const { holds } = truthOf(proof, meaningOf(expr, { proof, scope, isNew: false, namesElements }));
    proof.given([place.exists, twin && !optionalOldSelf ? twin.present : TRUE], holds);
  }
}

function storedTwin(proof: Proof, { steps }: Place, stored: Place): Item | undefined {
  if (!steps) return undefined;
  let cases = read(proof, stored);
  let present = stored.exists;
  for (const name of steps) {
    const parent = cases[0]?.term.place;
    const child = parent && property(proof, parent, name);
    if (!child) return undefined;
    cases = child.cases;
    present = proof.and(present, child.present);
  }
  return { present, cases };
}

/** Records that equal objects have equal values of one property. */
export function assumeTwinField(proof: Proof, { a, b, holds }: Proof["twins"][number], name: string): void {
  const left = property(proof, { ...a, after: undefined }, name);
  const right = property(proof, { ...b, after: undefined }, name);
  // An object that keeps unknown fields can equal one with other keys.
  if (!left || !right || keepsUnknown(a.before)) return;
  const equal = [holds, a.exists, b.exists];
  proof.given(equal, -proof.differ(left.present, right.present));
  for (const x of left.cases) {
    for (const y of right.cases)
      proof.given([...equal, left.present, x.when, y.when], equals(proof, x.term, y.term).holds);
  }
}

/** Records what allOf, anyOf, oneOf and not say about which fields an object has. */
export function assumeBranches(proof: Proof, place: Place): void {
  const hasKey = (name: string): Proposition => {
    const child = place.before.properties?.get(name);
    const stated = isStated(proof, place, name);
    return child && !child.nullable ? stated : proof.or(stated, proof.atom(`null ${place.id} ${name}`));
  };
  const fits = (branch: Schema): Proposition => {
    const { required = [], allOf, anyOf, oneOf, not, ...rest } = branch;
    const saysMore = Object.values(rest).some((keyword) => keyword !== undefined);
    return proof.and(...required.map(hasKey), fitsBranches(branch), saysMore ? proof.fresh() : TRUE);
  };
  const fitsBranches = ({ allOf = [], anyOf, oneOf, not }: Schema): Proposition => {
    const choices = oneOf?.map(fits);
    const sole = choices?.map((_, chosen) =>
      proof.and(...choices.map((proposition, at) => (at === chosen ? proposition : -proposition))),
    );
    return proof.and(
      ...allOf.map(fits),
      anyOf ? proof.or(...anyOf.map(fits)) : TRUE,
      sole ? proof.or(...sole) : TRUE,
      not ? -fits(not) : TRUE,
    );
  };
  if (place.before.type === "object") proof.given([place.exists], fitsBranches(place.before));
}
