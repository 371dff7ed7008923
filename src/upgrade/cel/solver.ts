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
 * A SAT solver that learns from conflicts. A literal is a variable's number, negative when negated.
 * False when the clauses can be satisfied, or when the search takes too long.
 */
export function isUnsatisfiable(clauses: readonly (readonly number[])[]): boolean {
  const positives = new Map<number, Literal>();
  const trail: Literal[] = [];
  let level = 0;
  let propagated = 0;

  function literalOf(number: number): Literal {
    const known = positives.get(Math.abs(number));
    const positive = known ?? new Literal({ truth: undefined, level: 0, reason: [], activity: 0 });
    if (!known) positives.set(Math.abs(number), positive);
    return number > 0 ? positive : positive.opposite;
  }

  function assign(literal: Literal, reason: readonly Literal[] = []): void {
    Object.assign(literal.variable, { truth: literal, level, reason });
    trail.push(literal);
  }

  function watch(literals: Literal[]): void {
    for (const literal of literals.length > 1 ? literals.slice(0, 2) : []) literal.watchers.push(literals as Clause);
  }

  /** Returns a clause that has become false, if any. */
  function propagate(): Clause | undefined {
    let conflict: Clause | undefined;
    while (!conflict && propagated < trail.length) {
      const falsified = (trail[propagated++] as Literal).opposite;
      for (const clause of falsified.watchers.splice(0)) {
        if (clause[0] === falsified) [clause[0], clause[1]] = [clause[1], falsified];
        const open = clause[0].isTrue ? -1 : clause.findIndex((literal, at) => at > 1 && !literal.isFalse);
        if (open > 0) [clause[1], clause[open]] = [clause[open] as Literal, falsified];
        else if (clause[0].isFalse) conflict ??= clause;
        else if (!clause[0].isTrue) assign(clause[0], clause);
        clause[1].watchers.push(clause);
      }
    }
    return conflict;
  }

  /** Resolves a conflict down to one literal of the current level, which comes first. The latest other comes second. */
  function learn(conflict: readonly Literal[], weight: number): [Literal, ...Literal[]] {
    const seen = new Set<Variable>();
    const earlier: Literal[] = [];
    let [clause, open, at] = [conflict, 0, trail.length];
    for (;;) {
      for (const literal of clause) {
        const { variable } = literal;
        if (seen.has(variable) || variable.level === 0) continue;
        seen.add(variable);
        variable.activity += weight;
        if (variable.level === level) open++;
        else earlier.push(literal);
      }
      let latest: Literal;
      do latest = trail[--at] as Literal;
      while (!seen.has(latest.variable));
      if (--open === 0) return [latest.opposite, ...earlier.sort((a, b) => b.variable.level - a.variable.level)];
      clause = latest.variable.reason;
    }
  }

  for (const numbers of clauses) {
    const literals = numbers.map(literalOf);
    const [first] = literals;
    if (literals.length > 1) watch(literals);
    else if (!first || first.isFalse) return true;
    else if (!first.isTrue) assign(first);
  }
  const order = [...positives.values()];
  for (let conflicts = 0, next = 0; conflicts < MAX_CONFLICTS; ) {
    const conflict = propagate();
    if (conflict) {
      if (level === 0) return true;
      const learnt = learn(conflict, 1.05 ** conflicts++);
      level = learnt[1]?.variable.level ?? 0;
      propagated = trail.findIndex(({ variable }) => variable.level > level);
      for (const { variable } of trail.splice(propagated)) variable.truth = undefined;
      watch(learnt);
      assign(learnt[0], learnt);
      order.sort((a, b) => b.variable.activity - a.variable.activity);
      next = 0;
    } else {
      while (order[next]?.variable.truth) next++;
      const choice = order[next];
      if (!choice) return false;
      level++;
      assign(choice.opposite);
    }
  }
  return false;
}
