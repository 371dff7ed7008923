import { appliedOf } from "../diff/entries.js";
import { leavesAsItIs } from "../diff/entry.js";
import type { Applied } from "../diff/live-state.js";
import type { ClusterRef } from "../live/open.js";
import type { Unit } from "../tools/unit.js";
import type { Predicted } from "./predict.js";

/** Each unit after those that it depends on, and otherwise as given. A circle is broken where it is met. */
export function inDependencyOrder<T extends Pick<Unit, "name" | "dependsOn">>(units: readonly T[]): T[] {
  const byName = new Map(units.map((unit) => [unit.name, unit]));
  const visited = new Set<T>();
  const ordered: T[] = [];
  function visit(unit: T | undefined): void {
    if (!unit || visited.has(unit)) return;
    visited.add(unit);
    for (const name of unit.dependsOn) visit(byName.get(name));
    ordered.push(unit);
  }
  for (const unit of units) visit(unit);
  return ordered;
}

/** What the units so far have changed in each cluster, for those after them to stand on. */
export class AppliedSoFar {
  private readonly byCluster = new Map<string, readonly Applied[]>();

  in(cluster: ClusterRef): readonly Applied[] {
    return this.byCluster.get(JSON.stringify(cluster)) ?? [];
  }

  add(cluster: ClusterRef, applied: readonly Applied[]): void {
    this.byCluster.set(JSON.stringify(cluster), [...this.in(cluster), ...applied]);
  }

  /** What has not changed is in the live state already. */
  addPredicted(cluster: ClusterRef, { entries }: Predicted): void {
    const changed = [...entries].filter(([, entry]) => !leavesAsItIs(entry));
    const applied = changed.flatMap(([subject, entry]) => appliedOf(subject, entry) ?? []);
    this.add(cluster, applied);
  }
}
