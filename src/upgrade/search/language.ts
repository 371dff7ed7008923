import { groupBy } from "../../object/collections.js";
import { cached } from "../../object/memoized.js";
import { Automaton, type State } from "./automaton.js";

export interface PatternTest {
  readonly text: string;
  readonly holds: boolean;
}

/** Characters that no pattern of a language tells apart, as ranges without their ends, the most readable first. */
export type Letter = readonly (readonly [from: number, to: number])[];

/** The strings that match some patterns and not others, as a graph. State 0 is the start. */
export interface Language {
  readonly letters: readonly Letter[];
  /** By state and letter: the next state, or -1 when no string of the language goes on that way. */
  readonly moves: readonly (readonly number[])[];
  readonly accepting: readonly boolean[];
  /** False when the budget ran out, so that the graph holds only some of the strings. */
  readonly complete: boolean;
}

const STATE_BUDGET = 4000;
const PLAIN = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:";
const BY_READABILITY = `${PLAIN}@*+=,%!?#$&()[]{}<>;^|~'"\`\\ é`;
const SURROGATES = 0xd800;
const END_OF_UNICODE = 0x110000;

/** 0 for letters, digits and the punctuation of names, 1 for other visible characters and the space, 2 for the rest. */
export function oddness(rune: number): number {
  const rank = rankOf(rune);
  return Number(rank >= PLAIN.length) + Number(rank >= BY_READABILITY.length);
}

function rankOf(rune: number): number {
  const rank = BY_READABILITY.indexOf(String.fromCodePoint(rune));
  if (rank >= 0) return rank;
  const isControl = rune < 0xa1 && rune !== 10;
  return BY_READABILITY.length + rune + (isControl ? END_OF_UNICODE : 0);
}

/** Builds each automaton and each product once. */
export class Languages {
  private readonly automata = new Map<string, Automaton>();
  private readonly products = new Map<string, Language>();

  of(tests: readonly PatternTest[]): Language {
    return cached(this.products, JSON.stringify(tests.map(({ text, holds }) => [text, holds])), () =>
      explore(tests.map(({ text, holds }) => ({ holds, automaton: this.automatonOf(text) }))),
    );
  }

  private automatonOf(pattern: string): Automaton {
    return cached(this.automata, pattern, () => new Automaton(pattern));
  }
}

interface Factor {
  readonly automaton: Automaton;
  readonly holds: boolean;
}

function explore(factors: readonly Factor[]): Language {
  const letters = lettersOf(factors.map(({ automaton }) => automaton));
  const runes = letters.map(([[rune] = [0, 0]]) => rune);
  const keyOf = (states: readonly State[]): string => states.map(({ id }) => id).join();
  const found = [factors.map(({ automaton }) => automaton.start)];
  const numbers = new Map(found.map((states) => [keyOf(states), 0]));
  const moves: number[][] = [];
  const accepting: boolean[] = [];
  let complete = true;

  function move(states: readonly State[], rune: number): number {
    const next: State[] = [];
    for (const [index, { automaton, holds }] of factors.entries()) {
      const state = automaton.step(states[index] as State, rune);
      if (state.settled === !holds) return -1;
      next.push(state);
    }
    return cached(numbers, keyOf(next), () => {
      complete &&= found.length < STATE_BUDGET;
      return complete ? found.push(next) - 1 : -1;
    });
  }

  for (const states of found) {
    moves.push(runes.map((rune) => move(states, rune)));
    accepting.push(
      factors.every(({ automaton, holds }, index) => automaton.matchesAtEnd(states[index] as State) === holds),
    );
  }
  return { letters, moves, accepting, complete };
}

/** Each readable character has a range to itself, so that ranges can be ranked. JSON cannot carry a lone surrogate. */
const BASE_CUTS = [0, 0xa1, SURROGATES, 0xe000, END_OF_UNICODE].concat(
  [...BY_READABILITY].flatMap((character) => [character.charCodeAt(0), character.charCodeAt(0) + 1]),
);

function lettersOf(automata: readonly Automaton[]): Letter[] {
  const cuts = [...new Set([...BASE_CUTS, ...automata.flatMap(({ cuts }) => cuts)])].sort((a, b) => a - b);
  const ranges = cuts
    .map((from, index) => [from, cuts[index + 1] ?? from] as const)
    .filter(([from, to]) => from < to && (from < SURROGATES || from >= 0xe000))
    .map((range) => ({ range, rank: rankOf(range[0]) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ range }) => range);
  return [...groupBy(ranges, ([from]) => automata.map((automaton) => automaton.classOf(from)).join()).values()];
}
