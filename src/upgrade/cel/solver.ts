interface Variable {
  /** The literal of this variable that is true, once it is assigned. */
  truth: Literal | undefined;
  level: number;
  reason: readonly Literal[];
  activity: number;
}

class Literal {
  readonly watchers: Clause[] = [];
  readonly opposite: Literal;

  constructor(
    readonly variable: Variable,
    opposite?: Literal,
  ) {
    this.opposite = opposite ?? new Literal(variable, this);
  }

  get isTrue(): boolean {
    return this.variable.truth === this;
  }

  get isFalse(): boolean {
    return this.variable.truth === this.opposite;
  }
}

/** Its first two literals are watched. */
type Clause = [Literal, Literal, ...Literal[]];

const MAX_CONFLICTS = 2000;

/**
 * A literal is a variable's number, negative when negated.
 * False when the clauses can be satisfied, or when the search takes too long.
 */
export function isUnsatisfiable(clauses: readonly (readonly number[])[]): boolean {
  const solver = new SatSolver();
  for (const clause of clauses) {
    if (!solver.add(clause)) return true;
  }
  return solver.findsContradiction();
}

/** Conflict-driven clause learning, with two watched literals a clause. */
class SatSolver {
  private readonly positives = new Map<number, Literal>();
  /** The true literals, in the order in which they were assigned. */
  private readonly trail: Literal[] = [];
  private level = 0;
  private propagated = 0;

  /** False when the clause is already known to be false. */
  add(numbers: readonly number[]): boolean {
    const literals = numbers.map((number) => this.literalOf(number));
    const [first] = literals;
    if (literals.length > 1) watch(literals);
    else if (!first || first.isFalse) return false;
    else if (!first.isTrue) this.assign(first);
    return true;
  }

  findsContradiction(): boolean {
    const byActivity = [...this.positives.values()];
    let next = 0;
    let conflicts = 0;
    while (conflicts < MAX_CONFLICTS) {
      const conflict = this.propagate();
      if (conflict) {
        if (this.level === 0) return true;
        // Recent conflicts weigh more.
        this.backjump(this.learn(conflict, 1.05 ** conflicts));
        conflicts++;
        byActivity.sort((a, b) => b.variable.activity - a.variable.activity);
        next = 0;
        continue;
      }
      while (byActivity[next]?.variable.truth) next++;
      const choice = byActivity[next];
      if (!choice) return false;
      this.level++;
      this.assign(choice.opposite);
    }
    return false;
  }

  private literalOf(number: number): Literal {
    let positive = this.positives.get(Math.abs(number));
    if (!positive) {
      positive = new Literal({ truth: undefined, level: 0, reason: [], activity: 0 });
      this.positives.set(Math.abs(number), positive);
    }
    return number > 0 ? positive : positive.opposite;
  }

  private assign(literal: Literal, reason: readonly Literal[] = []): void {
    Object.assign(literal.variable, { truth: literal, level: this.level, reason });
    this.trail.push(literal);
  }

  /** Returns a clause that has become false, if any. */
  private propagate(): Clause | undefined {
    let conflict: Clause | undefined;
    while (!conflict && this.propagated < this.trail.length) {
      const falsified = (this.trail[this.propagated++] as Literal).opposite;
      for (const clause of falsified.watchers.splice(0)) {
        if (!this.revisit(clause, falsified)) conflict ??= clause;
      }
    }
    return conflict;
  }

  /** Moves a watch off a literal that became false, or else makes the other watched one true. False on a conflict. */
  private revisit(clause: Clause, falsified: Literal): boolean {
    if (clause[0] === falsified) swap(clause, 0, 1);
    const [other] = clause;
    const open = other.isTrue ? -1 : clause.findIndex((literal, at) => at > 1 && !literal.isFalse);
    if (open > 0) swap(clause, 1, open);
    clause[1].watchers.push(clause);
    if (open > 0 || other.isTrue) return true;
    if (other.isFalse) return false;
    this.assign(other, clause);
    return true;
  }

  /** Resolves a conflict down to one literal of the current level, which comes first. The latest other comes second. */
  private learn(conflict: readonly Literal[], weight: number): [Literal, ...Literal[]] {
    const seen = new Set<Variable>();
    const earlier: Literal[] = [];
    let unresolved = 0;
    const absorb = (clause: readonly Literal[]): void => {
      for (const literal of clause) {
        const { variable } = literal;
        if (seen.has(variable) || variable.level === 0) continue;
        seen.add(variable);
        variable.activity += weight;
        if (variable.level === this.level) unresolved++;
        else earlier.push(literal);
      }
    };
    absorb(conflict);
    for (let at = this.trail.length - 1; ; at--) {
      const latest = this.trail[at] as Literal;
      if (!seen.has(latest.variable)) continue;
      unresolved--;
      if (unresolved === 0) return [latest.opposite, ...earlier.sort((a, b) => b.variable.level - a.variable.level)];
      absorb(latest.variable.reason);
    }
  }

  /** Undoes assignments back to the level at which the learnt clause forces its first literal. */
  private backjump(learnt: [Literal, ...Literal[]]): void {
    this.level = learnt[1]?.variable.level ?? 0;
    this.propagated = this.trail.findIndex(({ variable }) => variable.level > this.level);
    for (const { variable } of this.trail.splice(this.propagated)) variable.truth = undefined;
    watch(learnt);
    this.assign(learnt[0], learnt);
  }
}

function watch(literals: Literal[]): void {
  if (literals.length < 2) return;
  const clause = literals as Clause;
  clause[0].watchers.push(clause);
  clause[1].watchers.push(clause);
}

function swap(clause: Clause, a: number, b: number): void {
  const first = clause[a] as Literal;
  clause[a] = clause[b] as Literal;
  clause[b] = first;
}
