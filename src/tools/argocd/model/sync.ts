import { type Applier, type ApplyInput, CLIENT_SIDE_MANAGER, type Prediction } from "../../../apply/applier.js";
import type { ApplyFlags } from "../../../apply/choose.js";
import { applyClientSide } from "../../../apply/client-side.js";
import type { Candidate } from "../../../apply/rollout.js";
import { applyServerSide } from "../../../apply/server-side.js";
import { withoutBookkeeping } from "../../../object/bookkeeping.js";
import { CRD_KIND, NAMESPACE_KIND, sameKind } from "../../../object/identity.js";
import { jsonEqual } from "../../../object/json.js";
import { annotationOf } from "../../common/model/marks.js";
import { type Apply, replace, takingOver, whenImmutable } from "../../common/model/writes.js";
import { type Application, objectOptionsOf, syncOptionsOf } from "./application.js";
import { isArgocdManager } from "./tracking.js";

/** How Argo CD writes one object, from the sync options of the Application and of the object. */
export function syncOf(
  { manifest, live, detected }: Candidate,
  application: Application | undefined,
  flags: ApplyFlags,
): { applier: Applier; apply: Apply } {
  const [shared, own, stored] = [syncOptionsOf(application), objectOptionsOf(manifest), objectOptionsOf(live)];
  const known = isArgocdManager(detected.manager);
  const usual = application ? shared.includes("ServerSideApply=true") : known && detected.mode === "server-side";
  const serverSide =
    !own.includes("ServerSideApply=false") && (own.includes("ServerSideApply=true") || (flags.serverSide ?? usual));
  const replaces = [...shared, ...own, ...stored].includes("Replace=true");
  const forces = [...own, ...stored].includes("Force=true");
  const applier: Applier = {
    mode: serverSide && !replaces ? "server-side" : "client-side",
    manager: flags.fieldManager ?? (known && !application ? detected.manager : "argocd-controller"),
    forceConflicts: serverSide && !replaces,
    migrates: true,
  };
  const migrated = shared.includes("ClientSideApplyMigration=false")
    ? undefined
    : annotationOf(application?.object, "argocd.argoproj.io/client-side-apply-migration-manager") ||
      CLIENT_SIDE_MANAGER;

  function send(input: ApplyInput): Prediction {
    if (replaces) {
      const holdsOthers = sameKind(input.type, CRD_KIND) || sameKind(input.type, NAMESPACE_KIND);
      return forces && !holdsOthers ? recreate(input) : whenImmutable(replace(input), FAILS);
    }
    if (!serverSide) return whenImmutable(applyClientSide(input), forces ? RECREATES : FAILS);
    const taken = takingOver(input, ({ manager, operation }) => manager === migrated && operation === "Update");
    const prediction = applyServerSide(taken);
    if (!forces) return whenImmutable(prediction, FAILS);
    const reason = "has the sync option Force=true, which Argo CD cannot combine with server-side apply";
    return { ...prediction, refusals: [{ cause: "invalid", path: [], reason }] };
  }
  // Argo CD never asks the server for strict field validation.
  return { applier, apply: (input) => send({ ...input, strict: false }) };
}

const FAILS = "Argo CD's sync fails on it, unless the object has the sync options Force=true,Replace=true";
const RECREATES = "Argo CD deletes the object and creates it again (Force=true)";

/** `kubectl replace --force` deletes the object first, whether it differs or not. */
function recreate(input: ApplyInput): Prediction {
  const created = replace({ ...input, live: undefined });
  if (!input.live || created.refusals.length > 0) return created;
  // Unlike the create, an apply keeps what the server allocated, so it shows whether anything else differs.
  const applied = applyClientSide(input);
  const same = applied.object && jsonEqual(withoutBookkeeping(applied.object), withoutBookkeeping(input.live));
  const reason = "is deleted and created again by every sync of Argo CD (Force=true,Replace=true)";
  if (same) return { ...applied, effects: [...applied.effects, { kind: "unknown", step: "merge", path: [], reason }] };
  return { ...applied, refusals: [{ cause: "immutable", path: [], reason }] };
}
