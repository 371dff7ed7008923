import { describeRef, NAMESPACE_KIND, objectKey, refOf, sameKind } from "../../object/identity.js";
import { digList, digString, type JsonObject } from "../../object/json.js";
import type { ResourceDiff } from "../../report/diff-report.js";
import type { SyncStep } from "../../report/sync-report.js";
import type { SyncRun, WhyLeft } from "../controller.js";
import { type ListedResource, listedResources, resourceRef } from "./model/application.js";
import { describeRevision, type Revision, syncedResources } from "./model/revisions.js";

/**
 * - `repair`: the synced revision is the newest. Some objects are applied again, as Argo CD's own self-heal does.
 * - `restore`: the same, although a newer revision waits.
 * - `deploy`: a whole sync of the newer revision. One that lists resources would run no hooks and leave no history.
 */
export type SyncMode = "repair" | "restore" | "deploy";

/** Holds the plan against what Argo CD says of its own source, which is what it applies. */
export class SyncScope {
  private readonly listed: ReadonlyMap<string, ListedResource>;
  private readonly entries: ReadonlyMap<string, ResourceDiff>;
  private readonly spared: ReadonlySet<string>;
  private readonly synced: ReadonlySet<string> | undefined;

  constructor(
    private readonly application: JsonObject,
    private readonly mode: SyncMode,
    private readonly revision: Revision,
    private readonly run: SyncRun,
  ) {
    const entries = run.inputs.flatMap((findings) => [...findings.entries.values()]);
    const spared = run.inputs.flatMap(({ removals }) => removals.filter(({ fate }) => fate === "spared"));
    const synced = syncedResources(application)?.map((result) => objectKey(resourceRef(result)));
    this.listed = new Map(listedResources({ object: application }).map((one) => [objectKey(one.ref), one]));
    this.entries = new Map(entries.map(({ resource }) => [objectKey(resource), resource]));
    this.spared = new Set(spared.map(({ ref }) => objectKey(ref)));
    this.synced = synced && new Set(synced);
  }

  /** Why the sync would not do to one object what its step says. */
  whyNotStep(step: SyncStep): WhyLeft | undefined {
    const entry = this.entries.get(objectKey(step));
    const [ignored] = entry?.ignored ?? [];
    if (ignored) return { reason: `Argo CD would also change ${ignored.path}, which a rule ignores` };
    if (this.isAddedNamespace(step)) return undefined;
    const isEdited = entry?.changes.some(({ drift }) => drift) === true;
    return this.mode === "restore" ? this.whyNotRestored(step, isEdited) : this.whyNotInSource(step, isEdited);
  }

  /** Why the sync would do more than these steps. */
  whyMoreThan(steps: readonly SyncStep[]): string | undefined {
    if (this.mode !== "deploy") return undefined;
    const planned = new Set(steps.map(objectKey));
    const prunes = steps.some(({ action }) => action === "delete");
    for (const [key, { ref, status, requiresPruning }] of this.listed) {
      const isUntouched = requiresPruning ? !prunes || this.spared.has(key) : !status || status === "Synced";
      if (isUntouched || planned.has(key)) continue;
      const verb = requiresPruning ? "delete" : "apply";
      return `only a whole sync runs the hooks of ${this.revisionText()}, and that would also ${verb} ${describeRef(ref)}`;
    }
    return undefined;
  }

  /** The Namespace of `CreateNamespace`, which is in no revision. */
  isAddedNamespace(step: SyncStep): boolean {
    return (
      sameKind(step, NAMESPACE_KIND) &&
      step.action !== "delete" &&
      step.name === digString(this.application, "spec", "destination", "namespace") &&
      digList(this.application, "spec", "syncPolicy", "syncOptions").includes("CreateNamespace=true")
    );
  }

  private whyNotRestored(step: SyncStep, isEdited: boolean): WhyLeft | undefined {
    // In a sync's result, an object without a namespace has that of the destination.
    const namespace = step.namespace ?? digString(this.application, "spec", "destination", "namespace");
    const wasSynced = [step, { ...step, namespace }].some((ref) => this.synced?.has(objectKey(ref)) ?? true);
    const mayBeDeleted = step.action === "create" && wasSynced;
    if (isEdited || mayBeDeleted) return undefined;
    const reason = `nobody has edited it since ${this.revisionText()} was synced, and healing deploys no other`;
    return { reason, command: syncCommand(this.application) };
  }

  private whyNotInSource(step: SyncStep, isEdited: boolean): WhyLeft | undefined {
    const listed = this.listed.get(objectKey(step));
    if (step.action === "delete") return listed?.requiresPruning ? undefined : this.unseen("still has it");
    if (!listed || listed.requiresPruning) return this.unseen("does not have it");
    if (listed.status !== "Synced") return undefined;
    // Argo CD misses some edits, and sees the others a moment later than we do.
    if (!isEdited && step.action !== "create") return this.unseen("does not have this change");
    if (this.mode === "repair") return undefined;
    const reason = `Argo CD finds it in sync, so a sync of ${this.revisionText()} would pass over it`;
    return { reason, command: syncCommand(this.application) };
  }

  private unseen(fact: string): WhyLeft {
    return {
      reason: `Argo CD is at ${this.revisionText()}, which ${fact}. Push the input, and have Argo CD look again`,
      command: refreshCommand(this.application, this.run),
    };
  }

  private revisionText(): string {
    return `revision ${describeRevision(this.revision)}`;
  }
}

export function syncCommand(application: JsonObject): string {
  const { namespace, name } = refOf(application);
  return `argocd app sync ${namespace}/${name}`;
}

export function refreshCommand(application: JsonObject, { commands }: SyncRun): string {
  return commands.kubectl("annotate", refOf(application), "--overwrite", "argocd.argoproj.io/refresh=normal");
}
