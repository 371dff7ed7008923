import { type ObjectRef, objectKey } from "../object/identity.js";
import type { Json, JsonObject } from "../object/json.js";

export type Severity = "error" | "warning";

/** One value that a finding rests on. */
export interface Evidence extends ObjectRef {
  readonly path: string;
  /** Absent when the object has none. */
  readonly value?: Json;
  /** The field manager that owns the value, and the last time at which it changed any of its fields. */
  readonly manager?: string;
  readonly time?: string;
}

export interface Cure {
  readonly text: string;
  /** For a POSIX shell. */
  readonly command?: string;
}

export interface Disagreement extends ObjectRef {
  readonly rule: string;
  readonly message: string;
  /** When the last of the objects behind it changed. Absent when they do not say. */
  readonly since?: string;
}

export type StuckCause =
  | "quota"
  | "policy"
  | "unschedulable"
  | "unbound-claim"
  | "image"
  | "missing-config"
  | "volume"
  | "not-started"
  | "crash"
  | "out-of-memory"
  | "probe"
  | "node"
  | "terminating"
  | "deadline"
  | "job-failed";

export interface StuckRollout {
  readonly cause: StuckCause;
  /** False when retrying will not help, or when its controller has given up. */
  readonly canRecover: boolean;
  /** From what deployed or owns the workload down to the object that holds the cause. */
  readonly trail: readonly ObjectRef[];
}

export interface StatusFinding extends Disagreement {
  readonly severity: Severity;
  readonly evidence: readonly Evidence[];
  readonly cure: Cure;
  /** Only for `rollout-stuck`. */
  readonly stuck?: StuckRollout;
}

/** One step on the way from an autoscaler's wish to the status that reports it. */
export interface ChainLink {
  readonly role: "autoscaler" | "spec" | "workload" | "status";
  readonly kind: string;
  readonly names: readonly string[];
  /** Absent when the field has no value. */
  readonly replicas?: number;
  readonly ready?: number;
  /** The link before it does not reach this one. */
  readonly broken: boolean;
}

/** All the findings about one object. */
export interface Diagnosis extends ObjectRef {
  readonly severity: Severity;
  /** The rule of the finding that most likely explains the others. */
  readonly cause: string;
  readonly symptoms: readonly string[];
  /** Empty unless a finding breaks it. */
  readonly chain: readonly ChainLink[];
}

export interface Unchecked {
  /** A kind, or an object and what is unknown about it. */
  readonly what: string;
  readonly reason: string;
}

/** A write to one object's status. */
export interface Repair extends ObjectRef {
  /** The write is refused if the object has changed since. */
  readonly resourceVersion: string;
  /** Without `after`, the field is cleared. */
  readonly changes: readonly { readonly path: string; readonly before?: Json; readonly after?: Json }[];
  /** What else it may set off, and what it leaves alone. */
  readonly notes: readonly string[];
  readonly previousStatus: JsonObject;
  /**
   * - `planned`: not written.
   * - `resumed`: the controller has acted since, and nothing disagrees any more.
   * - `still-wrong`: the controller has acted since, but something still disagrees.
   * - `silent`: written, and the controller has done nothing.
   * - `failed`: the write was refused, or its effect could not be read. `error` says why.
   */
  readonly outcome: "planned" | "resumed" | "still-wrong" | "silent" | "failed";
  readonly error?: string;
}

/** `suspended` is paused on purpose. `unknown` means that nothing tells, or that what would tell could not be read. */
export type Health = "healthy" | "progressing" | "degraded" | "suspended" | "unknown";

export interface ObjectHealth extends ObjectRef {
  readonly health: Health;
  /** What the verdict rests on. */
  readonly message: string;
}

export interface AwaitedObject extends ObjectHealth {
  /** It is degraded, and stays so until somebody changes something. */
  readonly cannotRecover?: boolean;
}

export interface WaitResult {
  /**
   * - `healthy`: every object is.
   * - `settled`: nothing is left to wait for, but something is suspended, unknown or unread, or there is no object.
   * - `failed`: an object cannot recover.
   */
  readonly outcome: "healthy" | "settled" | "failed" | "timed-out" | "interrupted";
  readonly waitedSeconds: number;
  /** As they were last seen, the worst first. */
  readonly objects: readonly AwaitedObject[];
  readonly unchecked: readonly Unchecked[];
}

export interface StatusReport {
  readonly schemaVersion: 1;
  readonly command: "status";
  readonly generatedAt: string;
  readonly against: {
    readonly type: "cluster" | "snapshot" | "list";
    readonly name: string;
    readonly serverVersion?: string;
    readonly capturedAt?: string;
  };
  /** Absent for all namespaces. */
  readonly namespace?: string;
  /** The instant at which ages were judged. */
  readonly now: string;
  readonly graceSeconds: number;
  readonly summary: {
    readonly checked: number;
    readonly paused: number;
    readonly errors: number;
    readonly warnings: number;
  };
  /** By object, in the order of `diagnoses`, and the cause first. */
  readonly findings: readonly StatusFinding[];
  readonly diagnoses: readonly Diagnosis[];
  /** Disagreements that are younger than the grace, or of unknown age. They are not findings. */
  readonly settling: readonly Disagreement[];
  readonly unchecked: readonly Unchecked[];
  /** Present when health was asked for: one entry for each checked object, the worst first. */
  readonly health?: readonly ObjectHealth[];
  /** Present when a wait was asked for. */
  readonly wait?: WaitResult;
  /** Present when a repair was asked for. */
  readonly repairs?: readonly Repair[];
  /** Only from `serve`: why the report may be out of date, as sentences. Empty while it is current. */
  readonly stale?: readonly string[];
  /** Where the previous statuses were saved. */
  readonly backupFile?: string;
  readonly warnings: readonly string[];
}

/** A fight over the replicas goes on however well the controller works. */
export function endsOnResuming({ rule }: { readonly rule: string }): boolean {
  return rule !== "replica-conflict";
}

export function isAwaited({ health }: ObjectHealth): boolean {
  return health === "progressing" || health === "degraded";
}

export function waitExitCode(wait: WaitResult | undefined): 0 | 1 | 2 {
  if (!wait) return 0;
  if (wait.unchecked.length > 0 || wait.outcome === "interrupted") return 2;
  return wait.outcome === "failed" || wait.outcome === "timed-out" ? 1 : 0;
}

export function statusExitCode({ findings, unchecked, repairs = [], wait }: StatusReport): 0 | 1 | 2 {
  if (unchecked.length > 0 || repairs.some(({ outcome }) => outcome === "failed")) return 2;
  if (waitExitCode(wait) !== 0) return waitExitCode(wait);
  const resumed = new Set(repairs.filter(({ outcome }) => outcome === "resumed").map(objectKey));
  const isCured = (finding: StatusFinding): boolean => resumed.has(objectKey(finding)) && endsOnResuming(finding);
  return findings.every(isCured) ? 0 : 1;
}
