import { dig, digList, digString, type Json } from "../../object/json.js";
import type { StuckCause } from "../../report/status-report.js";
import type { Item } from "../inventory.js";
import type { FieldRef } from "../rule.js";

export type { StuckCause };

/** How long a pod may go without news, as while a large image is pulled. This is a Deployment's default deadline. */
export const SILENCE_MS = 600_000;

/** What keeps a workload from having its pods. */
export interface Obstacle {
  readonly cause: StuckCause;
  /** A clause, such as `Pod web-1 cannot be scheduled: 0/3 nodes are available`. */
  readonly message: string;
  /** False when retrying will not help, or when its controller has given up. */
  readonly canRecover: boolean;
  /** Only an edit helps. Without this, what cannot recover may still be mended from outside, as by pushing an image. */
  readonly isFinal?: boolean;
  /** In milliseconds. It lies ahead while a pod is within the time that it may take to start. */
  readonly since: number;
  /** Nothing has reported a failure, so only the time tells it from a rollout that is under way. */
  readonly isSilent?: boolean;
  /** The Pod, claim or workload to look at. */
  readonly holder: Item;
  readonly container?: string;
  /** The container's log is that of its previous run. */
  readonly isPreviousRun?: boolean;
  /** In place of the advice for its cause. */
  readonly advice?: string;
  readonly evidence: readonly FieldRef[];
}

export interface StatedCondition {
  readonly status: string | undefined;
  readonly reason: string | undefined;
  readonly message: string;
  readonly changed: Json | undefined;
  readonly updated: Json | undefined;
  readonly field: FieldRef;
}

export function conditionOf(item: Item, type: string): StatedCondition | undefined {
  const conditions = digList(item.object, "status", "conditions");
  const index = conditions.findIndex((condition) => digString(condition, "type") === type);
  const condition = conditions[index];
  if (!condition) return undefined;
  const message = digString(condition, "message");
  return {
    status: digString(condition, "status"),
    reason: digString(condition, "reason"),
    message: brief(message),
    changed: dig(condition, "lastTransitionTime"),
    updated: dig(condition, "lastUpdateTime"),
    field: { item, path: ["status", "conditions", index, message ? "message" : "status"] },
  };
}

const LONGEST_QUOTE = 400;

/** A controller's message on one line. The evidence has it whole. */
export function brief(message: string | undefined): string {
  const line = (message ?? "").replace(/\s+/g, " ").trim();
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line.replace(/\.$/, "");
}

export function withDetail(clause: string, detail: string | undefined): string {
  return detail ? `${clause}: ${detail}` : clause;
}
