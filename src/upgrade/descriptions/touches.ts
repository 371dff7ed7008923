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

/** The topics on which two descriptions differ. */
export function topicsTouched(before: string, after: string): string[] {
  return TOPICS.filter(([, words]) => mentions(before, words) !== mentions(after, words)).map(([topic]) => topic);
}

/** Ranks an edit by its weightiest topic: 0 for none. */
export function weightOf(topics: readonly string[] = []): number {
  return topics.length === 0 ? 0 : TOPICS.length - TOPICS.findIndex(([topic]) => topic === topics[0]);
}

function mentions(text: string, words: RegExp): string {
  return (text.replace(/https?:\/\/\S+/g, "").match(words) ?? []).join(" ").toLowerCase();
}
