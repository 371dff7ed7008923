import { groupBy } from "../object/collections.js";
import type { Path } from "../object/path.js";
import type { Document } from "../yaml/documents.js";
import { describeRepeat, type Repeat } from "../yaml/repeats.js";

export interface RepeatReport {
  readonly line: number;
  readonly message: string;
  readonly loses: boolean;
}

/** `typeOnly` is for an object of no interest, which matters only if it took the place of another kind. */
export type RepeatReporter = (at: Path, typeOnly: boolean) => RepeatReport | undefined;

const TYPE_KEYS = new Set(["apiVersion", "kind", "items"]);
const OBJECT_KEYS = new Set([...TYPE_KEYS, "metadata"]);

/** Reports the worst repeat among the top-level keys of an object: the document, or an item of its List. */
export function repeatReporter(document: Document): RepeatReporter {
  if (!("repeats" in document) || !document.repeats) return () => undefined;
  const byPlace = groupBy(document.repeats, ({ at }) => JSON.stringify(at));
  return (at, typeOnly) => {
    const all = byPlace.get(JSON.stringify(at)) ?? [];
    const repeats = typeOnly ? all.filter(({ key, loses }) => loses && TYPE_KEYS.has(key)) : all;
    const losses = repeats.filter(({ loses }) => loses);
    const worst = losses.find(({ key }) => OBJECT_KEYS.has(key)) ?? losses[0] ?? repeats[0];
    return worst && reportOf(worst, document.firstLine - 1);
  };
}

function reportOf(repeat: Repeat, linesBefore: number): RepeatReport {
  const message = describeRepeat(repeat, linesBefore) + outcomeOf(repeat);
  return { line: linesBefore + repeat.lines[1], message, loses: repeat.loses };
}

function outcomeOf({ at, key, loses }: Repeat): string {
  if (!loses) return ". The last one wins, and nothing is lost";
  if (!OBJECT_KEYS.has(key)) return ", so kubectl would drop the first value. Merge the two";
  const advice = at.length === 0 ? "Separate documents with a line of ---" : "Start each item with a dash";
  return `, so kubectl would drop what comes first. ${advice}`;
}
