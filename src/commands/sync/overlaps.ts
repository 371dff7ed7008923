import type { UnitFindings } from "../../engine/predict.js";
import { readUnit } from "../../engine/read.js";
import type { Workspace } from "../../engine/workspace.js";
import { groupBy } from "../../object/collections.js";
import { describeRef, type ObjectRef, objectKey, refOf } from "../../object/identity.js";
import type { Unit } from "../../tools/unit.js";
import { plannedDeletions } from "./guard-prunes.js";
import type { SyncTask } from "./task.js";

/** Two sources that hold one object would undo each other, and one could prune what the other has taken over. */
export function overlapsAmong(inputs: readonly UnitFindings[]): string[] {
  const groups = groupBy(inputs.flatMap(claimedBy), objectKey);
  const shared = [...groups.values()].filter((refs) => refs.length > 1);
  return shared.map(([ref]) => `${describeRef(ref)} belongs to more than one source.`);
}

function claimedBy({ entries, removals }: UnitFindings): ObjectRef[] {
  const applied = [...entries].filter(([, { skipped }]) => skipped === undefined);
  const deleted = removals.filter(({ fate }) => fate === "deleted");
  return [...applied.map(([{ ref }]) => ref), ...deleted.map(({ ref }) => ref)];
}

/** The same for the sources that `--source` leaves out, which are read only when something would be pruned. */
export async function overlapsWith(
  others: readonly Unit[],
  tasks: readonly SyncTask[],
  workspace: Workspace,
): Promise<string[]> {
  const doomed = new Map(plannedDeletions(tasks).map(({ step }) => [objectKey(step), step]));
  const blockers: string[] = [];
  for (const unit of doomed.size > 0 ? others : []) {
    const { manifests, problems } = await readUnit(unit, workspace);
    if (problems.length > 0)
      blockers.push(`The source ${unit.name} cannot be read, and may hold what would be pruned.`);
    const source = await workspace.live(unit.cluster);
    for (const ref of manifests.map(({ object }) => refOf(object))) {
      const namespace = ref.namespace ?? unit.namespace ?? source?.info.defaultNamespace;
      const step =
        doomed.get(objectKey({ ...ref, namespace })) ?? doomed.get(objectKey({ ...ref, namespace: undefined }));
      if (step) blockers.push(`${describeRef(step)} would be pruned, but the source ${unit.name} holds it.`);
    }
  }
  return blockers;
}
