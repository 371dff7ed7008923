import type { Edit, Position } from "../object/edit.js";
import type { LintRule } from "../report/lint-report.js";

/** A finding before it is worded and located. */
export interface Flaw {
  readonly rule: LintRule;
  readonly at: Position;
  /** A clause that reads on from the path. It quotes no Secret value. */
  readonly reason: string;
  /** An edit that may put it right. `settleFixes` keeps it only where the model agrees. */
  readonly edit?: Edit | undefined;
  readonly whyNotFixable?: string | undefined;
}
