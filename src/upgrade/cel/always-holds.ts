import { compile } from "../../apiserver/cel/compile.js";
import type { CelRule, Schema } from "../../schema/schema.js";
import { assumeBranches, assumeRules, assumeTwinField, optionalOf } from "./assumptions.js";
import { relateTests, truthOf } from "./comparisons.js";
import { GiveUp, TRUE } from "./logic.js";
import { relateCounts } from "./loops.js";
import { meaningOf } from "./meaning.js";
import { withNewDefault } from "./places.js";
import { relatedRules } from "./related-rules.js";
import { type Place, Proof } from "./terms.js";

/** Each attempt uses more of the old schema than the one before, and costs more. */
const ATTEMPTS = [
  { usesOldRules: false, namesOldElements: false },
  { usesOldRules: true, namesOldElements: false },
  { usesOldRules: true, namesOldElements: true },
];

/**
 * States the rule and the old schema as propositions, and asks a SAT solver whether the rule can be anything but true.
 * What is not understood becomes a free proposition, so it can cost a proof but never make one.
 */
export function alwaysHolds(rule: CelRule, before: Schema, after: Schema): boolean {
  return ATTEMPTS.some((attempt) => {
    try {
      return prove(rule, before, after, attempt);
    } catch (error) {
      if (error instanceof GiveUp) return false;
      throw error;
    }
  });
}

function prove(rule: CelRule, before: Schema, after: Schema, attempt: (typeof ATTEMPTS)[number]): boolean {
  const { expr, usesOldSelf } = compile(rule.rule);
  if (!expr) return false;
  const proof = new Proof();
  const top = (id: string): Place => ({ id, before, after, exists: proof.atom(`has ${id}`), mayBeResource: true });
  const current = { ...top("self"), steps: [] };
  const stored = top("oldSelf");
  const self = withNewDefault(proof, current, current.exists);
  const scope = new Map([["self", self.cases]]);
  let applies = TRUE;
  if (usesOldSelf) {
    const { cases, present } = withNewDefault(proof, stored, stored.exists);
    // A create has no stored value, not even a default.
    const oldSelf = { cases, present: proof.and(present, proof.atom("is an update")) };
    proof.given([stored.exists], proof.atom("is an update"));
    scope.set("oldSelf", rule.optionalOldSelf ? optionalOf(proof, oldSelf) : cases);
    if (!rule.optionalOldSelf) applies = oldSelf.present;
  }
  const { holds } = truthOf(proof, meaningOf(expr, { proof, scope, isNew: true, namesElements: true }));
  saturate(proof, (place) => {
    assumeBranches(proof, place);
    if (!attempt.usesOldRules) return;
    const rules = place.id === current.id ? relatedRules(before, rule) : (place.before.rules ?? []);
    assumeRules(proof, rules, place, { ...stored, after: undefined }, attempt.namesOldElements);
  });
  relateTests(proof);
  return proof.proves(proof.or(-self.present, -applies, holds));
}

/** Each step may read further places and start further loops, so this goes on until none is left to do. */
function saturate(proof: Proof, assume: (place: Place) => void): void {
  const done = new Set<string>();
  const once = (key: string, step: () => void): void => {
    if (done.has(key)) return;
    done.add(key);
    proof.spend();
    step();
  };
  for (let known = -1; known < done.size; ) {
    known = done.size;
    for (const place of proof.places.values()) once(`place ${place.id}`, () => assume(place));
    assumeEqualFields(proof, once);
    visitElements(proof, once);
  }
  relateFilters(proof);
}

/** Runs a step unless one with that key has run. */
type Once = (key: string, step: () => void) => void;

function assumeEqualFields(proof: Proof, once: Once): void {
  for (const twins of proof.twins) {
    const names = [...(twins.a.before.properties?.keys() ?? [])];
    const isRead = (name: string): boolean => proof.places.has(`${twins.a.id}.${JSON.stringify(name)}`);
    for (const name of names.filter(isRead)) {
      once(`twins ${twins.holds} ${name}`, () => assumeTwinField(proof, twins, name));
    }
  }
}

function visitElements(proof: Proof, once: Once): void {
  for (const [index, loop] of proof.loops.entries()) {
    for (const element of proof.elements.get(loop.base) ?? []) once(`${index} ${element}`, () => loop.visit(element));
  }
}

/** Each filter of the new rule, with each old one of the same list. */
function relateFilters(proof: Proof): void {
  const filters = proof.loops.filter(({ tally }) => tally);
  for (const fresh of filters.filter(({ isNew }) => isNew)) {
    const olds = filters.filter(({ isNew, base }) => !isNew && base === fresh.base);
    for (const old of olds) relateCounts(proof, fresh, old);
  }
}
