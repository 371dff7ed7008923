import { jsonEqual } from "../../object/json.js";
import type { Manifest } from "../../object/manifest.js";
import { formatPath } from "../../object/path.js";
import type { Note } from "../../report/diff-report.js";

/** An object that reads the same at both revisions may hold random values that are now drawn in another way. */
export function notesOnRedrawn(base: Manifest | undefined, head: Manifest): Note[] {
  if (!base?.unknown || !head.unknown || !jsonEqual(base.object, head.object)) return [];
  const before = new Set(base.unknown.map(({ drawnBy }) => drawnBy));
  const redrawn = head.unknown.filter(({ drawnBy }) => drawnBy !== undefined && !before.has(drawnBy));
  return redrawn.map((field) => {
    const path = formatPath(field.path);
    const message = `${path} was not checked: it is random, and the chart's calls of random functions change`;
    return { kind: "unknown", path, message };
  });
}
