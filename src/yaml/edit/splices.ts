import { isCollection, isScalar, type Pair, type YAMLMap } from "yaml";
import type { Json } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import { inlineYaml } from "../../render/text/yaml-text.js";
import type { Outline, Place, Range } from "./outline.js";

export interface Splice extends Range {
  readonly insert: string;
}

/** Puts a scalar in the place of a value, in the quotes that it had. */
export function replacement(outline: Outline, place: Place, value: Json): Splice {
  const range = outline.rangeOf(place.node);
  return { ...range, insert: scalarText(place, value) + commentsInline(outline, range) };
}

function scalarText({ node, pair, parent }: Place, value: Json): string {
  if (quotesOf(node) === "QUOTE_SINGLE" && typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  const inFlow = isCollection(parent?.node) && parent.node.flow === true;
  const mayBeJson = inFlow && (!pair || quotesOf(pair.key) === "QUOTE_DOUBLE");
  if (quotesOf(node) === "QUOTE_DOUBLE" || mayBeJson) return stringifyJson(value);
  // Flow style needs quotes in more cases, so the value is written as an item and loses its brackets.
  return inFlow ? inlineYaml([value]).slice(1, -1) : inlineYaml(value);
}

function quotesOf(part: unknown): string | undefined {
  return isScalar(part) ? part.type : undefined;
}

/** Takes pairs out of the mapping at `place`. Their comments stay. */
export function removals(outline: Outline, place: Place, removed: ReadonlySet<Pair | undefined>): Splice[] {
  const map = place.node as YAMLMap;
  return map.flow ? flowRemovals(outline, map, removed) : blockRemovals(outline, place, removed);
}

function blockRemovals(outline: Outline, place: Place, removed: ReadonlySet<Pair | undefined>): Splice[] {
  const { text } = outline;
  const { items, anchor, tag } = place.node as YAMLMap;
  const splices = items.filter((pair) => removed.has(pair)).map((pair) => lineRemoval(outline, pair));
  const [first] = splices;
  if (!first || !removed.has(items[0])) return splices;
  const lead = text.slice(first.start, outline.rangeOf(items[0]).start);
  const firstKept = items.find((pair) => !removed.has(pair));
  if (firstKept) {
    // A list's dash moves to the next key.
    const { start } = outline.rangeOf(firstKept);
    return [...splices, { start: lineStart(text, start), end: start, insert: lead }];
  }
  // A mapping without pairs would read as null.
  if (place.pair && !anchor && !tag) {
    const colon = text.indexOf(":", outline.rangeOf(place.pair.key).end) + 1;
    return [{ start: colon, end: colon, insert: " {}" }, ...splices];
  }
  return splices.with(0, { ...first, insert: `${lead}{}${lineEnding(text, first.start)}${first.insert}` });
}

function lineRemoval(outline: Outline, pair: Pair): Splice {
  const { text } = outline;
  const own = outline.rangeOf(pair);
  const range = { start: lineStart(text, own.start), end: text.indexOf("\n", own.end) + 1 || text.length };
  const margin = " ".repeat(own.start - range.start);
  const comments = outline.commentsIn(range).map((comment) => margin + comment + lineEnding(text, own.start));
  return { ...range, insert: comments.join("") };
}

/** A pair goes with the comma after it, or with the one before it where no pair that stays follows. */
function flowRemovals(outline: Outline, map: YAMLMap, removed: ReadonlySet<Pair | undefined>): Splice[] {
  const { items } = map;
  const lastKept = items.findLastIndex((pair) => !removed.has(pair));
  const ranges = items
    .slice(0, lastKept + 1)
    .flatMap((pair, index): Range[] =>
      removed.has(pair) ? [{ start: outline.rangeOf(pair).start, end: outline.rangeOf(items[index + 1]).start }] : [],
    );
  if (lastKept < 0) {
    const { start, end } = outline.rangeOf(map);
    ranges.push({ start: start + 1, end: end - 1 });
  } else if (lastKept < items.length - 1) {
    ranges.push({ start: outline.rangeOf(items[lastKept]).end, end: outline.rangeOf(items.at(-1)).end });
  }
  return ranges.map((range) => {
    const comments = commentsInline(outline, range);
    return { ...range, insert: outline.text[range.start - 1] === " " ? comments.trimStart() : comments };
  });
}

/** The comments of a range that starts within a line, laid out so that they swallow nothing after it. */
function commentsInline(outline: Outline, range: Range): string {
  const { text } = outline;
  const comments = outline.commentsIn(range);
  if (comments.length === 0) return "";
  const margin = /^[ \t]*/.exec(text.slice(lineStart(text, range.end), range.end))?.[0] ?? "";
  const newLine = lineEnding(text, range.start) + margin;
  const endsLine = /[\r\n]/.test(text[range.end] ?? "\n");
  return ` ${comments.join(newLine)}${endsLine ? "" : newLine}`;
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

function lineEnding(text: string, offset: number): string {
  const next = text.indexOf("\n", offset);
  const lineBreak = next < 0 ? text.lastIndexOf("\n") : next;
  return text[lineBreak - 1] === "\r" ? "\r\n" : "\n";
}

export function spliced(text: string, splices: readonly Splice[]): string {
  let result = "";
  let from = 0;
  for (const { start, end, insert } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(from, start) + insert;
    from = end;
  }
  return result + text.slice(from);
}
