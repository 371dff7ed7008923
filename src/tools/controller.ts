import type { Findings } from "../diff/report.js";
import type { Json, JsonObject } from "../object/json.js";
import type { LiveSource } from "../object/live-source.js";
import type { SyncStep } from "../report/sync-report.js";
import type { Verdict } from "../status/health/verdict.js";
import type { Commands } from "../status/rule.js";

/** How `sync` asks a tool's controller to do what it may not write itself. */
export interface Controller {
  /** It cannot be asked for only some objects, so it also deletes what a plan leaves out. */
  readonly reconcilesAll: boolean;
  /** @throws KubedeltaError when the owner does not exist or cannot be read. */
  readOwner(name: string, source: LiveSource): Promise<JsonObject>;
  /** `steps` are all of the owner's steps, those that are left too. */
  consult(owner: JsonObject, steps: readonly SyncStep[], run: SyncRun, source: LiveSource): Promise<Consultation>;
  /** How far it is with the request. `owner` must have been read after that was made. */
  progressOf(owner: JsonObject): OwnerProgress;
}

/** `degraded` alone is a failure that the controller will try again. */
export interface OwnerProgress extends Verdict {
  readonly cannotRecover?: boolean;
}

/** The run of sync in which an owner is asked. */
export interface SyncRun {
  readonly inputs: readonly Findings[];
  readonly commands: Commands;
  readonly isHealing: boolean;
}

/** Why a step is left, and what would do it. */
export interface WhyLeft {
  readonly reason: string;
  readonly command?: string;
}

/** How an owner is asked for its planned steps. */
export interface OwnerRequest {
  /** What the request stands on, each part under its name. It must be the same at the write as in the plan. */
  readonly basis: Readonly<Record<string, Json | undefined>>;
  /** A merge patch of the owner. */
  readonly patch: JsonObject;
  /** What the plan tells the user about it, as a clause. */
  readonly remark: string | undefined;
}

/** What an owner can do of its planned steps. */
export interface Consultation {
  readonly left: ReadonlyMap<SyncStep, WhyLeft>;
  /** For the other steps. Absent when there are none. */
  readonly request?: OwnerRequest;
}

export function plannedOf(steps: readonly SyncStep[]): SyncStep[] {
  return steps.filter(({ outcome }) => outcome === "planned");
}

/** Leaves every step that is still planned. */
export function refusal(steps: readonly SyncStep[], why: WhyLeft): Consultation {
  return { left: new Map(plannedOf(steps).map((step) => [step, why])) };
}
