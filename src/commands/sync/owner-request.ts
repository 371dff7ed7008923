import type { Findings } from "../../diff/report.js";
import type { Json, JsonObject } from "../../object/json.js";
import type { Commands } from "../../status/rule.js";
import type { SyncTask, WhyLeft } from "./task.js";

/** The run of sync in which an owner is asked. */
export interface Occasion {
  readonly inputs: readonly Findings[];
  readonly commands: Commands;
  readonly isHealing: boolean;
}

/** How an owner is asked for its planned tasks. */
export interface OwnerRequest {
  readonly occasion: Occasion;
  /** What the request stands on, each part under its name. It must be the same at the write as in the plan. */
  readonly basis: Readonly<Record<string, Json | undefined>>;
  /** A merge patch of the owner. */
  readonly patch: JsonObject;
  /** What the plan tells the user about it, as a clause. */
  readonly remark: string | undefined;
}

/** What an owner can do of its planned tasks. */
export interface Consultation {
  readonly left: ReadonlyMap<SyncTask, WhyLeft>;
  /** For the other tasks. Absent when there are none. */
  readonly request?: OwnerRequest;
}

export function refusal(tasks: readonly SyncTask[], why: WhyLeft): Consultation {
  return { left: new Map(tasks.map((task) => [task, why])) };
}
