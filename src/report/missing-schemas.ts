const OPENING = "The input has no CRD for ";
const CLOSING = ", so their objects are compared as they are written, with no defaults or validation.";

/** At most one warning. */
export function warnOfMissingSchemas(kinds: readonly string[]): string[] {
  if (kinds.length === 0) return [];
  const names = [...new Set(kinds)].sort();
  return [OPENING + names.join(", ") + CLOSING];
}

/** The warnings of several reports, in which those of missing schemas have become one. */
export function withMissingSchemasJoined(warnings: readonly string[]): string[] {
  const isOfSchemas = (warning: string): boolean => warning.startsWith(OPENING) && warning.endsWith(CLOSING);
  const lists = warnings.filter(isOfSchemas).map((warning) => warning.slice(OPENING.length, -CLOSING.length));
  const others = warnings.filter((warning) => !isOfSchemas(warning));
  return [...others, ...warnOfMissingSchemas(lists.flatMap((list) => list.split(", ")))];
}
