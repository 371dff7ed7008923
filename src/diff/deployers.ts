import type { ChosenApplier } from "../apply/applier.js";
import type { Rollout } from "../apply/rollout.js";
import type { ToolName } from "../report/diff-report.js";
import type { Subject } from "./live-state.js";

/** Who deploys one object. */
export interface DeployedBy {
  readonly tool: ToolName;
  readonly detected: ChosenApplier;
}

export interface Deployers {
  readonly bySubject: ReadonlyMap<Subject, DeployedBy>;
  /** A tool without one applies as kubectl does. */
  readonly rollouts: ReadonlyMap<ToolName, Rollout>;
}
