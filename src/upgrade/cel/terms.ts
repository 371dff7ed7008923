import { Failure, is, optional, type TypeName, typeOf, Unsupported, type Value } from "../../apiserver/cel/value.js";
import { groupBy } from "../../object/collections.js";
import { cached } from "../../object/memoized.js";
import type { Schema } from "../../schema/schema.js";
import { FALSE, GiveUp, Logic, type Proposition, TRUE } from "./logic.js";

/** A value that may not be known. Terms with one key are one value. */
export interface Term {
  readonly key: string;
  readonly type?: TypeName | undefined;
  /** A constant. */
  readonly value?: Value | undefined;
  /** An optional that holds this. */
  readonly inner?: Term | undefined;
  /** A list whose possible items are spelled out. */
  readonly items?: readonly Item[] | undefined;
  /** A list that `filter` or `map` made from `base`. It tells what becomes of one element of the base. */
  readonly view?: { readonly base: Term; at(element: string): Item; readonly sameSize: boolean } | undefined;
  readonly place?: Place | undefined;
  /** Keywords that the value meets, provided that it `exists`. */
  readonly limits?: { readonly schema: Schema; readonly exists: Proposition } | undefined;
}

/** A part of the object. Old rules see it as it was, and the new rule sees it through `after`. */
export interface Place {
  readonly id: string;
  readonly before: Schema;
  readonly after: Schema | undefined;
  readonly exists: Proposition;
  /** The property names that lead here from `self`, where only those do. */
  readonly steps?: readonly string[] | undefined;
  /** Undeclared fields survive here because the list that holds it preserves them. */
  readonly inheritsUnknown?: boolean | undefined;
  readonly mayBeResource?: boolean | undefined;
}

/** What an expression gives: at most one case applies, and none where it gives an error. */
export type Cases = readonly { readonly when: Proposition; readonly term: Term }[];

export interface Item {
  readonly present: Proposition;
  readonly cases: Cases;
}

/** A comparison of a term with a constant. */
export interface Test {
  readonly constant: Value;
  readonly holds: Proposition;
  readonly fails: Proposition;
  run(value: Value): Value;
}

/** A macro over a list or map of unknown size. Its meaning is stated element by element. */
export interface Loop {
  readonly base: string;
  visit(element: string): void;
  /** For a `filter`: how many pass, and whether one element does. */
  readonly tally?: { readonly count: Term; readonly ok: Proposition; passes(element: string): Proposition } | undefined;
  readonly isNew: boolean;
}

const MAX_CASES = 512;

/** One attempt at a proof. */
export class Proof extends Logic {
  /** The parts of the object that have been read, whose old rules may help. */
  readonly places = new Map<string, Place>();
  readonly tests = new Map<string, { readonly term: Term; readonly tests: Test[] }>();
  readonly loops: Loop[] = [];
  /** The elements that have a name, by their list or map. */
  readonly elements = new Map<string, Set<string>>();
  /** Pairs of objects that a rule compares as a whole, with the proposition that they are equal. */
  readonly twins: { readonly a: Place; readonly b: Place; readonly holds: Proposition }[] = [];
  private readonly remembered = new Map<string, unknown>();

  once<T>(key: string, make: () => T): T {
    return cached(this.remembered, key, make) as T;
  }

  /** A short key for a long one. */
  keyFor(text: string): string {
    return `#${this.atom(`key ${text}`)}`;
  }

  name(base: string, element: string): void {
    this.elements.set(base, (this.elements.get(base) ?? new Set<string>()).add(element));
  }

  constant(value: Value): Term {
    if (is(value, "optional") && value.value !== undefined) return some(this.constant(value.value));
    const key = is(value, "list") || is(value, "map") ? `#${this.fresh()}` : spelling(value);
    return { key, type: typeOf(value), value };
  }

  /** Runs real CEL on constants. Undefined when the model cannot. */
  fold(compute: () => Value): Cases | undefined {
    try {
      return always(this.constant(compute()));
    } catch (error) {
      if (error instanceof Failure) return [];
      if (error instanceof Unsupported) return undefined;
      throw error;
    }
  }

  /** The result of a function about which nothing is known, except that equal arguments give equal results. */
  unknown(name: string, args: readonly Term[], type?: TypeName, isTotal = false): Cases {
    const key = this.keyFor(`${name}(${args.map((arg) => arg.key)})`);
    return [{ when: isTotal ? TRUE : this.atom(`ok ${key}`), term: { key, type } }];
  }

  /** Goes on from each case. An error stays an error. */
  chain(cases: Cases, next: (term: Term) => Cases): Cases {
    this.spend();
    const all = cases.flatMap(({ when, term }) => this.only(when, () => next(term)));
    const merged = [...groupBy(all, ({ term }) => term.key).values()];
    if (merged.length > MAX_CASES) throw new GiveUp();
    return merged.map((same) => ({ when: this.or(...same.map(({ when }) => when)), term: same[0].term }));
  }

  only(condition: Proposition, cases: () => Cases): Cases {
    if (condition === FALSE) return [];
    return cases()
      .map(({ when, term }) => ({ when: this.and(condition, when), term }))
      .filter(({ when }) => when !== FALSE);
  }

  succeeds(cases: Cases): Proposition {
    return this.or(...cases.map(({ when }) => when));
  }

  boolean(holds: Proposition, fails: Proposition = -holds): Cases {
    return this.only(TRUE, () => [
      { when: holds, term: this.constant(true) },
      { when: fails, term: this.constant(false) },
    ]);
  }
}

/** Tells apart even constants that are equal, such as `0.0` and `-0.0`, since a function might. */
function spelling(value: Value): string {
  if (typeof value === "number") return `double ${Object.is(value, -0) ? "-0" : value}`;
  return `${typeOf(value)} ${JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}` : part))}`;
}

export function always(term: Term): Cases {
  return [{ when: TRUE, term }];
}

export function some(inner: Term): Term {
  const value = inner.value === undefined ? undefined : optional(inner.value);
  return { key: `some(${inner.key})`, type: "optional", inner, value };
}

export const NONE: Term = {
  key: spelling(optional(undefined)),
  type: "optional",
  value: optional(undefined),
};
