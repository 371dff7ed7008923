import type { Comparison } from "../../diff/comparison.js";
import type { JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { OwnerRequest, WhyLeft } from "../../tools/controller.js";
import type { ManagedBy } from "./managed-by.js";

/** One step, with what it takes to carry it out. */
export interface SyncTask {
  step: SyncStep;
  readonly resource: ApiResource;
  readonly live: JsonObject | undefined;
  readonly managedBy: ManagedBy | undefined;
  /** Absent for a delete. */
  readonly comparison?: Comparison;
  readonly strict: boolean;
  /** What the plan says that its owner is asked. `consultOwners` sets it. */
  request?: OwnerRequest;
}

export function isPlanned({ step }: SyncTask): boolean {
  return step.outcome === "planned";
}

export function isDestructive({ step }: SyncTask): boolean {
  return step.action === "delete" || step.action === "recreate";
}

export function leave(task: SyncTask, why: WhyLeft): void {
  task.step = { ...task.step, outcome: "left", ...why };
}

export type StepResult = Pick<SyncStep, "outcome" | "reason" | "departures" | "backupFile">;
