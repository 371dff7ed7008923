// Matches `ResourceManager.ApplyAll` and `cleanupMetadata` of Flux's ssa package, as kustomize-controller calls them.
import { decodeBuiltin } from "../../../apiserver/builtin/decode.js";
import type { Effect } from "../../../apiserver/outcome.js";
import { withKeyedPaths } from "../../../apiserver/write.js";
import type { Applier, ApplyInput, Prediction } from "../../../apply/applier.js";
import { applyServerSide } from "../../../apply/server-side.js";
import { CRD_KIND, LAST_APPLIED_PATH, SECRET_KIND, sameKind } from "../../../object/identity.js";
import { digString, type JsonObject, withValue } from "../../../object/json.js";
import { withoutPlace } from "../../common/model/places.js";
import { isKubectlOwner, isUpdateBy, takingOver, whenImmutable } from "../../common/model/writes.js";
import { decodedText } from "./base64.js";
import { KUSTOMIZE_GROUP, policyOf } from "./owner.js";

export const KUSTOMIZE_APPLIER: Applier = {
  mode: "server-side",
  manager: "kustomize-controller",
  forceConflicts: true,
  migrates: false,
};

/** What kubectl and older versions of Flux left on an object. */
const REMOVED_METADATA = [
  LAST_APPLIED_PATH,
  ["metadata", "annotations", `${KUSTOMIZE_GROUP}/checksum`],
  ["metadata", "annotations", "fluxcd.io/sync-checksum"],
  ["metadata", "labels", "fluxcd.io/sync-gc-mark"],
];

/** kustomize-controller's apply. `force` is that of the Kustomization, and undefined where that is not known. */
export function applyAsFlux(input: ApplyInput, force: boolean | undefined): Prediction {
  const hasPolicy = (policy: Record<string, string>): boolean =>
    [input.manifest, input.live].some((object) => policyOf(object, policy));
  const { manifest, effects } = normalized(input);
  const prepared = hasPolicy({ ssa: "merge" }) ? input : cleanedUp(input);
  const prediction = applyServerSide({ ...prepared, manifest });
  const consequence = consequenceOfImmutable(hasPolicy({ force: "enabled" }) || force);
  return whenImmutable({ ...prediction, effects: [...effects, ...prediction.effects] }, consequence);
}

export function consequenceOfImmutable(force: boolean | undefined): string {
  if (force === undefined) return "Flux fails on it unless the Kustomization has force";
  return force
    ? "Flux deletes the object and creates it again (force)"
    : "Flux fails on it without force, which blocks the whole Kustomization";
}

/** Flux takes over what kubectl wrote, so that its apply removes even a field that a person added. */
function cleanedUp(input: ApplyInput): ApplyInput {
  let { live } = input;
  for (const keys of REMOVED_METADATA) live &&= withValue(live, keys, undefined);
  return takingOver({ ...input, live }, (owner) => isKubectlOwner(owner) || isUpdateBy(owner, input.applier.manager));
}

/** Flux drops `status`, and reads the kinds that client-go knows into their Go structs before it sends them. */
function normalized({ manifest, type }: ApplyInput): { manifest: JsonObject; effects: Effect[] } {
  if (sameKind(type, CRD_KIND)) return withoutPlaceholderBundle(manifest);
  const effects: Effect[] = [];
  let sent = withValue(manifest, ["status"], undefined);
  if (sent !== manifest)
    effects.push({ kind: "normalized", step: "decode", path: ["status"], reason: "is not sent by Flux" });
  if (type.origin !== "built-in" || type.kind === "APIService") return { manifest: sent, effects };
  const decoded = decodeBuiltin(sent, type);
  if (decoded.refusals.some(({ cause }) => cause !== "unknown-field")) return { manifest: sent, effects };
  const unknown = withKeyedPaths(decoded, sent, type).refusals;
  for (const { path, reason } of unknown) {
    effects.push({ kind: "ineffective", step: "decode", path, reason: `${reason}, so Flux drops it` });
    sent = withoutPlace(sent, path);
  }
  if (sameKind(type, SECRET_KIND) && sent.stringData) {
    sent = withValue(sent, ["stringData"], undefined);
    sent = withValue(sent, ["data"], decoded.object.data);
  }
  return { manifest: sent, effects };
}

/** Flux leaves out a conversion webhook's bundle that holds no certificate, such as the usual `Cg==`. */
function withoutPlaceholderBundle(crd: JsonObject): { manifest: JsonObject; effects: Effect[] } {
  const path = ["spec", "conversion", "webhook", "clientConfig", "caBundle"];
  const bundle = digString(crd, ...path);
  if (!bundle || decodedText(bundle).includes("-----BEGIN CERTIFICATE-----")) return { manifest: crd, effects: [] };
  const reason = "holds no certificate, so Flux does not send it";
  return { manifest: withValue(crd, path, undefined), effects: [{ kind: "normalized", step: "decode", path, reason }] };
}
