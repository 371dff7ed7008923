import { ownersOf } from "../../../apiserver/merge/owners.js";
import type { Applier, ApplyInput, Prediction } from "../../../apply/applier.js";
import type { ApplyFlags } from "../../../apply/choose.js";
import { applyClientSide } from "../../../apply/client-side.js";
import { lastAppliedOf } from "../../../apply/last-applied.js";
import type { Candidate, Plan, Rollout } from "../../../apply/rollout.js";
import { applyServerSide } from "../../../apply/server-side.js";
import { CRD_KIND, sameKind } from "../../../object/identity.js";
import { annotationOf, labelOf, marksOf, withMarks } from "../../common/model/marks.js";
import { isKubectls, replace, takingOver, whenImmutable } from "../../common/model/writes.js";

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

function planOf({ manifest, live, detected }: Candidate, flags: ApplyFlags): Plan {
  const known = detected.manager.startsWith(MANAGER);
  // Each object has a manager of its own, which an update of a CRD leaves as an updater.
  const own = ownersOf(live).find(({ manager }) => manager.startsWith(`${MANAGER}-`))?.manager;
  const named = flags.fieldManager ?? annotationOf(manifest, "pulumi.com/patchFieldManager");
  const serverSide = flags.serverSide ?? (!known || detected.mode === "server-side" || own !== undefined);
  const forced = flags.forceConflicts ?? annotationOf(manifest, "pulumi.com/patchForce") === "true";
  const applier: Applier = {
    mode: serverSide ? "server-side" : "client-side",
    manager: serverSide ? named || (known && live ? detected.manager : (own ?? MANAGER)) : MANAGER,
    forceConflicts: serverSide && forced,
    migrates: false,
  };
  const labelled = (live ? labelOf(live, MANAGED_BY) === "pulumi" : !serverSide) && !labelOf(manifest, MANAGED_BY);
  const marks = [
    marksOf(live, { annotations: ["pulumi.com/autonamed"] }),
    labelled ? { labels: { [MANAGED_BY]: "pulumi" } } : {},
  ];
  return {
    does: "apply",
    manifest: withMarks(manifest, ...marks),
    applier,
    apply: (input) => whenImmutable(send({ ...input, strict: false }), "Pulumi replaces the object if it knows that"),
  };
}

function send(input: ApplyInput): Prediction {
  if (!input.live && input.applier.mode === "client-side") return replace(input);
  if (input.applier.mode === "client-side") return patch(input);
  const applied = applyServerSide(
    takingOver(
      input,
      (owner) => isKubectls(owner) || (owner.operation === "Update" && owner.manager.startsWith(MANAGER)),
    ),
  );
  if (!input.live || !sameKind(input.type, CRD_KIND)) return applied;
  const reason = "is a CRD, which Pulumi may update whole: that drops what others added to it";
  const whole = { kind: "unknown", step: "merge", path: [], reason } as const;
  return applied.object === input.live ? applied : { ...applied, effects: [...applied.effects, whole] };
}

function patch(input: ApplyInput): Prediction {
  const prediction = applyClientSide(input);
  if (lastAppliedOf(input.live) !== undefined) return prediction;
  const reason = "may also lose the fields that left the program: only Pulumi's state knows its previous inputs";
  return { ...prediction, effects: [...prediction.effects, { kind: "unknown", step: "merge", path: [], reason }] };
}
