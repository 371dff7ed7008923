import type { Findings } from "../diff/report.js";
import { groupBy, uniqueBy } from "../object/collections.js";
import { bareRef, describeRef, type ObjectRef, objectKey } from "../object/identity.js";
import { parsePath } from "../object/path.js";
import type { LooseEnd, Note, ResourceDiff } from "../report/diff-report.js";
import type { Unit } from "../tools/unit.js";

interface Source {
  readonly unit: Unit;
  readonly findings: Pick<Findings, "removals"> | undefined;
  readonly orphans?: readonly ObjectRef[] | undefined;
  readonly held: readonly ResourceDiff[];
}

/** Where the cluster and the sources disagree in a way that no apply would settle. */
export function looseEndsOf(sources: readonly Source[]): LooseEnd[] {
  const held = sources.flatMap((source) => source.held);
  const holders = groupBy(held, objectKey);
  // An object may have passed through several sources.
  const departed = uniqueBy(sources.flatMap(orphansOf), objectKey);
  const orphaned = departed.filter((orphan) => !holders.has(objectKey(orphan)));
  const added = [...holders.values()].flatMap(([resource]) =>
    resource.notes.filter(isAddedItem).map(({ message }) => looseEnd("added", resource, `: ${message}`)),
  );
  return [...orphaned, ...added, ...[...holders.values()].flatMap(sharedAmong)];
}

/** Those that no inventory lists, and those that the tool lists and does not prune. */
function orphansOf({ unit, findings, orphans = [] }: Source): LooseEnd[] {
  const fact = ` has left the source ${unit.name}, and is still in the cluster`;
  const spared = (findings?.removals ?? []).flatMap((removal) =>
    removal.fate === "spared" ? looseEnd("orphaned", removal.ref, `${fact}: ${removal.reason}.`) : [],
  );
  return [...orphans.map((ref) => looseEnd("orphaned", ref, `${fact}.`)), ...spared];
}

/** A container, a variable, a port or a volume. A label or a scaling by hand is routine, and stays a remark. */
function isAddedItem({ kind, path }: Note): boolean {
  if (kind !== "foreign") return false;
  const steps = parsePath(path);
  return steps[0] !== "metadata" && typeof steps.at(-1) === "object";
}

function sharedAmong(entries: readonly [ResourceDiff, ...ResourceDiff[]]): LooseEnd[] {
  if (entries.length === 1) return [];
  const names = [...new Set(entries.map(({ source }) => source))];
  if (names.length === 1) return [];
  return [looseEnd("shared", entries[0], ` is held by the sources ${names.join(" and ")}, which can undo each other.`)];
}

function looseEnd(type: LooseEnd["type"], ref: ObjectRef, rest: string): LooseEnd {
  return { type, ...bareRef(ref), message: describeRef(ref) + rest };
}
