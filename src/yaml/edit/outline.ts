import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  Parser,
  parseDocument,
  visit,
  type YAMLMap,
} from "yaml";
import { groupBy } from "../../object/collections.js";
import type { Position } from "../../object/edit.js";
import { weaklyMemoized } from "../../object/memoized.js";

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A value in the text, with what leads to it. */
export interface Place {
  readonly node: Node | undefined;
  /** Absent for an item of a list, and for the root. */
  readonly pair?: Pair | undefined;
  readonly parent?: Place | undefined;
}

const SHARED = "it is shared through an anchor, an alias or a merge key";
export const UNEDITABLE = "the text cannot be edited there without changing something else";

const pairsByKey = weaklyMemoized((map: YAMLMap) => groupBy(map.items, ({ key }) => (isScalar(key) ? key.value : key)));

/** Where the values of one YAML or JSON document lie in its text. What they mean is for kubectl's parser to say. */
export class Outline {
  private readonly root: Node | undefined;
  private readonly aliased = new Set<string>();
  private allComments: Range[] | undefined;

  constructor(readonly text: string) {
    const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false, prettyErrors: false });
    this.root = document.contents ?? undefined;
    visit(document, { Alias: (_, { source }) => void this.aliased.add(source) });
  }

  /** The place of a position, or why an edit must keep away from it. */
  find(at: Position): Place | string {
    let place: Place = { node: this.root };
    for (const step of at) {
      if (place.node && this.isShared(place.node)) return SHARED;
      const child = childOf(place, step);
      if (typeof child === "string") return child;
      place = child;
    }
    return this.holdsShared(place.pair ?? place.node) ? SHARED : place;
  }

  /** From the first character of a node or pair to its last, without the comments and space that follow. */
  rangeOf(part: unknown): Range {
    if (isPair(part)) return this.rangeOfPair(part);
    const [start = 0, end = 0] = asNode(part)?.range ?? [];
    const last = isCollection(part) && !part.flow ? this.rangeOf(part.items.at(-1)).end : end;
    return { start, end: start + this.text.slice(start, last).trimEnd().length };
  }

  commentsIn({ start, end }: Range): string[] {
    if (!this.text.slice(start, end).includes("#")) return [];
    this.allComments ??= commentsOf([...new Parser().parse(this.text)], []).sort((a, b) => a.start - b.start);
    return this.allComments
      .filter((comment) => comment.start >= start && comment.start < end)
      .map((comment) => this.text.slice(comment.start, comment.end).replace(/\r$/, ""));
  }

  private rangeOfPair(pair: Pair): Range {
    const key = this.rangeOf(pair.key);
    const value = this.rangeOf(pair.value);
    if (value.end > value.start) return { start: key.start, end: value.end };
    const colon = /[ \t]*:/y;
    colon.lastIndex = key.end;
    return { start: key.start, end: colon.test(this.text) ? colon.lastIndex : key.end };
  }

  private isShared(node: Node): boolean {
    return isAlias(node) || (node.anchor !== undefined && this.aliased.has(node.anchor));
  }

  private holdsShared(part: unknown): boolean {
    if (isPair(part)) return this.holdsShared(part.key) || this.holdsShared(part.value);
    if (!isNode(part)) return false;
    return this.isShared(part) || (isCollection(part) && part.items.some((item) => this.holdsShared(item)));
  }
}

/** One step down, or why an edit cannot take it. */
function childOf(parent: Place, step: string | number): Place | string {
  const { node } = parent;
  if (isSeq(node) && typeof step === "number") return { node: asNode(node.items[step]), parent };
  if (!isMap(node)) return UNEDITABLE;
  const pairs = pairsByKey(node);
  const [pair, repeat] = pairs.get(step) ?? [];
  if (repeat) return "its mapping has the same key twice";
  if (!pair) return pairs.has("<<") ? SHARED : UNEDITABLE;
  return { node: asNode(pair.value), pair, parent };
}

function asNode(value: unknown): Node | undefined {
  return isNode(value) ? value : undefined;
}

/** Comments hang on the syntax tree under many names. */
function commentsOf(token: unknown, found: Range[]): Range[] {
  if (typeof token !== "object" || token === null) return found;
  const { type, offset = 0, source = "" } = token as { type?: string; offset?: number; source?: string };
  if (type === "comment") found.push({ start: offset, end: offset + source.length });
  else for (const child of Object.values(token)) commentsOf(child, found);
  return found;
}
