/** The words by which a description most often changes what a field means, the weightiest first. */
const TOPICS: readonly (readonly [string, RegExp])[] = [
  ["deprecation", /\b(?:deprecat\w*|obsolete|no longer|unused|ignored)\b/gi],
  [
    "unit",
    /\b(?:(?:nano|micro|milli)?seconds?|minutes?|hours?|days?|(?:kilo|mega|giga|kibi|mebi|gibi)?bytes?|bits?|percent(?:age)?|(?:milli)?cores?|[kmgt]i?b)\b|(?<=\d)(?:[nuµm]?s|[mhd]|[kmgt]i)\b|%/gi,
  ],
  ["default", /\bdefault(?:s|ed)?\b(?:[^.]|\.(?=\S))*/gi],
  ["number", /(?<![\w./-])-?\d+(?:\.\d+)*|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten)\b/gi],
  ["obligation", /\b(?:must|may|should|shall|can|required|optional|mandatory|only|immutable)\b/gi],
  ["negation", /\b(?:not|no|never|none|cannot|without|unless|disabled?|enabled?)\b|n't\b/gi],
];

const LINK = /https?:\/\/\S+/g;
/** No mention of a topic reaches across it. */
const FULL_STOP = ". ";

export function isDescription({ rule }: { readonly rule: string }): boolean {
  return rule.startsWith("description");
}

/** The topics on which two descriptions differ. Text that is wholly new or gone touches them all, so only the first counts. */
export function topicsTouched(before: string, after: string): string[] {
  const [was, now] = differingSentences(before.replace(LINK, ""), after.replace(LINK, ""));
  return (before && after ? TOPICS : TOPICS.slice(0, 1))
    .filter(([, words]) => mentions(was, words) !== mentions(now, words))
    .map(([topic]) => topic);
}

/** Most edits leave most sentences alone, and searching those is what takes the time. */
function differingSentences(before: string, after: string): [string, string] {
  const was = before.split(FULL_STOP);
  const now = after.split(FULL_STOP);
  const shared = Math.min(was.length, now.length);
  let head = 0;
  let tail = 0;
  while (head < shared && was[head] === now[head]) head++;
  while (head + tail < shared && was.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const middle = (sentences: string[]): string => sentences.slice(head, sentences.length - tail).join(FULL_STOP);
  return [middle(was), middle(now)];
}

/** Ranks an edit by its weightiest topic: 0 for none. */
export function weightOf(topics: readonly string[] = []): number {
  return topics.length === 0 ? 0 : TOPICS.length - TOPICS.findIndex(([topic]) => topic === topics[0]);
}

function mentions(text: string, words: RegExp): string {
  return (text.match(words) ?? []).join(" ").toLowerCase();
}
