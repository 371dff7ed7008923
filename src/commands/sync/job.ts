import type { Comparison } from "../../diff/comparison.js";
import type { JsonObject } from "../../object/json.js";
import type { ApiResource } from "../../object/live-source.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { Keeper } from "./keeper.js";
import type { OwnerRequest } from "./owner-request.js";

/** One step, with what it takes to carry it out. */
export interface Job {
  step: SyncStep;
  readonly resource: ApiResource;
  readonly live: JsonObject | undefined;
  readonly keeper: Keeper | undefined;
  /** Absent for a delete. */
  readonly comparison?: Comparison;
  readonly strict: boolean;
  /** What the plan says that its owner is asked. `consultOwners` sets it. */
  request?: OwnerRequest;
}

/** Why a step is left, and what would do it. */
export interface Excuse {
  readonly reason: string;
  readonly command?: string;
}

export function isPlanned({ step }: Job): boolean {
  return step.outcome === "planned";
}

export function isDestructive({ step }: Job): boolean {
  return step.action === "delete" || step.action === "recreate";
}

export function leave(job: Job, excuse: Excuse): void {
  job.step = { ...job.step, outcome: "left", ...excuse };
}

export type StepResult = Pick<SyncStep, "outcome" | "reason" | "departures" | "backupFile">;
