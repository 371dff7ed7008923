import type { Json } from "../../object/json.js";

/** Called by a search that leaves a possibility unexplored, so that finding nothing is no longer a proof. */
export type Doubt = () => void;

/** Values that are made when first asked for, and then kept. It may be endless. */
export class Stream<T = Json> implements Iterable<T> {
  private readonly made: T[] = [];
  private readonly source: Iterator<T>;
  private running = false;
  /** Once the stream has turned out empty: whether it may have missed a value. */
  doubtful = false;

  constructor(produce: (doubt: Doubt) => Iterable<T>) {
    this.source = produce(() => {
      this.doubtful = true;
    })[Symbol.iterator]();
  }

  at(index: number): T | undefined {
    while (index >= this.made.length) {
      // A free-form value is built from free-form values, so a stream may ask itself for more than it has.
      if (this.running) {
        this.doubtful = true;
        return undefined;
      }
      this.running = true;
      const next = this.source.next();
      this.running = false;
      if (next.done) return undefined;
      this.made.push(next.value);
    }
    return this.made[index];
  }

  /** The first value. If there is none, and that is not proved, the doubt passes on. */
  first(doubt: Doubt): T | undefined {
    const value = this.at(0);
    if (value === undefined && this.doubtful) doubt();
    return value;
  }

  *[Symbol.iterator](): Iterator<T> {
    for (let index = 0, item = this.at(0); item !== undefined; item = this.at(++index)) yield item;
  }
}

export function* take<T>(items: Iterable<T>, count: number): Generator<T> {
  let left = count;
  if (left <= 0) return;
  for (const item of items) {
    yield item;
    if (--left <= 0) return;
  }
}

export function* map<T, U>(items: Iterable<T>, change: (item: T) => U): Generator<U> {
  for (const item of items) yield change(item);
}

export function* filter<T>(items: Iterable<T>, keep: (item: T) => boolean): Generator<T> {
  for (const item of items) if (keep(item)) yield item;
}

export function* distinct<T>(items: Iterable<T>, keyOf: (item: T) => string): Generator<T> {
  const seen = new Set<string>();
  for (const item of items) {
    const key = keyOf(item);
    if (seen.has(key)) continue;
    seen.add(key);
    yield item;
  }
}

/** The first of each source, then the second of each, and so on. */
export function* interleave<T>(sources: Iterable<Iterable<T>>): Generator<T> {
  let round: Iterable<Iterator<T>> = map(sources, (source) => source[Symbol.iterator]());
  for (;;) {
    const alive: Iterator<T>[] = [];
    for (const iterator of round) {
      const next = iterator.next();
      if (next.done) continue;
      alive.push(iterator);
      yield next.value;
    }
    if (alive.length === 0) return;
    round = alive;
  }
}

/** Every way to pick one item from each list. */
export function* product<T>(lists: readonly (readonly T[])[]): Generator<T[]> {
  const [head, ...rest] = lists;
  if (!head) return yield [];
  for (const tail of product(rest)) {
    for (const item of head) yield [item, ...tail];
  }
}
