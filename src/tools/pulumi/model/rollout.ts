// Matches `ssaUpdate` of pulumi-kubernetes, and the client-side update beside it.
import { ownersOf } from "../../../apiserver/merge/owners.js";
import type { Applier, ApplyFlags, ApplyInput, Prediction } from "../../../apply/applier.js";
import { applyClientSide } from "../../../apply/client-side.js";
import { lastAppliedOf } from "../../../apply/last-applied.js";
import type { Candidate, Plan, Rollout } from "../../../apply/rollout.js";
import { applyServerSide } from "../../../apply/server-side.js";
import { annotationOf, CRD_KIND, labelOf, sameKind } from "../../../object/identity.js";
import { marksOf, withMarks } from "../../common/model/marks.js";
import {
  isKubectlOwner,
  isUpdateBy,
  replace,
  takingOver,
  whenImmutable,
  withUnknownEffect,
} from "../../common/model/writes.js";

const MANAGER = "pulumi-kubernetes";
const MANAGED_BY = "app.kubernetes.io/managed-by";

/** Pulumi's Kubernetes provider, as far as the cluster shows it. The rest is in the stack's state. */
export function pulumiRollout(flags: ApplyFlags): Rollout {
  return {
    plan: (candidate) => planOf(candidate, flags),
    warnings: [
      "Pulumi's deletions and ignoreChanges are in its stack, which kubedelta does not read, and pulumi up undoes drift only after a refresh.",
    ],
  };
}

function planOf(candidate: Candidate, flags: ApplyFlags): Plan {
  const { manifest, live } = candidate;
  const applier = applierOf(candidate, flags);
  const marks = [marksOf(live, { annotations: ["pulumi.com/autonamed"] })];
  const getsLabel = live ? labelOf(live, MANAGED_BY) === "pulumi" : applier.mode === "client-side";
  if (getsLabel && !labelOf(manifest, MANAGED_BY)) marks.push({ labels: { [MANAGED_BY]: "pulumi" } });
  return {
    does: "apply",
    manifest: withMarks(manifest, ...marks),
    applier,
    apply: (input) => whenImmutable(send({ ...input, strict: false }), "Pulumi replaces the object if it knows that"),
  };
}

function applierOf({ manifest, live, detected }: Candidate, flags: ApplyFlags): Applier {
  const isDetected = detected.manager.startsWith(MANAGER);
  // A server-side apply gives each object a manager with a suffix of its own, which outlasts an update of a CRD.
  const suffixed = ownersOf(live).find(({ manager }) => manager.startsWith(`${MANAGER}-`))?.manager;
  const wasClientSide = isDetected && detected.mode !== "server-side" && suffixed === undefined;
  const serverSide = flags.serverSide ?? !wasClientSide;
  if (!serverSide) return { mode: "client-side", manager: MANAGER, forceConflicts: false, migrates: false };

  const named = flags.fieldManager ?? annotationOf(manifest, "pulumi.com/patchFieldManager");
  const previous = isDetected && live ? detected.manager : suffixed;
  const forceConflicts = flags.forceConflicts ?? annotationOf(manifest, "pulumi.com/patchForce") === "true";
  return { mode: "server-side", manager: named || previous || MANAGER, forceConflicts, migrates: false };
}

function send(input: ApplyInput): Prediction {
  if (input.applier.mode === "client-side") return input.live ? patch(input) : replace(input);
  const migrated = takingOver(input, (owner) => isKubectlOwner(owner) || isUpdateBy(owner, MANAGER));
  const applied = applyServerSide(migrated);
  const changesCrd = sameKind(input.type, CRD_KIND) && input.live && applied.object !== input.live;
  if (!changesCrd) return applied;
  return withUnknownEffect(applied, "is a CRD, which Pulumi may update whole: that drops what others added to it");
}

function patch(input: ApplyInput): Prediction {
  const prediction = applyClientSide(input);
  if (lastAppliedOf(input.live) !== undefined) return prediction;
  const reason = "may also lose the fields that left the program: only Pulumi's state knows its previous inputs";
  return withUnknownEffect(prediction, reason);
}
