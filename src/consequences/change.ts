import type { Contents } from "../diff/deletions.js";
import { groupBy } from "../object/collections.js";
import type { ObjectRef } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import { weaklyMemoized } from "../object/memoized.js";
import { type Path, parsePath, pathsOverlap, startsWith } from "../object/path.js";
import type { Change, ResourceDiff } from "../report/diff-report.js";

/** Before the apply, and after it. */
export type Sides<T> = Readonly<Record<"before" | "after", T>>;

/**
 * One object that the apply changes, as the server stores it. `before` has its status and managedFields. Both may hold
 * Secret values, or `(unknown)` for a value that cannot be had: only `entry` says reliably which fields change.
 */
export interface ObjectChange extends Sides<JsonObject | undefined> {
  readonly ref: ObjectRef;
  readonly action: "create" | "update" | "recreate" | "delete";
  /** Its entry in the report, which is masked. */
  readonly entry: ResourceDiff;
  /** Absent for a deletion. */
  readonly manifest?: JsonObject | undefined;
  /** What deploys or deletes it, where that is known. */
  readonly owner?: string | undefined;
  /** What a deleted CRD or namespace holds. */
  readonly contents?: Contents | undefined;
}

/** An ignore rule hides a change from the report, and the apply makes it all the same. */
const editsOf = weaklyMemoized(({ changes, ignored = [] }: ResourceDiff) =>
  [...changes, ...ignored].map((change) => ({ change, path: parsePath(change.path) })),
);

function keyOf([, key]: Path): string | undefined {
  return typeof key === "string" ? key : undefined;
}

/** The changed fields at, above or below any of these paths. */
export function editsAt({ entry }: ObjectChange, ...paths: readonly Path[]): Change[] {
  // A ConfigMap may have thousands of keys, each both edited and asked for.
  const byKey = groupBy(paths, keyOf);
  const overlaps = (edited: Path): boolean => {
    const key = keyOf(edited);
    const near = key === undefined ? paths : [key, undefined].flatMap((one) => byKey.get(one) ?? []);
    return near.some((path) => pathsOverlap(edited, path));
  };
  return editsOf(entry).flatMap(({ change, path }) => (overlaps(path) ? change : []));
}

/** Whether any of these fields may differ afterwards. A create, a recreate and a deletion touch them all. */
export function touches(change: ObjectChange, ...paths: readonly Path[]): boolean {
  return change.action !== "update" || editsAt(change, ...paths).length > 0;
}

/** Whether a recreate is only what the change would take: the tool's own write fails, and deletes nothing. */
export function isUnforced({ action, entry }: ObjectChange): boolean {
  return action === "recreate" && entry.forcedDeletion === undefined;
}

/** As a new version of a chart does to every object. It sets no controller to work. */
export function onlyRelabels({ action, entry }: ObjectChange): boolean {
  return action === "update" && editsOf(entry).every(({ path }) => startsWith(path, ["metadata", "labels"]));
}
