import type { Rule } from "../rule.js";
import { generationLag } from "./generation-lag.js";
import { readyContradicted } from "./ready-contradicted.js";
import { replicaConflict } from "./replica-conflict.js";
import { scaleNotPropagated } from "./scale-not-propagated.js";
import { scaleSelector } from "./scale-selector.js";
import { scaleStatusStale } from "./scale-status-stale.js";
import { scaleTargetMissing } from "./scale-target-missing.js";
import { scaleValueMissing } from "./scale-value-missing.js";
import { stuckDeleting } from "./stuck-deleting.js";
import { versionSkew } from "./version-skew.js";

export interface StatusRule {
  readonly id: string;
  readonly summary: string;
  readonly check: Rule;
  /** Which objects it looks at besides those that are neither paused nor being deleted. */
  readonly alsoWhen?: "paused" | "deleting";
}

/** Causes come before their symptoms: an object's first finding is taken to explain the others. */
export const STATUS_RULES: readonly StatusRule[] = [
  { id: "stuck-deleting", check: stuckDeleting, alsoWhen: "deleting", summary: "A finalizer has held up a deletion." },
  {
    id: "version-skew",
    check: versionSkew,
    summary: "The status was written by a newer operator than the one that runs.",
  },
  { id: "generation-lag", check: generationLag, summary: "The status describes an earlier generation of the spec." },
  {
    id: "scale-target-missing",
    check: scaleTargetMissing,
    summary: "An autoscaler's target does not exist, or cannot be scaled.",
  },
  {
    id: "scale-value-missing",
    check: scaleValueMissing,
    summary: "An autoscaler's target has no value behind its scale subresource.",
  },
  {
    id: "replica-conflict",
    check: replicaConflict,
    alsoWhen: "paused",
    summary: "An autoscaler fights Git, an operator or another autoscaler.",
  },
  {
    id: "scale-selector",
    check: scaleSelector,
    summary: "An autoscaler's target publishes no selector, or one that misses its pods.",
  },
  {
    id: "scale-not-propagated",
    check: scaleNotPropagated,
    summary: "The replicas in the spec have not reached the workloads.",
  },
  {
    id: "scale-status-stale",
    check: scaleStatusStale,
    summary: "The replicas in the status are not those of the workloads.",
  },
  {
    id: "ready-contradicted",
    check: readyContradicted,
    summary: "The status says Ready while a workload has no ready pod.",
  },
];
