export { type DiffOptions, diff } from "./commands/diff.js";
export type { ConnectionOptions } from "./commands/live-source.js";
export { type SnapshotOptions, type SnapshotSummary, snapshot } from "./commands/snapshot.js";
export { KubedeltaError } from "./object/errors.js";
export type { Json, JsonObject } from "./object/json.js";
export type { InputProblem } from "./object/manifest.js";
export {
  type Action,
  type ApplierReport,
  type Change,
  type DiffReport,
  type DiffSummary,
  diffExitCode,
  type Note,
  type Reason,
  type ResourceDiff,
  type Writer,
} from "./report/diff-report.js";
