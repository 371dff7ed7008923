import type { HealthChecks } from "../status/health/health.js";
import type { Invocation } from "./advice.js";
import type { Log } from "./log.js";
import type { Mirror } from "./mirror/mirror.js";
import type { Overdue } from "./overdue.js";
import type { Share } from "./share.js";
import type { SavedSource } from "./state/format.js";

/** What every tracker works with. */
export interface Tracking {
  readonly mirror: Mirror;
  readonly overdue: Overdue;
  /** What the last run left, by name. A tracker takes out its own. */
  readonly savedSources: Map<string, SavedSource>;
  readonly share: Share;
  readonly pollMs: number;
  /** How long a repository may take to answer before its source counts as out of date. */
  readonly remotePatienceMs: number;
  readonly invocation: Invocation;
  /** Present when health is judged. */
  readonly healthChecks?: HealthChecks | undefined;
  readonly log: Log;
  /** Starts timing one recomputation, until the function that it gives is called. */
  timed(report: "diff" | "status"): () => void;
  onResult(): void;
}

/** Keeps one result current. */
export interface Tracker<Result> {
  /** Undefined until the first is there. */
  result(): Result | undefined;
  stop(): Promise<void>;
}
