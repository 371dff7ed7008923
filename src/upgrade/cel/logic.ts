import { isUnsatisfiable } from "./solver.js";

/** A proposition: a variable's number, negative when negated. */
export type Claim = number;

export const TRUE: Claim = 1;
export const FALSE: Claim = -1;

const MAX_STEPS = 100_000;

/** Ends an attempt at a proof. */
export class GiveUp {}

/** Propositions, and what is known about them. The same name or conjunction is always the same variable. */
export class Logic {
  private readonly variables = new Map<string, Claim>();
  private readonly clauses: Claim[][] = [[TRUE]];
  private steps = 0;

  spend(): void {
    if (++this.steps > MAX_STEPS) throw new GiveUp();
  }

  atom(name: string): Claim {
    this.spend();
    if (!this.variables.has(name)) this.variables.set(name, this.variables.size + 2);
    return this.variables.get(name) as Claim;
  }

  fresh(): Claim {
    return this.atom(`fresh ${this.variables.size}`);
  }

  and(...claims: Claim[]): Claim {
    const parts = new Set(claims.filter((claim) => claim !== TRUE));
    if (parts.has(FALSE) || claims.some((claim) => parts.has(-claim))) return FALSE;
    const sorted = [...parts].sort((a, b) => a - b);
    if (sorted.length <= 1) return sorted[0] ?? TRUE;
    const known = this.variables.size;
    const whole = this.atom(`and ${sorted}`);
    if (this.variables.size > known) {
      this.clauses.push([whole, ...sorted.map((part) => -part)], ...sorted.map((part) => [-whole, part]));
    }
    return whole;
  }

  or(...claims: Claim[]): Claim {
    return -this.and(...claims.map((claim) => -claim));
  }

  differ(a: Claim, b: Claim): Claim {
    return this.or(this.and(a, -b), this.and(-a, b));
  }

  /** Records that `conclusion` holds whenever all the premises do. */
  given(premises: readonly Claim[], conclusion: Claim): void {
    const clause = [...new Set([...premises.map((premise) => -premise), conclusion])];
    if (!clause.includes(TRUE)) this.clauses.push(clause);
  }

  proves(claim: Claim): boolean {
    return claim === TRUE || isUnsatisfiable([...this.clauses, [-claim]]);
  }
}
