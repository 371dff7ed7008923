import type { Findings } from "../../diff/report.js";
import type { JsonObject } from "../../object/json.js";
import type { Commands } from "../../status/rule.js";

/** The run of sync in which an owner is asked. */
export interface Occasion {
  readonly inputs: readonly Findings[];
  readonly commands: Commands;
  readonly isHealing: boolean;
}

/** What the plan knew of an owner, to be held against it again at the write. */
export interface OwnerRequest {
  readonly owner: JsonObject;
  readonly occasion: Occasion;
}
