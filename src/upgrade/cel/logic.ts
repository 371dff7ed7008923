import { isUnsatisfiable } from "./solver.js";

/** A proposition: a variable's number, negative when negated. */
export type Proposition = number;

export const TRUE: Proposition = 1;
export const FALSE: Proposition = -1;

const MAX_STEPS = 100_000;

/** Ends an attempt at a proof. */
export class GiveUp {}

/** Propositions, and what is known about them. The same name or conjunction is always the same variable. */
export class Logic {
  private readonly variables = new Map<string, Proposition>();
  private readonly clauses: Proposition[][] = [[TRUE]];
  private steps = 0;

  spend(): void {
    if (++this.steps > MAX_STEPS) throw new GiveUp();
  }

  atom(name: string): Proposition {
    this.spend();
    if (!this.variables.has(name)) this.variables.set(name, this.variables.size + 2);
    return this.variables.get(name) as Proposition;
  }

  fresh(): Proposition {
    return this.atom(`fresh ${this.variables.size}`);
  }

  and(...propositions: Proposition[]): Proposition {
    const parts = new Set(propositions.filter((proposition) => proposition !== TRUE));
    if (parts.has(FALSE) || propositions.some((proposition) => parts.has(-proposition))) return FALSE;
    const sorted = [...parts].sort((a, b) => a - b);
    if (sorted.length <= 1) return sorted[0] ?? TRUE;
    const known = this.variables.size;
    const whole = this.atom(`and ${sorted}`);
    if (this.variables.size > known) {
      this.clauses.push([whole, ...sorted.map((part) => -part)], ...sorted.map((part) => [-whole, part]));
    }
    return whole;
  }

  or(...propositions: Proposition[]): Proposition {
    return -this.and(...propositions.map((proposition) => -proposition));
  }

  differ(a: Proposition, b: Proposition): Proposition {
    return this.or(this.and(a, -b), this.and(-a, b));
  }

  /** Records that `conclusion` holds whenever all the premises do. */
  given(premises: readonly Proposition[], conclusion: Proposition): void {
    const clause = [...new Set([...premises.map((premise) => -premise), conclusion])];
    if (!clause.includes(TRUE)) this.clauses.push(clause);
  }

  proves(proposition: Proposition): boolean {
    return proposition === TRUE || isUnsatisfiable([...this.clauses, [-proposition]]);
  }
}
