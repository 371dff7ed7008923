import { type DiffReport, diffExitCode, type HookDiff, isChangedHook, type ResourceDiff } from "./diff-report.js";

/** An Application, Kustomization or the like, a source of `kubedelta.yaml`, or a root that the plan started from. */
export interface PlanOwner {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** The cluster that it deploys to. */
  readonly cluster: string;
  /** `failed`: the change may touch it, and it could not be rendered. Nothing is then known of its objects. */
  readonly state: "changed" | "unchanged" | "failed";
  /** For `failed`, the cause and the remedy. Else a remark, such as that it is suspended. Empty where there is none. */
  readonly message: string;
  /** The change adds or removes the owner itself. */
  readonly change?: "added" | "removed";
  /** Values change that cannot be read, such as an encrypted file's. Its objects may change in ways that are not shown. */
  readonly changesUnreadValues?: true;
  /** The owner that deploys it, as `PlanResource.owner` names one. */
  readonly parent?: string;
  readonly file?: string;
  readonly line?: number;
  /** The changed files that it reads. */
  readonly changedFiles: readonly string[];
}

export interface PlanResource extends ResourceDiff {
  readonly cluster: string;
  /** Such as `HelmRelease shop/web`. */
  readonly owner: string;
  /** The owner that held it at the base revision, when that is another. */
  readonly movedFrom?: string;
}

export interface PlanHook extends HookDiff {
  readonly cluster: string;
  readonly owner: string;
}

/** What a plan adds to an entry, for code that also serves a diff. */
export type Placement = Partial<Pick<PlanResource, "cluster" | "owner" | "movedFrom">>;

export interface PlanCluster {
  readonly name: string;
  /** What its objects were compared with. */
  readonly against: DiffReport["against"];
}

/** A part of the work, counted from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** What a change to a repository does to every cluster. Objects that it leaves alone are only counted. */
export interface PlanReport extends Omit<DiffReport, "command" | "base" | "resources" | "hooks"> {
  readonly command: "plan";
  /** The revision that the change is compared with. */
  readonly base: string;
  /** The commit that `base` named, and the one that was checked out. Shards are joined only where these agree. */
  readonly baseCommit?: string;
  readonly headCommit?: string;
  /** The part of the work that this report holds, counted from 1. */
  readonly shard?: Shard;
  readonly clusters: readonly PlanCluster[];
  readonly owners: readonly PlanOwner[];
  readonly resources: readonly PlanResource[];
  readonly hooks?: readonly PlanHook[];
}

/** As for a diff, but 2 when an owner has failed, and at least 1 when a hook or an unread value changes. */
export function planExitCode(report: PlanReport): 0 | 1 | 2 {
  if (report.owners.some(({ state }) => state === "failed")) return 2;
  const code = diffExitCode({ ...report, command: "diff" });
  const changesMore = report.hooks?.some(isChangedHook) || report.owners.some((owner) => owner.changesUnreadValues);
  return code === 0 && changesMore ? 1 : code;
}
