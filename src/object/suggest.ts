/** The candidate that a misspelt word most likely means, if one is close enough. */
export function suggest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance >= bestDistance) continue;
    best = candidate;
    bestDistance = distance;
  }
  return best;
}

/** Insertions, deletions, substitutions and swaps of neighbours each count once. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    for (let column = 1; column <= b.length; column++) {
      const swapped = a[row - 1] === b[column - 2] && a[row - 2] === b[column - 1];
      current[column] = Math.min(
        (previous[column] ?? 0) + 1,
        (current[column - 1] ?? 0) + 1,
        (previous[column - 1] ?? 0) + (a[row - 1] === b[column - 1] ? 0 : 1),
        swapped ? (older[column - 2] ?? 0) + 1 : Number.POSITIVE_INFINITY,
      );
    }
    older = previous;
    previous = current;
  }
  return previous[b.length] ?? 0;
}

const MAX_LISTED = 8;

/** The rest of a sentence that has listed the known words already. */
export function misspellingHint(word: string, known: readonly string[]): string {
  const meant = suggest(word, known);
  return meant ? `. Did you mean ${meant}?` : "";
}

/** The rest of a sentence about an unknown word. */
export function hint(word: string, known: readonly string[]): string {
  const meant = misspellingHint(word, known);
  if (meant) return meant;
  const related = known.length > MAX_LISTED ? known.filter((name) => word !== "" && name.startsWith(word)) : known;
  if (related.length === 0) return "";
  return related.length === 1 ? `. Use ${related[0]}` : `. Use one of ${related.join(", ")}`;
}
