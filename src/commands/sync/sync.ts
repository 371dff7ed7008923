import { configuredIgnoreRules } from "../../config/ignore-rules.js";
import { clusterRefOf } from "../../live/open.js";
import type { ObjectRef } from "../../object/identity.js";
import type { SyncReport, SyncStep } from "../../report/sync-report.js";
import type { Unit } from "../../tools/unit.js";
import type { DiffOptions } from "../diff/diff.js";
import { withoutBlanks } from "../options/blanks.js";
import { unitsOf } from "../options/units.js";
import { type SyncRequest, syncUnits } from "./sync-units.js";

/** The flags of `kubedelta sync`. */
export interface SyncOptions extends Omit<DiffOptions, "live" | "base" | "cluster" | "dryRun"> {
  /** Sees the plan. Nothing is written unless it gives true. It is not asked when there is nothing to write. */
  readonly confirm: (planned: SyncReport) => boolean | Promise<boolean>;
  /** Takes fields back from other managers, in either mode. */
  readonly forceConflicts?: boolean | undefined;
  /** Deletes what has left the source. With `selector`, that is what `kubectl apply --prune -l` would. */
  readonly prune?: boolean | undefined;
  /** Deletes and creates an object whose immutable fields change. */
  readonly recreate?: boolean | undefined;
  /** Where each object is saved before a recreate. Without it, `kubedelta/backups` in `$XDG_STATE_HOME`. */
  readonly backupDir?: string | undefined;
  /** Without it, `kubedelta-approvals.yaml` in the working directory, if there is one. */
  readonly approvals?: string | undefined;
  /** Only these objects of the input. */
  readonly only?: readonly ObjectRef[] | undefined;
  /** Stops the run after the step that is under way. */
  readonly signal?: AbortSignal | undefined;
  /** Called as each step ends. */
  readonly onStep?: ((step: SyncStep) => void) | undefined;
}

/**
 * Applies what differs, or asks its owner to. A step that fails costs that step, and running it again finishes the job.
 * @throws KubedeltaError, before any write, when the options make no sense or the cluster cannot be used.
 */
export async function sync(options: SyncOptions): Promise<SyncReport> {
  return syncUnits(syncRequestOf(withoutBlanks(options)));
}

export function syncRequestOf(options: SyncOptions): SyncRequest {
  const { config, approvals, explain, includeObjects, showSecrets, onProgress } = options;
  const { forceConflicts, prune, recreate, only, backupDir, confirm, signal, onStep } = options;
  const ignoreRules = configuredIgnoreRules(config);
  const units = unitsToSync(options);
  const picked = new Set(units.map(({ name }) => name));
  const configured = prune && options.sources?.length ? unitsToSync({ ...options, sources: undefined }) : [];
  return {
    connection: clusterRefOf(options, "required").connection,
    units,
    otherUnits: configured.filter(({ name }) => !picked.has(name)),
    permissions: { forceConflicts, prune, recreate, only },
    settings: { ignoreRules, explain, includeObjects, showSecrets, onProgress },
    async policy() {
      const { loadPolicy } = await import("../upgrade/policy.js");
      return loadPolicy({ config, approvals });
    },
    isHealing: false,
    backupDir,
    confirm,
    signal,
    onStep,
  };
}

/** `--prune` and `--force-conflicts` are permissions here. They shape the prediction only where kubectl's flags would. */
function unitsToSync(options: SyncOptions): Unit[] {
  const { prune, forceConflicts, serverSide, selector, argocdApp, flux, release, applier = "kubectl" } = options;
  const isKubectl = applier === "kubectl" && (argocdApp ?? flux ?? release) === undefined;
  const predicted = {
    ...options,
    prune: prune && selector && isKubectl ? true : undefined,
    forceConflicts: serverSide === false ? undefined : forceConflicts || undefined,
  };
  return unitsOf(predicted, clusterRefOf({ ...options, live: undefined }, "required")).map(asWritten);
}

/** The unit as sync predicts it, since it will send the apply. */
export function asWritten(unit: Unit): Unit {
  return { ...unit, owner: { ...unit.owner, apply: { ...unit.owner.apply, writes: true } } };
}
