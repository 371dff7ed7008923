import { mergeTypeOf } from "../apiserver/merge/merge-type.js";
import { ownersOf } from "../apiserver/merge/owners.js";
import { applyClientSide } from "../apply/client-side.js";
import type { Plan, Rollout } from "../apply/rollout.js";
import { applyServerSide } from "../apply/server-side.js";
import { inNamespace } from "../object/identity.js";
import { isTooDeep, tooDeep } from "../object/limits.js";
import type { LiveSourceInfo } from "../object/live-source.js";
import { isSensitive } from "../report/mask-secrets.js";
import type { ResourceType } from "../schema/schema.js";
import { baselineOf } from "./baseline.js";
import type { Progress } from "./cluster-view.js";
import type { Comparison } from "./comparison.js";
import type { Deployment } from "./deployment.js";
import type { Subject } from "./live-state.js";
import { asRecreated, needsRecreate, predictRecreation } from "./recreation.js";
import type { Obstacle } from "./types.js";

export interface Setting {
  readonly type: ResourceType;
  readonly deployment: Deployment;
  readonly rollout: Rollout | undefined;
  readonly info: LiveSourceInfo;
  readonly progress: Progress;
  /** The input changes the CRD of this kind. */
  readonly crdChanges: boolean;
  readonly strict: boolean;
  readonly showSecrets: boolean;
}

/** With `withheld`, the comparison is of an apply that the tool will not make, and this is why. */
export type Compared =
  { readonly comparison: Comparison; readonly withheld?: string | undefined } | { readonly skipped: string } | Obstacle;

/** Runs one apply in the model, as the object's tool would make it. */
export function compare(subject: Subject, setting: Setting): Compared {
  const { deployment, rollout, info, progress, strict } = setting;
  if (subject.live.state === "unreadable") return { cause: "unchecked", message: subject.live.reason };
  const live = subject.live.state === "found" ? subject.live.value : undefined;
  if (isTooDeep(live)) return { cause: "unchecked", message: tooDeep("the live object") };
  const stated = inNamespace(subject.manifest.object, subject.ref.namespace);
  const { tool, detected } = deployment;
  const plain: Plan = { does: "apply", manifest: stated, applier: detected };
  const plan =
    rollout?.plan({ source: subject.manifest, manifest: stated, live, type: setting.type, detected }) ?? plain;
  if (plan.does === "unchecked") return { cause: "unchecked", message: plan.reason };
  if (plan.does === "skip" || (plan.does === "nothing" && !live)) return { skipped: plan.reason };
  const { manifest, applier: planned, apply: own } = plan.does === "apply" ? plan : plain;
  const applier = planned === detected ? detected : { ...planned, chosenBy: detected.chosenBy };
  if (live && applier.mode === "server-side" && info.managedFieldsStripped) {
    const message = `${info.name} has no managedFields, which decide a server-side apply: export it with --show-managed-fields`;
    return { cause: "unchecked", message };
  }
  const baseline = live && baselineOf(live, manifest, setting.type, setting);
  if (baseline && "cause" in baseline) return baseline;

  const type = baseline?.type ?? setting.type;
  const owners = ownersOf(live);
  const apply = own ?? (applier.mode === "server-side" ? applyServerSide : applyClientSide);
  const input = { type, manifest, live: baseline?.start, owners, clusterView: progress, applier, strict };
  let prediction = apply(input);
  const recreation = plan.does === "apply" && needsRecreate(prediction) ? predictRecreation(apply, input) : undefined;
  if (recreation) prediction = asRecreated(prediction, recreation);
  if (!live && subject.ref.namespace !== undefined) {
    const { refusals, effects } = progress.namespaceObjections(subject.ref.namespace);
    prediction = {
      ...prediction,
      refusals: [...refusals, ...prediction.refusals],
      effects: [...effects, ...prediction.effects],
    };
  }
  // Values that only stand in for a snapshot's must not be shown as the live ones.
  const sensitive =
    (!setting.showSecrets || baseline?.valuesAssumed === true) && (isSensitive(manifest) || isSensitive(live));
  const ignoreRules = rollout?.ignoreRules ?? [];
  const comparison = {
    type,
    mergeType: mergeTypeOf(type),
    manifest,
    baseline,
    owners,
    applier,
    tool,
    ignoreRules,
    prediction,
    recreation,
    sensitive,
    showSecrets: setting.showSecrets,
  };
  return { comparison, withheld: plan.does === "nothing" ? plan.reason : undefined };
}
