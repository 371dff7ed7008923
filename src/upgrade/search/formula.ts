import type { Json } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";
import type { Doubt } from "./lazy.js";

/** A fact that is true or false of one value. */
export type Fact =
  /** It has at least so many characters, items or keys. */
  | { readonly is: "size"; readonly least: number }
  | { readonly is: "enum"; readonly values: readonly Json[] }
  | { readonly is: "pattern" | "format"; readonly text: string }
  | { readonly is: "minimum" | "maximum"; readonly limit: number; readonly exclusive: boolean }
  | { readonly is: "multiple"; readonly step: number }
  | { readonly is: "has"; readonly key: string }
  /** The value under the key fits. It says nothing when the key is absent. */
  | { readonly is: "field"; readonly key: string; readonly schema: Schema }
  | { readonly is: "items"; readonly schema: Schema };

interface Atom {
  readonly op: "atom";
  /** Equal facts have the same, whichever schema states them. */
  readonly id: string;
  readonly fact: Fact;
}

export type Formula =
  | boolean
  | Atom
  | { readonly op: "not"; readonly part: Formula }
  | { readonly op: "all" | "one"; readonly parts: readonly Formula[] };

export type Literal = Fact & { readonly holds: boolean };
/** Facts that together make a formula true, whatever the others are. */
export type Case = readonly Literal[];

export function atom(fact: Fact): Formula {
  const id = JSON.stringify(fact, (_, value: unknown) => {
    if (value instanceof Map) return [...value];
    return typeof value === "bigint" ? { bigint: String(value) } : value;
  });
  return { op: "atom", id, fact };
}

export function not(part: Formula): Formula {
  if (typeof part === "boolean") return !part;
  return part.op === "not" ? part.part : { op: "not", part };
}

export function all(formulas: readonly Formula[]): Formula {
  if (formulas.includes(false)) return false;
  const parts = formulas.flatMap((part) => {
    if (typeof part === "boolean") return [];
    return part.op === "all" ? part.parts : [part];
  });
  return parts.length > 1 ? { op: "all", parts } : (parts[0] ?? true);
}

export function any(formulas: readonly Formula[]): Formula {
  return not(all(formulas.map(not)));
}

export function exactlyOne(formulas: readonly Formula[]): Formula {
  const parts = formulas.filter((part) => typeof part !== "boolean");
  const certain = formulas.filter((part) => part === true).length;
  if (certain > 0) return certain === 1 && all(parts.map(not));
  return parts.length > 1 ? { op: "one", parts } : (parts[0] ?? false);
}

const SPLIT_BUDGET = 5000;

/** Splits a formula into cases that cover it. Those with fewer keys and earlier alternatives tend to come first. */
export function casesOf(formula: Formula, doubt: Doubt): Iterable<Case> {
  let budget = SPLIT_BUDGET;
  function* split(rest: Formula, known: Case): Generator<Case> {
    if (rest === true) yield known;
    if (typeof rest === "boolean") return;
    if (budget-- <= 0) return doubt();
    const forced = forcedAtoms(rest);
    for (const choice of forced.size > 0 ? [forced] : choicesFor(rest)) {
      const literals = [...choice.values()];
      yield* split(assume(rest, choice), [...known, ...literals]);
    }
  }
  return split(formula, []);
}

type Choice = ReadonlyMap<string, Literal>;

function forcedAtoms(formula: Exclude<Formula, boolean>): Choice {
  const forced = new Map<string, Literal>();
  for (const part of formula.op === "all" ? formula.parts : [formula]) {
    if (typeof part === "boolean") continue;
    const isNegated = part.op === "not";
    const inner = isNegated ? part.part : part;
    if (typeof inner === "object" && inner.op === "atom") forced.set(inner.id, { ...inner.fact, holds: !isNegated });
  }
  return forced;
}

function choicesFor(formula: Formula): Choice[] {
  const atoms = atomsOf(formula);
  const chosen = atoms.findLast(({ fact }) => fact.is === "has") ?? atoms[0];
  if (!chosen) return [];
  const simpler = chosen.fact.is !== "has" && chosen.fact.is !== "size";
  return [simpler, !simpler].map((holds) => new Map([[chosen.id, { ...chosen.fact, holds }]]));
}

function atomsOf(formula: Formula): Atom[] {
  if (typeof formula === "boolean") return [];
  if (formula.op === "atom") return [formula];
  return formula.op === "not" ? atomsOf(formula.part) : formula.parts.flatMap(atomsOf);
}

function assume(formula: Formula, choice: Choice): Formula {
  if (typeof formula === "boolean") return formula;
  if (formula.op === "atom") return choice.get(formula.id)?.holds ?? formula;
  if (formula.op === "not") return not(assume(formula.part, choice));
  const parts = formula.parts.map((part) => assume(part, choice));
  return formula.op === "all" ? all(parts) : exactlyOne(parts);
}

/** The sizes that a case allows, both ends included. */
export function sizesOf(literals: Case): { least: number; most: number } {
  let least = 0;
  let most = Number.POSITIVE_INFINITY;
  for (const literal of literals) {
    if (literal.is !== "size") continue;
    if (literal.holds) least = Math.max(least, literal.least);
    else most = Math.min(most, literal.least - 1);
  }
  return { least, most };
}
