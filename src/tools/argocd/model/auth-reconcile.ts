// Matches `kubectl auth reconcile`, which Argo CD runs before it applies an RBAC object. The rules and subjects that it
// adds are in the manifest, so the apply that follows leaves no trace of them.
import type { ApplyInput, Prediction } from "../../../apply/applier.js";
import { annotationOf } from "../../../object/identity.js";
import { digString, type JsonObject, withValue } from "../../../object/json.js";
import { type Apply, replace } from "../../common/model/writes.js";

export const RBAC = "rbac.authorization.k8s.io/v1";
const AUTOUPDATE = "rbac.authorization.kubernetes.io/autoupdate";
const RECREATES = "Argo CD deletes the binding and creates it again (kubectl auth reconcile)";

/** `apply` is the apply that follows. */
export function reconcilingFirst(input: ApplyInput, apply: Apply): Prediction {
  const { manifest, live, type } = input;
  if (type.apiVersion !== RBAC || !live || annotationOf(live, AUTOUPDATE) === "false") return apply(input);
  if (changesRole(manifest, live)) {
    const reason = `cannot be changed, so ${RECREATES}`;
    return { ...replace(input), refusals: [{ cause: "immutable", path: ["roleRef"], reason }], force: "gone" };
  }
  const aggregationRule = manifest.aggregationRule ? live.aggregationRule : undefined;
  const prediction = apply({ ...input, live: withValue(live, ["aggregationRule"], aggregationRule) });
  // What is invalid fails the reconcile already, so the apply and its force are never reached.
  return { ...prediction, force: undefined };
}

/** A missing `apiGroup` is not filled in first, so it differs on every sync. */
export function omitsRoleGroup({ type, manifest, live }: ApplyInput): boolean {
  const isReconciled = type.apiVersion === RBAC && annotationOf(live, AUTOUPDATE) !== "false";
  return isReconciled && manifest.roleRef !== undefined && !digString(manifest, "roleRef", "apiGroup");
}

/** For a prediction without a cluster. */
export function consequenceOfNewRole(manifest: JsonObject): string | undefined {
  const isReconciled = manifest.apiVersion === RBAC && annotationOf(manifest, AUTOUPDATE) !== "false";
  return isReconciled && manifest.roleRef !== undefined ? RECREATES : undefined;
}

function changesRole(manifest: JsonObject, live: JsonObject): boolean {
  return ["kind", "name"].some((field) => digString(manifest, "roleRef", field) !== digString(live, "roleRef", field));
}
