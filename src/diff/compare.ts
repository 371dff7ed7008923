import { mergeTypeOf } from "../apiserver/merge/merge-type.js";
import { ownersOf } from "../apiserver/merge/owners.js";
import type { ChosenApplier } from "../appliers/choose.js";
import { applyClientSide } from "../appliers/client-side.js";
import { applyServerSide } from "../appliers/server-side.js";
import { inNamespace } from "../object/identity.js";
import type { LiveSourceInfo } from "../object/live-source.js";
import { isSensitive } from "../report/mask-secrets.js";
import type { ResourceType } from "../schema/schema.js";
import { baselineOf } from "./baseline.js";
import type { Comparison } from "./comparison.js";
import type { Subject } from "./live-state.js";
import type { Progress } from "./surroundings.js";
import type { Obstacle } from "./types.js";

export interface Setting {
  readonly type: ResourceType;
  readonly applier: ChosenApplier;
  readonly info: LiveSourceInfo;
  readonly progress: Progress;
  /** The input changes the CRD of this kind. */
  readonly crdChanges: boolean;
  readonly strict: boolean;
  readonly showSecrets: boolean;
}

/** Runs one apply in the model. */
export function compare(subject: Subject, setting: Setting): (Comparison & Pick<Setting, "applier">) | Obstacle {
  const { applier, info, progress, strict } = setting;
  if (subject.live.state === "unreadable") return { cause: "unchecked", message: subject.live.reason };
  const live = subject.live.state === "found" ? subject.live.value : undefined;
  if (live && applier.mode === "server-side" && info.managedFieldsStripped) {
    const message = `${info.name} has no managedFields, which decide a server-side apply: export it with --show-managed-fields`;
    return { cause: "unchecked", message };
  }
  const manifest = inNamespace(subject.manifest.object, subject.ref.namespace);
  const baseline = live && baselineOf(live, manifest, setting.type, setting);
  if (baseline && "cause" in baseline) return baseline;

  const type = baseline?.type ?? setting.type;
  const owners = ownersOf(live);
  const apply = applier.mode === "server-side" ? applyServerSide : applyClientSide;
  let prediction = apply({ type, manifest, live: baseline?.start, owners, surroundings: progress, applier, strict });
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
  return { type, mergeType: mergeTypeOf(type), manifest, baseline, owners, applier, prediction, sensitive };
}
