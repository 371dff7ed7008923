import { type Language, type Letter, oddness } from "./language.js";
import type { Doubt } from "./lazy.js";
import { SIZE_LIMIT } from "./nodes.js";

/** How many moves may be looked at while measuring distances. */
const WORK_BUDGET = 20_000_000;

/** Every string of a language within some lengths, shortest first. Plainer alphabets go first, so some come twice. */
export function* wordsOf(language: Language, least: number, most: number, doubt: Doubt): Generator<string> {
  for (const tolerance of [0, 1, 2]) {
    const letters = language.letters.map((letter) => letter.filter(([rune]) => oddness(rune) <= tolerance));
    const usable = letters.filter((letter) => letter.length > 0);
    yield* wordsOver({ ...language, letters: usable }, Math.max(least, 1), most, doubt);
  }
  if (least <= 0 && most >= 0 && language.accepting[0]) yield "";
  if (!language.complete) doubt();
}

function* wordsOver(language: Language, least: number, most: number, doubt: Doubt): Generator<string> {
  const endings = new Endings(language);
  let misses = 0;
  for (let length = least; length <= most; length++) {
    const ready = endings.after(length);
    if (!ready) return doubt();
    if (ready[0]) {
      if (length > SIZE_LIMIT) return doubt();
      misses = 0;
      yield* wordsOfLength(language, length, endings);
    } else if (++misses > endings.horizon) return;
  }
}

/** For each length, the states from which a string of just that length ends well. Sooner or later these repeat. */
class Endings {
  private readonly layers: Uint8Array[];
  private readonly seen = new Map<string, number>();
  private readonly successors: readonly (readonly number[])[];
  private repeatsFrom: number | undefined;
  private work = 0;

  constructor({ letters, moves, accepting }: Language) {
    this.successors = moves.map((row) => [...new Set(row.slice(0, letters.length))].filter((state) => state >= 0));
    this.layers = [Uint8Array.from(accepting, Number)];
  }

  /** After so many lengths in a row without a string, there are no more. */
  get horizon(): number {
    return this.repeatsFrom === undefined ? Number.POSITIVE_INFINITY : this.layers.length;
  }

  after(length: number): Uint8Array | undefined {
    while (this.repeatsFrom === undefined && length >= this.layers.length) {
      if (this.work > WORK_BUDGET) return undefined;
      this.extend();
    }
    const from = this.repeatsFrom ?? 0;
    return this.layers[length < from ? length : from + ((length - from) % (this.layers.length - from))];
  }

  private extend(): void {
    const last = this.layers.at(-1) as Uint8Array;
    const layer = new Uint8Array(last.length);
    for (const [state, row] of this.successors.entries()) {
      this.work += row.length + 1;
      if (row.some((next) => last[next])) layer[state] = 1;
    }
    const key = String.fromCharCode(...layer);
    this.repeatsFrom = this.seen.get(key);
    if (this.repeatsFrom !== undefined) return;
    this.seen.set(key, this.layers.length);
    this.layers.push(layer);
  }
}

/** A depth-first walk without recursion, since a string may have a million characters. */
function* wordsOfLength(language: Language, length: number, endings: Endings): Generator<string> {
  const { letters, moves } = language;
  const states = new Int32Array(length + 1);
  const picks = new Int32Array(length).fill(-1);
  const characters: string[] = [];
  for (let at = 0; at >= 0; ) {
    if (at === length) {
      yield characters.join("");
      at--;
      continue;
    }
    const row = moves[states[at] as number] as readonly number[];
    const ready = endings.after(length - at - 1) as Uint8Array;
    const pick = (picks[at] as number) + 1;
    const choice = nthCharacter(letters, (letter) => ready[row[letter] as number] === 1, pick);
    picks[at] = choice ? pick : -1;
    if (!choice) at--;
    else {
      characters[at] = String.fromCodePoint(choice.rune);
      states[++at] = row[choice.letter] as number;
    }
  }
}

function nthCharacter(
  letters: readonly Letter[],
  isViable: (letter: number) => boolean,
  index: number,
): { letter: number; rune: number } | undefined {
  let left = index;
  for (let letter = 0; letter < letters.length; letter++) {
    if (!isViable(letter)) continue;
    for (const [from, to] of letters[letter] as Letter) {
      if (left < to - from) return { letter, rune: from + left };
      left -= to - from;
    }
  }
  return undefined;
}
