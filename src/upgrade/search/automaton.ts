import { compilePattern } from "../../apiserver/validation/pattern.js";
import { cached } from "../../object/memoized.js";

/** The part of re2js's compiled program that is read here. It is not a public interface, so re2js is pinned. */
interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  readonly runes: ArrayLike<number>;
  matchRune(rune: number): boolean;
}

interface Program {
  readonly inst: readonly Instruction[];
  readonly start: number;
}

const OP = { alt: 1, altMatch: 2, capture: 3, assert: 4, match: 6, nop: 7, rune: 8, rune1: 9, any: 10, notNewline: 11 };
const AT = { lineStart: 1, lineEnd: 2, textStart: 4, textEnd: 8, wordEdge: 16, noWordEdge: 32 };
const FOLDS_CASE = 1;
const NEWLINE = 10;
const EDGE = -1;
const WORD_CUTS = [48, 58, 65, 91, 95, 96, 97, 123];
const MATCHES_NOTHING: Program = { inst: [], start: 0 };

/** Where a match stands after some text. */
export interface State {
  readonly id: number;
  /** Set once no further text can change the outcome. */
  readonly settled: boolean | undefined;
  readonly threads: readonly number[];
  /** Stands for the last character, as far as assertions can tell. */
  readonly last: number;
  readonly reach: Map<number, readonly Instruction[] | "matched">;
}

const MATCHED: State = { id: -1, settled: true, threads: [], last: EDGE, reach: new Map() };
const FAILED: State = { ...MATCHED, id: -2, settled: false };

/** A pattern as a deterministic automaton, built as far as it is walked. */
export class Automaton {
  readonly start: State;
  /** Characters from one cut up to the next are all alike to this pattern. */
  readonly cuts: readonly number[];
  private readonly program: Program;
  private readonly tests: readonly Instruction[];
  private readonly states = new Map<string, State>();
  private readonly seesWords: boolean;
  private readonly seesLines: boolean;
  private readonly anchored: boolean;

  constructor(pattern: string) {
    this.program = compilePattern(pattern)?.re2().prog ?? MATCHES_NOTHING;
    const asserts = (flags: number): boolean =>
      this.program.inst.some(({ op, arg }) => op === OP.assert && arg & flags);
    this.seesWords = asserts(AT.wordEdge | AT.noWordEdge);
    this.seesLines = asserts(AT.lineStart | AT.lineEnd);
    const consuming = this.program.inst.filter(({ op }) => op >= OP.rune && op <= OP.notNewline);
    this.tests = [...new Map(consuming.map((test) => [`${test.op} ${test.arg} ${test.runes}`, test])).values()];
    this.cuts = [NEWLINE, NEWLINE + 1, ...WORD_CUTS, ...this.tests.flatMap(cutsOf)];
    const later = this.follow([], ~AT.textStart);
    this.anchored = later !== "matched" && later.length === 0;
    this.start = this.stateOf([], EDGE);
  }

  /** Equal for two characters that lead from every state to the same one. */
  classOf(rune: number): string {
    return `${this.blur(rune)}:${this.tests.map((test) => Number(consumes(test, rune))).join("")}`;
  }

  step(state: State, rune: number): State {
    if (state.settled !== undefined) return state;
    const reached = this.reach(state, this.blur(rune));
    if (reached === "matched") return MATCHED;
    const threads = new Set<number>();
    for (const test of reached) if (consumes(test, rune)) threads.add(test.out);
    if (threads.size === 0 && this.anchored) return FAILED;
    const sorted = [...threads].sort((a, b) => a - b);
    return this.stateOf(sorted, this.blur(rune));
  }

  matchesAtEnd(state: State): boolean {
    return state.settled ?? this.reach(state, EDGE) === "matched";
  }

  private blur(rune: number): number {
    if (this.seesLines && rune === NEWLINE) return NEWLINE;
    return this.seesWords && isWord(rune) ? 97 : 32;
  }

  private stateOf(threads: readonly number[], last: number): State {
    const id = this.states.size;
    return cached(this.states, `${last} ${threads}`, () => ({
      id,
      settled: undefined,
      threads,
      last,
      reach: new Map(),
    }));
  }

  private reach(state: State, next: number): readonly Instruction[] | "matched" {
    return cached(state.reach, next, () => this.follow(state.threads, positionBetween(state.last, next)));
  }

  /** The instructions that may consume the next character. A match may also begin here. */
  private follow(threads: readonly number[], position: number): readonly Instruction[] | "matched" {
    const reached: Instruction[] = [];
    const open = new Set(threads).add(this.program.start);
    for (const counter of open) {
      const instruction = this.program.inst[counter];
      if (!instruction) continue;
      const { op, out, arg } = instruction;
      if (op === OP.match) return "matched";
      if (op === OP.alt || op === OP.altMatch) open.add(out).add(arg);
      else if (op === OP.capture || op === OP.nop || (op === OP.assert && (arg & ~position) === 0)) open.add(out);
      else if (op >= OP.rune) reached.push(instruction);
    }
    return reached;
  }
}

function consumes(test: Instruction, rune: number): boolean {
  if (test.op === OP.any || test.op === OP.notNewline) return test.op === OP.any || rune !== NEWLINE;
  return test.op === OP.rune1 ? rune === test.runes[0] : test.matchRune(rune);
}

/** No character beyond this has another case. */
const LAST_CASED = 0x1e943;
const ODD_FOLDS = [0x17f, 0x212a];

function cutsOf(test: Instruction): number[] {
  const runes = Array.from(test.runes);
  const [only = 0] = runes;
  if (runes.length !== 1) return runes.map((rune, index) => rune + (index % 2));
  if (!(test.arg & FOLDS_CASE)) return [only, only + 1];
  const forms =
    only < 128 ? [only, only ^ 32, ...ODD_FOLDS] : Array.from({ length: LAST_CASED + 1 }, (_, rune) => rune);
  return forms.filter((rune) => test.matchRune(rune)).flatMap((rune) => [rune, rune + 1]);
}

function isWord(rune: number): boolean {
  return WORD_CUTS.findLastIndex((cut) => cut <= rune) % 2 === 0;
}

function positionBetween(last: number, next: number): number {
  let position = isWord(last) === isWord(next) ? AT.noWordEdge : AT.wordEdge;
  if (last === EDGE) position |= AT.textStart | AT.lineStart;
  if (last === NEWLINE) position |= AT.lineStart;
  if (next === EDGE) position |= AT.textEnd | AT.lineEnd;
  if (next === NEWLINE) position |= AT.lineEnd;
  return position;
}
