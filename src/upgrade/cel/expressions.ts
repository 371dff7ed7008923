import type { Expr } from "../../apiserver/cel/parse.js";
import type { Truth } from "./comparisons.js";
import { TRUE } from "./logic.js";
import type { Cases, Item, Proof, Term } from "./terms.js";

/** Where an expression stands. */
export interface Context {
  readonly proof: Proof;
  readonly scope: ReadonlyMap<string, Cases>;
  /** The expression is part of the new rule. */
  readonly isNew: boolean;
  /** Its macros may name the element that decides them. Only some do, or naming would never end. */
  readonly namesElements: boolean;
}

/** Logical and, or logical or. A decisive term wins over an error in any other. */
export function junction(proof: Proof, terms: readonly Truth[], isOr: boolean): Cases {
  const holds = terms.map((term) => term.holds);
  const fails = terms.map((term) => term.fails);
  return isOr
    ? proof.boolean(proof.or(...holds), proof.and(...fails))
    : proof.boolean(proof.and(...holds), proof.or(...fails));
}

/** The list of these items. It is a constant when they all are. */
export function spelledOut(proof: Proof, items: readonly Item[]): Term {
  const key = proof.keyFor(`[${items.map(({ present, cases }) => `${present}: ${textOf(cases)}`)}]`);
  const values = items.map(({ present, cases }) =>
    present === TRUE && cases[0]?.when === TRUE ? cases[0].term.value : undefined,
  );
  return { key, type: "list", items, value: values.every((value) => value !== undefined) ? values : undefined };
}

export function textOf(cases: Cases): string {
  return `(${cases.map(({ when, term }) => `${when} ${term.key}`)})`;
}

/** The same for expressions that differ only in layout or in the names of their variables, and read the same values. */
export function signatureOf(exprs: readonly Expr[], variables: readonly string[], { proof, scope }: Context): string {
  function spellVariable(name: string, bound: readonly string[]): string {
    if (bound.includes(name)) return `$${bound.lastIndexOf(name)}`;
    const outer = scope.get(name);
    return outer ? textOf(outer) : name;
  }
  function spell(expr: Expr, bound: readonly string[]): string {
    if (expr.op === "literal") return proof.constant(expr.value).key;
    if (expr.op === "ident") return spellVariable(expr.name, bound);
    const inner = expr.op === "macro" ? [...bound, ...expr.variables] : bound;
    const args = expr.args.map((arg, at) => spell(arg, at === 0 ? bound : inner));
    return `${expr.op} ${expr.name} ${inner.length}(${args})`;
  }
  return `${variables.length} ${exprs.map((expr) => spell(expr, variables))}`;
}
