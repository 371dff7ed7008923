import type { ResourceDiff, Writer } from "./diff-report.js";

/** What healing set out to write. It holds no values. */
export interface HealTarget extends Pick<ResourceDiff, "apiVersion" | "kind" | "namespace" | "name" | "action"> {
  readonly source: string;
  /** The first few of `changes` fields. */
  readonly paths: readonly string[];
  readonly changes: number;
  /** Whose edits these were, as far as managedFields tell. */
  readonly writers: readonly Writer[];
  /** False where nothing shows that the cluster moved, as when a new commit is applied. */
  readonly isDrift: boolean;
}

export interface Healed extends HealTarget {
  /** In RFC 3339. */
  readonly time: string;
  /** `requested`: Argo CD or Flux was asked to do it. */
  readonly outcome: "done" | "requested";
}

/** An object that differs, and that healing holds back from. */
export interface Held extends HealTarget {
  readonly hold: "contested" | "left" | "blocked" | "failed" | "rate-limit";
  readonly reason: string;
  /** In RFC 3339. Absent where the next try is not a matter of time. */
  readonly retryAt?: string;
}

/** From a watcher that runs with `--heal`. */
export interface Healing {
  /** Why this replica heals nothing, or nothing of some source, as sentences. */
  readonly paused: readonly string[];
  readonly held: readonly Held[];
  /** This replica's latest writes, newest first. */
  readonly history: readonly Healed[];
}

/** Whether the write failed on RBAC, whose refusal has these words. A quota or a policy also says "forbidden". */
export function lacksPermission({ hold, reason }: Held): boolean {
  return hold === "failed" && /\bis forbidden: User ".*" cannot \w+ resource /.test(reason);
}
